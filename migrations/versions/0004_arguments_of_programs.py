"""A corpus may give its programs arguments."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("corpora", sa.Column("arguments", sa.JSON(), nullable=False, server_default="{}"))
