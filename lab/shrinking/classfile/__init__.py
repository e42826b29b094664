"""Class files as values that can be edited. The compiler under test has a reader of its own."""
