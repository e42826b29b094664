"""Alembic scripts. `lab.store.database.migrate` runs them."""
