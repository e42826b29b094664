"""A corpus may hold the class library of a JDK."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("corpora", sa.Column("library_blob", sa.Text(), nullable=True))
