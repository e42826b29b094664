"""Passes over the sea of nodes. Each file has one entry function."""
