"""How often the estimated cost moves the way that the time does."""
