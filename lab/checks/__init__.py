"""Programs that show whether a compiler's code is right, and how to judge what they print: docs/checks.md."""
