"""Sign-ins and sent forms are kept on the server, an alert has a log, and no id is used twice."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    _users()
    _sign_ins()
    _alert_events()
    if op.get_bind().dialect.name == "sqlite":
        with op.batch_alter_table(
            "schedules", recreate="always", table_kwargs={"sqlite_autoincrement": True}
        ):
            pass


def _users() -> None:
    with op.batch_alter_table("users") as batch:
        batch.add_column(sa.Column("removed_at", sa.DateTime()))
        batch.drop_constraint("uq_users_name", type_="unique")
    present = sa.text("removed_at IS NULL")
    op.create_index(
        "ix_users_name", "users", ["name"], unique=True, sqlite_where=present, postgresql_where=present
    )
    with op.batch_alter_table("login_links") as batch:
        batch.add_column(sa.Column("made_by_id", sa.Integer()))
        batch.create_foreign_key("fk_login_links_made_by_id", "users", ["made_by_id"], ["id"])
    op.execute("DELETE FROM login_links WHERE id NOT IN (SELECT max(id) FROM login_links GROUP BY user_id)")


def _sign_ins() -> None:
    op.create_table(
        "sign_ins",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("user_id", sa.Integer(), nullable=False),
        sa.Column("secret_hash", sa.Text(), nullable=False),
        sa.Column("renewed_at", sa.DateTime(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name="fk_sign_ins_user_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_sign_ins"),
        sa.UniqueConstraint("secret_hash", name="uq_sign_ins_secret_hash"),
    )
    op.create_table(
        "receipts",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("key_hash", sa.Text(), nullable=False),
        sa.Column("sign_in_id", sa.Integer()),
        sa.Column("sealed_answer", sa.LargeBinary()),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["sign_in_id"], ["sign_ins.id"], name="fk_receipts_sign_in_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_receipts"),
        sa.UniqueConstraint("key_hash", name="uq_receipts_key_hash"),
    )


def _alert_events() -> None:
    op.create_table(
        "alert_events",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("alert_id", sa.Integer(), nullable=False),
        sa.Column("user_id", sa.Integer()),
        sa.Column("state", sa.String(20)),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["alert_id"], ["alerts.id"], name="fk_alert_events_alert_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name="fk_alert_events_user_id"),
        sa.PrimaryKeyConstraint("id", name="pk_alert_events"),
    )
    op.create_index("ix_alert_events_alert_id", "alert_events", ["alert_id"])
    # The lab itself only ever made two decisions. Any other without a user is that of one who was deleted.
    orphaned = """set_at IS NOT NULL AND set_by_id IS NULL AND state != 'recovered'
        AND NOT (state = 'open' AND note LIKE 'Job % found more.')"""
    op.execute(f"""INSERT INTO users (name, role, created_at, removed_at)
        SELECT 'someone', 'viewer', set_at, set_at FROM alerts WHERE {orphaned} LIMIT 1""")
    op.execute(f"""INSERT INTO alert_events (alert_id, user_id, state, note, created_at)
        SELECT id, CASE WHEN {orphaned} THEN (SELECT id FROM users WHERE removed_at IS NOT NULL)
            ELSE set_by_id END, state, note, set_at
        FROM alerts WHERE set_at IS NOT NULL ORDER BY set_at""")
