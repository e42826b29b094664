"""From a job's failed case to a small test: docs/shrinking.md."""
