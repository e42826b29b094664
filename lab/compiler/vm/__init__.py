"""The virtual machine: the heap, the interpreter, native methods, and running compiled code.

Each row imports only from those below it. Classes, their layout and profiles are in `lab.compiler.model`,
because the compiler reads them too.

    compiled, jdk           Installing, running and deoptimizing compiled code; what a JDK's library needs
    vm                      The one loop, which joins the interpreter and the native methods to the runtime
    interpreter             Frames, and for each instruction a function that links it into a step
    natives                 The core library's native methods, with `arraycopy` and `var_handles`
    runtime                 What those two rows may ask for, such as a call or a handler
    initialization          Running static initializers
    objects                 Class ids, statics, strings, mirrors and errors
    heap, activations       The arena; what the loop runs
    maths                   Elementary functions
"""

from pathlib import Path

from lab.compiler.classfile.classpath import ClassPath
from lab.compiler.classfile.library import Library

CORE_LIBRARY = Path(__file__).with_name("core.jar")
AMENDMENTS = Path(__file__).with_name("jdk") / "amendments.jar"
"""What the VM changes in a JDK's library, and adds to it."""


def class_library(jdk: Path | None = None) -> ClassPath:
    """That of a JDK, given by its folder or by its packed library, or else the core library."""
    return Library(jdk, AMENDMENTS) if jdk else ClassPath([CORE_LIBRARY])
