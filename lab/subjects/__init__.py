"""Compilers under test: where their versions come from, how they are started, and what they answer."""
