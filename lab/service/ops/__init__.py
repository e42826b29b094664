"""Running the lab itself: start-up, workers, upkeep, status and accounts."""
