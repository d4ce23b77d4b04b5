"""Working memory: what the agent has in mind, and the episodes that it becomes under pressure."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from textwrap import shorten

from nightschool.language.sanitise import printable
from nightschool.model.goals import CAPACITY, Entry
from nightschool.model.memories import Memory
from nightschool.review.ledger import Ledger
from nightschool.review.questions import own_memory
from nightschool.store import agent, memories

_ENTRY_LENGTH = 400  # Characters.
_EPISODE_ENTRIES = 8  # With a heading, they fit in one memory.
_RELEVANCE, _MENTIONS, _RECENCY = 0.6, 0.25, 0.15  # The weights in an entry's score.
_HALF_LIFE = timedelta(hours=12)
_VALUABLE = 0.4  # A relevant entry passes however old it is, a middling one while fresh, a slight one if it recurs.


def hold(ledger: Ledger, entry: Entry, *, only_again: bool = False) -> Counter[str]:
    """What is in mind already gains a mention. A full memory is consolidated first, and the counts say so."""
    tx, counts = ledger.tx, Counter[str]()
    text = printable(entry.text)
    entry = entry.but(text=text if len(text) <= _ENTRY_LENGTH else f"{text[: _ENTRY_LENGTH - 1]}…")
    if same := agent.entries(tx, scope=entry.scope, goal=entry.goal, text=entry.text):
        (old,) = same
        entry = entry.but(
            id=old.id,
            mentions=old.mentions + 1,
            relevance=max(old.relevance, entry.relevance),
            private=old.private or entry.private,
            sources=sorted({*old.sources, *entry.sources}),
        )
    elif only_again or ledger.privacy(entry.scope) == "disabled":
        return counts
    elif agent.held(tx) >= CAPACITY:
        counts = consolidate(ledger)
    agent.save_entry(tx, entry)
    return counts


def score(entry: Entry, now: datetime) -> float:
    recency: float = 0.5 ** max((now - entry.at) / _HALF_LIFE, 0)
    return _RELEVANCE * entry.relevance + _MENTIONS * (1 - 1 / entry.mentions) + _RECENCY * recency


def consolidate(ledger: Ledger) -> Counter[str]:
    """Empty it. The valuable entries of each scope and goal become episodes, which say how many others were dropped."""
    tx, episodes, evicted = ledger.tx, 0, 0
    groups: defaultdict[tuple[str, str | None, bool], list[Entry]] = defaultdict(list)
    for entry in (entries := agent.entries(tx)):
        groups[entry.scope, entry.goal, entry.private].append(entry)
    for (scope, goal, _), group in groups.items():
        allowed = ledger.privacy(scope) != "disabled"
        kept = [entry for entry in group if allowed and score(entry, tx.now) >= _VALUABLE]
        evicted += (dropped := len(group) - len(kept))
        for start in range(0, len(kept), _EPISODE_ENTRIES):
            part = kept[start : start + _EPISODE_ENTRIES]
            ledger.save(_episode(part, memories.find(tx, id=goal) if goal else [], 0 if start else dropped))
            episodes += 1
    agent.remove_entries(tx)
    mind = agent.mind(tx)
    agent.save_mind(tx, mind.but(evicted=mind.evicted + evicted))
    return Counter(entries=len(entries), episodes=episodes)


def _episode(entries: Sequence[Entry], goals: Sequence[Memory], dropped: int) -> Memory:
    lines = [
        *(f"Working on: {shorten(goal.text, _ENTRY_LENGTH)}" for goal in goals),
        *(entry.text for entry in entries),
        *[f"(Minor entries dropped: {dropped}.)"] * bool(dropped),
    ]
    sources = {*(source for entry in entries for source in entry.sources), *(goal.id for goal in goals)}
    last = entries[-1]
    return own_memory(
        "episode", "\n".join(lines), last.scope, last.at, sources, kind="summary", status="active", private=last.private
    )
