"""Puts the parts to work: runs the phases, decides when to compile, and measures cases."""
