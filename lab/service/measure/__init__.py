"""Runs, their stages, and the leases by which workers share all slow work."""
