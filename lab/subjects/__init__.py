"""Build a patch, start it in a process of its own, and speak docs/subjects.md to it."""
