"""Reads sources on a topic with one model call, and puts the skill that comes of it in the inbox."""

import os
from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from nightschool.jobs.asking import ask
from nightschool.language.secrets import redact
from nightschool.learn.research import practice
from nightschool.learn.research.sources import Search, gather, searxng
from nightschool.model.base import storable
from nightschool.model.errors import InvalidInput
from nightschool.model.events import Draft
from nightschool.model.scopes import GLOBAL, visible
from nightschool.model.skills import Researched
from nightschool.recall import skills
from nightschool.record.cleaning import clean
from nightschool.record.log import record
from nightschool.review import gate
from nightschool.review.ledger import open_ledger
from nightschool.store import settings, suggestions
from nightschool.workspace import Workspace

_MAX_TOPIC = 300  # Characters.


def research(
    space: Workspace, scope: str | None, topic: str, given: Sequence[str | os.PathLike[str]], search: Search | None
) -> Researched:
    if not 0 < len(topic := redact(storable(topic)).strip()) <= _MAX_TOPIC:
        raise InvalidInput(f"a topic has 1 to {_MAX_TOPIC} characters")
    with space.transaction() as tx:
        model, chosen = space.language_model(tx), settings.read(tx, scope or GLOBAL)
        known = skills.active(tx, visible(scope))
    if model is None or chosen.privacy != "normal":
        raise InvalidInput("research needs a language model, and the privacy mode 'normal'")
    search = search or (partial(searxng, chosen.search_url) if chosen.search_url else None)
    sources, problems = gather(space, scope or GLOBAL, topic, given, search)
    if not sources:
        advice = "give files or URLs, record documents, or set search_url"
        raise InvalidInput(f"there is nothing to read: {'; '.join(map(str, problems)) or advice}")
    found = ask(space, model, practice.write_prompt(topic, sources, known), practice.Practice)

    with open_ledger(space) as ledger:
        steps = defaultdict(list)
        for one in practice.cited(found, sources):
            # Of a stranger's page only the quote is kept, and as a note, which neither search nor context shows.
            note = Draft.of(kind="note", role="tool", text=one.step.quote, scope=scope)
            steps[one.source.event or record(ledger.tx, [clean(note)])[0][0].id].append(one)
        for proposal in practice.proposals(topic, found, steps, known, scope or GLOBAL):
            gate.submit(ledger, proposal, None)
        waiting = suggestions.shown(ledger.tx, ledger.posted)
    return Researched(suggestions=waiting, sources=[source.name for source in sources], problems=problems)
