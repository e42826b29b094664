"""The barriers that a garbage collector needs of compiled code. docs/barriers.md has the rules."""
