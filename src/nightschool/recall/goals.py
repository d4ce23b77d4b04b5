"""The answers of finished goals, for context. They are read from the graph each time, so none can be stale."""

from nightschool.graph.criteria import assess
from nightschool.model.memories import Memory
from nightschool.recall.query import Query
from nightschool.recall.search import Filter
from nightschool.recall.shelf import open_shelf
from nightschool.store.transaction import Transaction
from nightschool.workspace import Workspace

_MAX_ANSWERS = 3
_RELEVANT = 0.4  # Higher than for a memory: questions resemble each other more than statements do.


def answers(space: Workspace, tx: Transaction, query: Query, only: Filter) -> list[Memory]:
    goals = []
    for scope in only.scopes:
        with open_shelf(space, tx, scope) as shelf:
            if len(shelf.rows("agent_part", "goal")):
                allowed = shelf.mask(active=True, private=only.private) & shelf.among("agent_part", "goal")
                matches = shelf.match(query, allowed, _MAX_ANSWERS)
                goals += [m.memory for m in matches if m.relevance >= _RELEVANT or (m.words and not m.meaning)]
    found = ((goal, assess(tx, goal, private=only.private).answer) for goal in goals)
    report = {"kind": "insight", "source": "agent", "review_after": None}
    return [goal.but(text=f"{goal.text} {answer}", **report) for goal, answer in found if answer][:_MAX_ANSWERS]
