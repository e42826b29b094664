"""Class files: reading them, and finding them on a class path."""
