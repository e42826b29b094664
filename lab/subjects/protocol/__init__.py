"""Speaking docs/protocol.md to a subject, and scoring its answers."""
