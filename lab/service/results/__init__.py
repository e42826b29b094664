"""Reading what jobs found: comparisons, single cases and histories."""
