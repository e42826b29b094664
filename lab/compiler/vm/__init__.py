"""The virtual machine: the heap, the interpreter, native methods, and running compiled code."""

from pathlib import Path

from lab.compiler.classfile.classpath import ClassPath
from lab.compiler.classfile.library import Library

CORE_LIBRARY = Path(__file__).with_name("core.jar")
AMENDMENTS = Path(__file__).with_name("jdk") / "amendments.jar"
"""What the VM changes in a JDK's library, and adds to it."""


def class_library(jdk: Path | None = None) -> ClassPath:
    """That of a JDK, given by its folder or by its packed library, or else the core library."""
    return Library(jdk, AMENDMENTS) if jdk else ClassPath([CORE_LIBRARY])
