"""What the tests' diffs and commits change."""

# Bytes of code for a byte of bytecode.
EXPANSION = 4

GREETING = "hello"
