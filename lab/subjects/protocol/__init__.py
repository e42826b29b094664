"""Speaking docs/subjects.md to a subject, and scoring its answers."""
