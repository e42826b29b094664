"""IR tests: Java methods whose annotations say what the compiler must make of them. See docs/ir-tests.md."""

from pathlib import Path

ANNOTATIONS = Path(__file__).with_name("annotations.jar")
PACKAGE = "jitlab/irtest/"
SUFFIX = "@test"
"""After a method's name, since the method is a case too."""


class Malformed(Exception):
    """A test's annotations make no sense, so it can neither pass nor fail."""
