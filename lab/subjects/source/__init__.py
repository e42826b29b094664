"""The built-in JIT's source: reading it from git, patching it, and checking its flags."""
