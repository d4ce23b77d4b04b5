"""What a coding agent should know of a project before it is asked anything.

No prompt says which package manager or test command the work will come to need, so these cannot wait to be relevant.
"""

from nightschool.model.memories import STATED, Memory
from nightschool.recall.page import Page
from nightschool.recall.search import Filter
from nightschool.recall.shelf import open_shelf
from nightschool.store.transaction import Transaction
from nightschool.workspace import Workspace

_MOST = {"error": 8, "preference": 10, "fact": 20}  # Of each kind: the most repeated, and then the newest.


def add_orientation(page: Page, space: Workspace, tx: Transaction, only: Filter) -> None:
    for scope in (scope for scope in only.scopes if scope.startswith("project:")):
        with open_shelf(space, tx, scope) as shelf:
            allowed = shelf.mask(active=True, private=only.private)
            shown = [memory for memory, wanted in zip(shelf.memories, allowed, strict=True) if wanted]
        shown.sort(key=lambda memory: (memory.reinforced, memory.at), reverse=True)
        for kind, most in _MOST.items():
            found = [memory for memory in shown if memory.kind == kind and _orients(memory)][:most]
            rivals = {m.id: [other for other in shown if m.rival == other.id or other.rival == m.id] for m in found}
            page.add_memories(found, rivals)


def _orients(memory: Memory) -> bool:
    """The user's own word, or a command that had to be run another way."""
    return (memory.source in STATED and memory.role == "user") or bool(memory.details.get("instead"))
