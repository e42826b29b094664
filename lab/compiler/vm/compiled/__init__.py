"""Runs compiled code on an x86-64 host, and takes over when it calls out, throws or traps."""
