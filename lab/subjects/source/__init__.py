"""A compiler's source: reading it from git, patching it, and checking the built-in JIT's flags."""
