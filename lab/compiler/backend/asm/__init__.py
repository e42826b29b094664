"""Writes x86-64 machine code. It knows nothing of nodes."""
