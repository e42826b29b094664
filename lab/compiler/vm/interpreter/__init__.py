"""The profiling interpreter.

When an instruction first runs, it is linked: its references are resolved, and it becomes a *step*, a closure
that works on a frame and returns the next bytecode index.
"""
