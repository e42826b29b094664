"""The virtual machine: the heap, the interpreter, native methods, and running compiled code."""

from pathlib import Path

CORE_LIBRARY = Path(__file__).with_name("core.jar")
AMENDMENTS = Path(__file__).with_name("jdk") / "amendments.jar"
"""What the VM changes in a JDK's library, and adds to it."""
