"""After an erase, removes the working memory, episodes and questions that quoted what is gone."""

from collections.abc import Sequence
from datetime import datetime

from nightschool.model.goals import part_of_agent
from nightschool.record import marks
from nightschool.review.blanking import Blanker
from nightschool.store import agent, memories, removal, tombstones
from nightschool.store.transaction import Transaction


def erase_traces(tx: Transaction, blanker: Blanker) -> None:
    """They name their sources, and do not rest on them: erasing an episode must not blank what people said."""

    def quotes_erased(text: str, scope: str, at: datetime, sources: Sequence[str]) -> bool:
        erased = tombstones.buried(tx, map(marks.of_id, sources))
        return any(when >= at for when in erased.values()) or blanker.blank_text(text, scope, reply=True) != text

    agent.remove_entries(tx, id=[e.id for e in agent.entries(tx) if quotes_erased(e.text, e.scope, e.at, e.sources)])
    doomed = [
        memory.id
        for memory in memories.find(tx, source="agent", kind=["summary", "fact"])
        if part_of_agent(memory)
        and quotes_erased(memory.text, memory.scope, memory.at, memory.details.get("sources", ()))
    ]
    tombstones.bury(tx, map(marks.of_id, doomed))
    removal.remove_memories(tx, doomed)
