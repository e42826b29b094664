"""What the tests' diffs and commits change."""

# Bytes of code for a byte of bytecode.
EXPANSION = 4

# Microseconds for a byte of bytecode, and how many times slower some cases are.
PACE = 100
DRAGS = {}

GREETING = "hello"
