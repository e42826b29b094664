"""What the tests' diffs and commits change."""

# Bytes of code for a byte of bytecode.
EXPANSION = 4

# Microseconds for a byte of bytecode, and how many times slower some cases are.
PACE = 100
DRAGS = {}

# What every method returns, interpreted or compiled, and those whose compiled code returns something else.
ANSWER = 72
MISCOMPILED = []
CAPABILITIES = ["call"]

GREETING = "hello"
