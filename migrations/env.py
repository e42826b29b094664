"""Runs on the connection that `lab.store.database.migrate` passes in, inside its transaction."""

from alembic import context

context.configure(connection=context.config.attributes["connection"])
context.run_migrations()
