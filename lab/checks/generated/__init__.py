"""Random programs, which depend only on a seed."""
