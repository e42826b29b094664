"""Class files: reading them, finding them on a class path, and assembling methods."""
