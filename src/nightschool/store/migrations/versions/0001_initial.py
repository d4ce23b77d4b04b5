"""The first format."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "events",
        sa.Column("workspace", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("seq", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("given_id", sa.Text()),
        sa.Column("digest", sa.BigInteger(), nullable=False),
        sa.Column("stream", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("scope", sa.Text(), nullable=False),
        sa.Column("session", sa.Text()),
        sa.Column("task", sa.Text()),
        sa.Column("key", sa.Text()),
        sa.Column("role", sa.Text()),
        sa.Column("speaker", sa.Text()),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("recorded_at", sa.BigInteger(), nullable=False),
        sa.Column("private", sa.Boolean(), nullable=False),
        sa.Column("corrects", sa.Boolean(), nullable=False),
        sa.Column("came_read", sa.Boolean(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("metadata", sa.JSON(), nullable=False),
        sa.Column("data", sa.JSON(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("workspace", "seq"),
        sa.UniqueConstraint("workspace", "given_id", name="events_by_given_id"),
        sa.UniqueConstraint("workspace", "id", name="events_by_id"),
    )
    op.create_index("events_by_key", "events", ["workspace", "key", "scope"])
    op.create_index("events_by_scope", "events", ["workspace", "scope", "seq"])
    op.create_index("events_by_session", "events", ["workspace", "scope", "session", "seq"])
    op.create_index("events_by_stream", "events", ["workspace", "stream", "seq"])
    op.create_table(
        "job_runs",
        sa.Column("workspace", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("job", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("number", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.Column("counts", sa.JSON(), nullable=False),
        sa.Column("error", sa.Text()),
        sa.PrimaryKeyConstraint("workspace", "job", "number"),
    )
    op.create_table(
        "learning_watermarks",
        sa.Column("workspace", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("learner", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("source", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("seq", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("workspace", "learner", "source"),
    )
    op.create_table(
        "memories",
        sa.Column("workspace", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("scope", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("confidence", sa.Double(), nullable=False),
        sa.Column("importance", sa.Integer(), nullable=False),
        sa.Column("reinforced", sa.Integer(), nullable=False),
        sa.Column("pinned", sa.Boolean(), nullable=False),
        sa.Column("private", sa.Boolean(), nullable=False),
        sa.Column("subject", sa.Text()),
        sa.Column("attribute", sa.Text()),
        sa.Column("category", sa.Text()),
        sa.Column("role", sa.Text()),
        sa.Column("speaker", sa.Text()),
        sa.Column("key", sa.Text()),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("valid_from", sa.BigInteger(), nullable=False),
        sa.Column("valid_until", sa.BigInteger()),
        sa.Column("reviewed_at", sa.BigInteger()),
        sa.Column("review_after", sa.BigInteger()),
        sa.Column("due", sa.BigInteger()),
        sa.Column("superseded_by", sa.Text()),
        sa.Column("version_of", sa.Text()),
        sa.Column("rival", sa.Text()),
        sa.Column("details", sa.JSON(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("workspace", "id"),
    )
    op.create_index("memories_by_revision", "memories", ["workspace", "revision"])
    op.create_index("memories_by_scope", "memories", ["workspace", "scope", "revision"])
    op.create_index("memories_by_successor", "memories", ["workspace", "superseded_by"])
    op.create_table(
        "model_usage",
        sa.Column("workspace", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("day", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("calls", sa.Integer(), nullable=False),
        sa.Column("tokens", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("workspace", "day"),
    )
    op.create_table(
        "settings",
        sa.Column("workspace", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("scope", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("name", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("value", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("workspace", "scope", "name"),
    )
    op.create_table(
        "tokens",
        sa.Column("workspace", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("hash", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("scopes", sa.JSON(), nullable=False),
        sa.Column("agent", sa.Text()),
        sa.Column("name", sa.Text()),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("expires_at", sa.BigInteger()),
        sa.PrimaryKeyConstraint("workspace", "hash"),
        sa.UniqueConstraint("hash", name="tokens_by_hash"),
    )
    op.create_table(
        "tombstones",
        sa.Column("workspace", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("hash", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("workspace", "hash"),
    )
    op.create_table(
        "workspaces",
        sa.Column("workspace", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("seq", sa.BigInteger(), nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("epoch", sa.BigInteger(), nullable=False),
        sa.Column("salts", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("workspace"),
    )
    op.create_table(
        "event_index",
        sa.Column("workspace", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("seq", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("model", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("cues", sa.Integer(), nullable=False),
        sa.Column("terms", sa.LargeBinary(), nullable=False),
        sa.Column("passages", sa.Integer(), nullable=False),
        sa.Column("vectors", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["workspace", "seq"], ["events.workspace", "events.seq"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("workspace", "seq", "model"),
    )
    op.create_table(
        "memory_vectors",
        sa.Column("workspace", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("model", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["workspace", "id"], ["memories.workspace", "memories.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("workspace", "id", "model"),
    )
    op.create_table(
        "readings",
        sa.Column("workspace", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("seq", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("batch", sa.BigInteger(), nullable=False),
        sa.Column("done", sa.Boolean(), nullable=False),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["workspace", "seq"], ["events.workspace", "events.seq"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("workspace", "seq"),
    )
    op.create_table(
        "suggestions",
        sa.Column("workspace", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("memory_id", sa.Text(), nullable=False),
        sa.Column("scope", sa.Text(), nullable=False),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("notice", sa.Text()),
        sa.Column("replaces", sa.JSON(), nullable=False),
        sa.Column("options", sa.JSON(), nullable=False),
        sa.Column("resolutions", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["workspace", "memory_id"], ["memories.workspace", "memories.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("workspace", "id"),
    )
    op.create_index("suggestions_by_memory", "suggestions", ["workspace", "memory_id"])
    op.create_index("suggestions_by_status", "suggestions", ["workspace", "status", "created_at"])
    op.create_table(
        "supports",
        sa.Column("workspace", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("conclusion", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("premise", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("scope", sa.Text(), nullable=False),
        sa.Column("session", sa.Text()),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["workspace", "conclusion"], ["memories.workspace", "memories.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("workspace", "conclusion", "premise"),
    )
    op.create_index("supports_by_premise", "supports", ["workspace", "premise"])
