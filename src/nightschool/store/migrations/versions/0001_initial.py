"""The first format."""

import sqlalchemy as sa
from alembic import op

from nightschool.store.postgres import HalfVector

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "agendas",
        sa.Column("workspace", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("crew", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("seen", sa.BigInteger(), nullable=False),
        sa.Column("visited", sa.Double(), nullable=False),
        sa.Column("due", sa.Double()),
        sa.Column("wakes", sa.BigInteger()),
        sa.Column("timers", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("workspace", "crew"),
    )
    op.create_index("agendas_by_due", "agendas", ["crew", "due"])
    op.create_index("agendas_by_visited", "agendas", ["crew", "visited"])
    op.create_index("agendas_by_wakes", "agendas", ["crew", "wakes"])
    op.create_table(
        "briefings",
        sa.Column("workspace", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("session", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("scope", sa.Text(), nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("told", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("workspace", "session"),
    )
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
        "graph_revisions",
        sa.Column("workspace", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("scope", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("workspace", "scope"),
    )
    op.create_index("graph_revisions_in_order", "graph_revisions", ["workspace", "revision"])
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
        "minds",
        sa.Column("workspace", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("state", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("workspace"),
    )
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
        "triple_origins",
        sa.Column("workspace", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("scope", sa.Text(), nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("memory", sa.Text()),
        sa.Column("event", sa.Text()),
        sa.Column("session", sa.Text()),
        sa.Column("private", sa.Boolean(), nullable=False),
        sa.Column("quote", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("workspace", "id"),
    )
    op.create_index("triple_origins_by_event", "triple_origins", ["workspace", "event"])
    op.create_index("triple_origins_by_memory", "triple_origins", ["workspace", "memory"])
    op.create_table(
        "triple_uses",
        sa.Column("workspace", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("premise", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("conclusion", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("workspace", "premise", "conclusion"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "triples",
        sa.Column("workspace", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("predicate", sa.Text(), nullable=False),
        sa.Column("object", sa.Text(), nullable=False),
        sa.Column("confidence", sa.Double(), nullable=False),
        sa.Column("scope", sa.Text(), nullable=False),
        sa.Column("rule", sa.Text()),
        sa.Column("s", sa.BigInteger(), nullable=False),
        sa.Column("p", sa.BigInteger(), nullable=False),
        sa.Column("o", sa.BigInteger(), nullable=False),
        sa.Column("id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("private", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("source", sa.Text()),
        sa.Column("premises", sa.Text()),
        sa.PrimaryKeyConstraint("workspace", "id"),
    )
    op.create_index("triples_by_object", "triples", ["workspace", "o", "scope", "p"])
    op.create_index("triples_by_source", "triples", ["workspace", "scope", "source"])
    op.create_index("triples_by_subject", "triples", ["workspace", "s", "scope", "p"])
    op.create_table(
        "workspaces",
        sa.Column("workspace", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("seq", sa.BigInteger(), nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("epoch", sa.BigInteger(), nullable=False),
        sa.Column("salts", sa.JSON(), nullable=False),
        sa.Column("stamp", sa.BigInteger(), server_default="0", nullable=False),
        sa.PrimaryKeyConstraint("workspace"),
    )
    op.create_index("workspaces_by_stamp", "workspaces", ["stamp"])
    op.create_table(
        "equivalence_batches",
        sa.Column("workspace", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("details", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["workspace", "id"], ["memories.workspace", "memories.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("workspace", "id"),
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
        "graph_schemas",
        sa.Column("workspace", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("scope", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("found", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["workspace", "scope"], ["graph_revisions.workspace", "graph_revisions.scope"], ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("workspace", "scope"),
    )
    op.create_table(
        "memory_vectors",
        sa.Column("workspace", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("model", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("vector", sa.LargeBinary().with_variant(HalfVector(), "postgresql"), nullable=False),
        sa.ForeignKeyConstraint(["workspace", "id"], ["memories.workspace", "memories.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("workspace", "id", "model"),
    )
    op.create_table(
        "outcomes",
        sa.Column("workspace", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("seq", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("scope", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("value", sa.Double()),
        sa.ForeignKeyConstraint(["workspace", "seq"], ["events.workspace", "events.seq"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("workspace", "seq"),
    )
    op.create_index("outcomes_by_action", "outcomes", ["workspace", "action"])
    op.create_table(
        "pursuits",
        sa.Column("workspace", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("done", sa.Boolean(), nullable=False),
        sa.Column("state", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["workspace", "id"], ["memories.workspace", "memories.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("workspace", "id"),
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
        "results",
        sa.Column("workspace", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("seq", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("scope", sa.Text(), nullable=False),
        sa.Column("action", sa.Text()),
        sa.Column("task", sa.Text()),
        sa.Column("session", sa.Text()),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("likeness", sa.Text(), nullable=False),
        sa.Column("approach", sa.Text()),
        sa.Column("skill", sa.Text()),
        sa.Column("by_agent", sa.Boolean(), nullable=False),
        sa.Column("closes_at", sa.BigInteger(), nullable=False),
        sa.Column("known_at", sa.BigInteger(), nullable=False),
        sa.Column("settled", sa.Boolean(), nullable=False),
        sa.Column("value", sa.Double()),
        sa.Column("outcome", sa.BigInteger()),
        sa.ForeignKeyConstraint(["workspace", "seq"], ["events.workspace", "events.seq"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("workspace", "seq"),
    )
    op.create_index("results_by_action", "results", ["workspace", "action"])
    op.create_index("results_by_session", "results", ["workspace", "session"])
    op.create_index("results_by_task", "results", ["workspace", "task"])
    op.create_index("results_by_window", "results", ["workspace", "settled", "closes_at"])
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
        sa.Column("raised_by", sa.Text()),
        sa.Column("chance", sa.Double(), nullable=False),
        sa.Column("replaces", sa.JSON(), nullable=False),
        sa.Column("options", sa.JSON(), nullable=False),
        sa.Column("resolutions", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["workspace", "memory_id"], ["memories.workspace", "memories.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("workspace", "id"),
    )
    op.create_index("suggestions_by_memory", "suggestions", ["workspace", "memory_id"])
    op.create_index("suggestions_by_status", "suggestions", ["workspace", "status", "chance", "created_at"])
    op.create_index("suggestions_by_type", "suggestions", ["workspace", "type", "scope", "status"])
    op.create_table(
        "supplies",
        sa.Column("workspace", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("occasion", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("memory_id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("scope", sa.Text(), nullable=False),
        sa.Column("session", sa.Text()),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("trial", sa.Text()),
        sa.Column("withheld", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["workspace", "memory_id"], ["memories.workspace", "memories.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("workspace", "occasion", "memory_id"),
    )
    op.create_index("supplies_by_memory", "supplies", ["workspace", "memory_id", "trial"])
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
    op.create_table(
        "trials",
        sa.Column("workspace", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("memory_id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("scope", sa.Text(), nullable=False),
        sa.Column("share", sa.Double(), nullable=False),
        sa.Column("automatic", sa.Boolean(), nullable=False),
        sa.Column("started_at", sa.BigInteger(), nullable=False),
        sa.Column("ended_at", sa.BigInteger()),
        sa.Column("verdict", sa.Text()),
        sa.Column("final", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["workspace", "memory_id"], ["memories.workspace", "memories.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("workspace", "memory_id"),
    )
    op.create_table(
        "votes",
        sa.Column("workspace", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("pattern", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("memory_id", sa.Text(), nullable=False),
        sa.Column("holds", sa.Boolean(), nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["workspace", "memory_id"], ["memories.workspace", "memories.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("workspace", "pattern"),
    )
    op.create_index("votes_by_memory", "votes", ["workspace", "memory_id"])
    op.create_index("votes_by_pattern", "votes", ["pattern", "at", "workspace"])
    op.create_table(
        "working_memory",
        sa.Column("workspace", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("scope", sa.Text(), nullable=False),
        sa.Column("goal", sa.Text()),
        sa.Column("tool", sa.Text()),
        sa.Column("relevance", sa.Double(), nullable=False),
        sa.Column("mentions", sa.Integer(), nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("private", sa.Boolean(), nullable=False),
        sa.Column("sources", sa.JSON(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["workspace", "goal"], ["memories.workspace", "memories.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("workspace", "id"),
    )
