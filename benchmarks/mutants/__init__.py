"""Faults to plant in the JIT, and how many of them a job reports. See README.md."""
