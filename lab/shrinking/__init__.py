"""Makes class files smaller for as long as a test still fails. It starts no process: docs/shrinking.md."""
