"""Verdicts, numbers and graphs as people read them, on pages, in a terminal and in notifications alike."""
