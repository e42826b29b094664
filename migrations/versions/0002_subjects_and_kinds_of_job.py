"""Subjects become rows, jobs say what they are, all slow work is leased, and any job can be bisected."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

# The kind of each row's subject. A patch with results in an empty corpus was imported.
_REGISTERED = "CASE {0}.subject WHEN 'jit' THEN 'jit' WHEN 'hotspot' THEN 'jdk' ELSE 'command' END"
_IS_IMPORTED = """EXISTS (SELECT 1 FROM runs JOIN corpora ON corpora.id = runs.corpus_id
    WHERE runs.patch_id = patches.id AND corpora.digest = '')"""
_KINDS = {
    "builds": _REGISTERED.format("builds"),
    "schedules": _REGISTERED.format("schedules"),
    "patches": f"CASE WHEN {_IS_IMPORTED} THEN 'imported' ELSE {_REGISTERED.format('patches')} END",
}


def upgrade() -> None:
    _subjects()
    _jobs()
    _work()
    _builds()
    _bisections()


def _subjects() -> None:
    op.create_table(
        "subjects",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("settings", sa.JSON()),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_subjects"),
        sa.UniqueConstraint("name", "kind", name="uq_subjects_name_kind"),
    )
    op.execute("INSERT INTO subjects (name, kind, created_at) VALUES ('jit', 'jit', CURRENT_TIMESTAMP)")
    mentions = " UNION ALL ".join(
        f"SELECT subject, {kind} AS kind, created_at FROM {table}" for table, kind in _KINDS.items()
    )
    op.execute(f"""INSERT INTO subjects (name, kind, created_at)
        SELECT subject, kind, min(created_at) FROM ({mentions}) AS mentions
        WHERE kind != 'jit' GROUP BY subject, kind ORDER BY 3""")

    op.add_column("patches", sa.Column("version", sa.Text()))
    op.execute("""UPDATE patches SET version = CASE WHEN subject != 'jit' THEN subject || '/' || revision
        ELSE coalesce(substr(revision, 1, 10), 'installed') END""")
    for table, kind in _KINDS.items():
        op.add_column(table, sa.Column("subject_id", sa.Integer()))
        op.execute(f"""UPDATE {table} SET subject_id = (SELECT id FROM subjects
            WHERE subjects.name = {table}.subject AND subjects.kind = {kind})""")
        with op.batch_alter_table(table) as batch:
            if table == "builds":
                batch.drop_constraint("uq_builds_subject_name", type_="unique")
                batch.create_unique_constraint("uq_builds_subject_id_name", ["subject_id", "name"])
            if table == "patches":
                batch.alter_column("version", nullable=False)
            batch.drop_column("subject")
            batch.alter_column("subject_id", nullable=False)
            batch.create_foreign_key(f"fk_{table}_subject_id", "subjects", ["subject_id"], ["id"])


def _jobs() -> None:
    op.add_column("jobs", sa.Column("kind", sa.String(20)))
    op.add_column("jobs", sa.Column("has_baseline", sa.Boolean()))
    op.add_column("jobs", sa.Column("place", sa.Double()))
    op.add_column("jobs", sa.Column("stage", sa.String(20)))
    op.add_column("comparisons", sa.Column("uncompared", sa.LargeBinary()))
    op.execute("""UPDATE jobs SET
        kind = CASE
            WHEN quiet THEN CASE WHEN night_id IS NULL THEN 'runs' ELSE 'step' END
            WHEN night_id IS NOT NULL THEN 'trend'
            WHEN patch_id IN (SELECT patches.id FROM patches JOIN subjects ON subjects.id = subject_id
                WHERE subjects.kind = 'imported') THEN 'import'
            WHEN history IS NOT NULL THEN 'night'
            ELSE 'trial' END,
        place = CASE WHEN history IS NOT NULL THEN id END,
        stage = CASE
            WHEN id IN (SELECT job_id FROM comparisons JOIN shards ON comparison_id = comparisons.id)
                THEN 'time'
            WHEN id IN (SELECT job_id FROM comparisons WHERE verdict IS NOT NULL) THEN 'compare' END""")
    op.execute("""UPDATE jobs SET has_baseline = NOT (patch_id = baseline_id AND (
        kind = 'import' OR kind = 'night' AND NOT EXISTS (SELECT 1 FROM jobs AS earlier
            WHERE earlier.history = jobs.history AND earlier.id < jobs.id AND earlier.status = 'done')))""")
    with op.batch_alter_table("jobs") as batch:
        batch.alter_column("kind", nullable=False)
        batch.alter_column("has_baseline", nullable=False)
        batch.drop_column("quiet")


def _work() -> None:
    op.add_column("runs", sa.Column("needs", sa.Text()))
    op.execute("""UPDATE runs SET needs = (SELECT source_hash FROM patches
        WHERE patches.id = runs.patch_id AND source_blob IS NULL)""")
    # With a default, since copying this table would let SQLite use a deleted shard's id again.
    op.add_column("shards", sa.Column("aside", sa.Boolean(), nullable=False, server_default=sa.false()))

    # A case's page asks for these again.
    op.execute("DELETE FROM explanations WHERE status != 'done'")
    op.execute("UPDATE explanations SET expires_at = NULL")
    op.drop_index("ix_explanations_status", "explanations")
    with op.batch_alter_table("explanations") as batch:
        batch.drop_column("status")
        batch.drop_column("attempts")

    with op.batch_alter_table("workers") as batch:
        batch.drop_column("subjects")
        batch.alter_column("builds", new_column_name="offers")


def _builds() -> None:
    op.create_table(
        "made_builds",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("used_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_made_builds"),
    )
    op.create_table(
        "counts",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name="fk_counts_run_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run_id", "key", name="pk_counts"),
    )
    op.add_column("runs", sa.Column("capabilities", sa.JSON()))
    op.add_column("shards", sa.Column("product", sa.Text()))
    op.add_column("shards", sa.Column("log", sa.Text()))
    running = sa.text("status = 'running'")
    op.create_index(
        "ix_shards_product",
        "shards",
        ["product"],
        unique=True,
        sqlite_where=running,
        postgresql_where=running,
    )


def _bisections() -> None:
    op.add_column("schedules", sa.Column("past_commits", sa.JSON()))
    for name, kind in (("levels", sa.JSON), ("cause", sa.Text), ("culprits", sa.JSON), ("parts", sa.JSON)):
        op.add_column("bisections", sa.Column(name, kind()))
    op.execute("""UPDATE bisections SET levels = '{}', culprits = CASE WHEN step_id IS NULL THEN suspects END,
        cause = coalesce((SELECT alerts.cause FROM alerts JOIN jobs ON jobs.patch_id = alerts.patch_id
            JOIN comparisons ON comparisons.job_id = jobs.id WHERE comparisons.id = comparison_id), '')""")
    with op.batch_alter_table("bisections") as batch:
        batch.alter_column("cause", nullable=False)
        batch.drop_column("suspects")
        batch.drop_column("skipped")
    # Nights that fail are now bisected too, but not those of the past.
    op.execute("UPDATE jobs SET followed_up = TRUE WHERE status = 'failed'")
