"""A subject for any compiler that makes object files, made from its shell commands."""
