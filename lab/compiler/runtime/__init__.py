"""The virtual machine: classes, heap, profiles, the interpreter, and running compiled code."""
