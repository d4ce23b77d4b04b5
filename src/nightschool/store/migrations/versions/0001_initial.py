"""The first format."""

from alembic import op

from nightschool.store import agent_tables, briefings, graph_tables, impact_tables  # noqa: F401
from nightschool.store.schemas import graph_schemas  # noqa: F401
from nightschool.store.tables import schema

revision = "0001"
down_revision = None


def upgrade() -> None:
    schema.create_all(op.get_bind(), checkfirst=False)
