"""The smallest test that has been found for a case of a job, and what a job's checks covered."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("checked", sa.Text(), nullable=True))
    op.create_table(
        "shrinks",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("comparison_id", sa.Integer(), nullable=False),
        sa.Column("case_name", sa.Text(), nullable=False),
        sa.Column("shard_id", sa.Integer(), nullable=True),
        sa.Column("ending", sa.String(20), nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("result", sa.LargeBinary(), nullable=True),
        sa.Column("kit", sa.LargeBinary(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_shrinks"),
        sa.UniqueConstraint("comparison_id", "case_name", name="uq_shrinks_comparison_id_case_name"),
        sa.ForeignKeyConstraint(
            ["comparison_id"], ["comparisons.id"], name="fk_shrinks_comparison_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["shard_id"], ["shards.id"], name="fk_shrinks_shard_id", ondelete="SET NULL"),
    )
    op.create_index("ix_shrinks_shard_id", "shrinks", ["shard_id"])
