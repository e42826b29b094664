"""A small Java as trees, which print as source and assemble to class files. It uses none of the JIT."""
