"""Submitting a job, taking it through its stages to a verdict, and reporting it."""
