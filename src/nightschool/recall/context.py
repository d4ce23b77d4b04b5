"""Chooses what goes into a prompt."""

import re
from datetime import datetime, timedelta
from heapq import nlargest

import numpy as np

from nightschool.language.comparing.claim_words import sort_of
from nightschool.language.comparing.claims import USER, read_claim
from nightschool.language.comparing.conflicts import Relation, relate
from nightschool.language.words import term_ids
from nightschool.model.memories import STATED, Memory
from nightschool.model.playbook import is_experience
from nightschool.model.results import Context
from nightschool.model.scopes import EVERY_SCOPE, GLOBAL
from nightschool.recall import connections, goals, playbook, quoting
from nightschool.recall.abiding import abides
from nightschool.recall.connections import Connection
from nightschool.recall.page import Page, Skip
from nightschool.recall.project import add_orientation
from nightschool.recall.query import Query
from nightschool.recall.search import Filter
from nightschool.recall.shelf import Match, Shelf, is_standing, open_shelf
from nightschool.store import memories
from nightschool.store.transaction import Transaction
from nightschool.workspace import Workspace

_STANDING_SHARE = 0.6  # Of the budget, until the relevant lessons have had their turn.
_WARNING_SHARE = 0.85  # Of what is left then, so that the best of the other lessons still fits.
_ABIDING_SHARE = 0.7  # Likewise.
_MAX_ABIDING = 8
_SHORT_LINE = 60  # Bytes. It bounds how many standing memories could fit.
_MAX_RELEVANT = 12
_RELEVANT = 0.25
_NEAR_BEST = 0.45  # Of the best relevance: beside a clear match, a weak one is noise.
# A taste and the request that it bears on often share no more than a field, above all when advice is asked for.
_RELEVANT_PREFERENCE, _RELEVANT_TO_ADVICE = 0.17, 0.1
_TASTES_FOR_ADVICE = 5
_SEEKS_ADVICE = re.compile(r"\b(?:recommend|suggest|should I|best|good|ideas?|tips?|options|what are some)", re.I)
_STALE_PENALTY = 0.1
_STALE_GRACE = timedelta(days=180)  # After this, a stale inference drops out. What was stated never does.
_DUE_SOON = timedelta(hours=72)

# Requests that need one of the user's attributes without sounding like it.
_CALLS_FOR = {
    "location": re.compile(
        r"\b(?:near ?(?:me|by|here)|around here|local(?:ly)?|weather|commute|my (?:area|city))\b", re.I
    ),
    "price": re.compile(r"\b(?:prices?|pricing|costs?|fees?|how much)\b", re.I),
    "diet": re.compile(
        r"\b(?:eat|cook|bake|(?:recipe|meal|restaurant|snack|food|cuisine|dessert)s?|dish(?:es)?|dinner|dining|lunch"
        r"|breakfast|brunch|menu|takeaway)\b",
        re.I,
    ),
}
# A diet is seldom one plain attribute, and an allergy is no nearer in meaning to "local dishes" than any other remark.
_DIET = Query.of("allergy allergic intolerant diet vegan vegetarian kosher halal gluten dairy eat food", None)
_MAX_DIET = 4
# Nor does a price say "price".
_PRICE, _AMOUNT = Query.of("costs price fee month year week each", None), re.compile(r"[$€£]\d")
_MAX_PRICES = 4
_CALLED_FOR = 0.15  # Added to relevance, so that loosely related tastes do not take its room.


def build_context(
    space: Workspace, tx: Transaction, query: Query, only: Filter, session: str | None, max_tokens: int, skip: Skip
) -> Context:
    page = Page(only.now, max_tokens, skip, name_scopes=len(only.scopes) > 2 or EVERY_SCOPE in only.scopes)
    linked = connections.find(space, tx, query, only)
    matches, rivals = _candidates(space, tx, query, only, max(page.room, 0) // _SHORT_LINE + 1, linked)
    standing = [match.memory for match in matches if is_standing(match.memory) or _is_due(match.memory, only.now)]
    standing.sort(key=lambda memory: (not memory.pinned, memory.kind != "commitment"))
    abiding = [match.memory for match in matches if abides(match.memory) and match.memory.scope in only.scopes]
    abiding = sorted(abiding, key=_precedence, reverse=True)[:_MAX_ABIDING]
    relevant = _without_promoted_corrections(tx, _relevant(matches, query, only.now))
    # An error's words are further from a request than a remark on the same subject is, yet it is the more use.
    warnings = [memory for memory in relevant if memory.kind == "error" and is_experience(memory)]

    page.add_quotes(quoting.corrections(tx, only, session), "correction")
    page.add_memories(standing, rivals, keep=round(page.room * (1 - _STANDING_SHARE)))
    page.add_memories(abiding, rivals, keep=round(page.room * (1 - _ABIDING_SHARE)))
    page.add_memories(warnings, rivals, keep=round(page.room * (1 - _WARNING_SHARE)))
    page.add_memories(answers := goals.answers(space, tx, query, only), {goal.id: [] for goal in answers})
    page.add_memories(relevant, rivals)
    page.add_connections(connections.told(linked, {m.memory.id: m.memory for m in matches}, only.now), rivals)
    page.add_memories(standing + abiding, rivals)
    page.add_advice(relevant)
    page.add_quotes(quoting.history(space, tx, query, only), "history")
    if not query.text:
        add_orientation(page, space, tx, only)
    return page.context()


def _candidates(
    space: Workspace, tx: Transaction, query: Query, only: Filter, lines: int, linked: list[Connection]
) -> tuple[list[Match], dict[str, list[Memory]]]:
    """Memories that may be wanted, the most relevant first; and for each, those that may contradict it."""
    matches: list[Match] = []
    rivals = {}
    for scope in only.scopes:
        with open_shelf(space, tx, scope) as shelf:
            found = _from_shelf(shelf, query, only, lines, linked) if len(shelf) else []
            for memory, _, _ in found:
                paired = filter(None, [shelf.get(memory.rival), *shelf.having("rival", memory.id)])
                rivals[memory.id] = [m for m in paired if m.status == "active" and (only.private or not m.private)]
        scoped = [match.memory for match in matches] if scope == GLOBAL else []
        matches += [match for match in found if not any(_overrides(other, match.memory) for other in scoped)]
    current = [match for match in matches if not _has_lapsed(match.memory, only.now)]
    return sorted(current, key=lambda match: -_weight(match, only.now)), rivals


def _from_shelf(shelf: Shelf, query: Query, only: Filter, lines: int, linked: list[Connection]) -> list[Match]:
    allowed = shelf.mask(active=True, private=only.private) & ~shelf.among("agent_part", "goal", "episode", "setting")
    due = [row for row in shelf.rows("kind", "commitment") if allowed[row] and _is_due(shelf.memories[row], only.now)]
    called = [shelf.rows("slot", (USER, name)) for name, cue in _CALLS_FOR.items() if cue.search(query.text)]
    standing = shelf.rows("standing", True)
    abiding = [shelf.memories[row] for row in shelf.rows("abiding", True) if allowed[row]]
    always = [
        shelf.closest(query, standing[allowed[standing]], lines),
        shelf.rows("pinned", True),
        np.array(due, np.intp),
        shelf.rows_of(memory.id for memory in nlargest(_MAX_ABIDING, abiding, key=_precedence)),
    ]
    # Many tasks read alike, so they are looked up apart, or they would crowd out all else.
    tried = allowed & shelf.among("experience", "success", "failure")
    if _CALLS_FOR["diet"].search(query.text):
        diets = shelf.match(_DIET, allowed & shelf.among("kind", "fact", "preference"), _MAX_DIET)
        called.append(shelf.rows_of(match.memory.id for match in diets))
    if _CALLS_FOR["price"].search(query.text):
        prices = shelf.match(_PRICE, allowed & shelf.among("kind", "fact"), _MAX_PRICES)
        called.append(shelf.rows_of(match.memory.id for match in prices))
    if linked:
        called.append(connections.bearing_on(linked, shelf, allowed))
    found = shelf.match(query, allowed & ~tried, _MAX_RELEVANT, also=always + called)
    return found + playbook.candidates(shelf, query, tried, always)


def _precedence(memory: Memory) -> tuple[bool, datetime, str]:
    """A wish, such as to be left alone, outlasts later news."""
    return memory.kind == "preference", memory.at, memory.id


def _overrides(scoped: Memory, shared: Memory) -> bool:
    """Between scopes, "use npm" and "use pnpm" need no question: the same frame with another choice is an override."""
    if scoped.key and shared.key:
        return scoped.key == shared.key
    if scoped.role == "contact" or not (scoped.subject and shared.subject):  # Only a claim has a subject.
        return False
    ours, theirs = read_claim(scoped.text), read_claim(shared.text)
    common = len(ours.terms & theirs.terms)
    rivals = {*map(sort_of, ours.terms)} & {*map(sort_of, theirs.terms)} - {None}
    if not (common or rivals or (ours.slot and theirs.slot)):  # Most pairs end here, and cheaply.
        return False
    same_frame = 4 * (common + len(rivals)) >= len(ours.terms) + len(theirs.terms)
    return relate(scoped.text, shared.text, 0.0) in (Relation.REPLACES, *[Relation.UNSURE] * same_frame)


def _relevant(matches: list[Match], query: Query, now: datetime) -> list[Memory]:
    needs = {name for name, cue in _CALLS_FOR.items() if cue.search(query.text)}
    known = [match for match in matches if not is_experience(match.memory)]
    tried = playbook.worth_telling([match for match in matches if is_experience(match.memory)], now)
    best = max((match.relevance for match in known), default=0.0)

    called = {match.memory.id for match in known if needs and _attribute(match.memory) in needs}
    seeks_advice = _SEEKS_ADVICE.search(query.text)
    nearest_tastes = [match.memory.id for match in known if match.memory.kind == "preference"][:_TASTES_FOR_ADVICE]

    def wanted(match: Match) -> bool:
        memory = match.memory
        if (not match.meaning and match.words) or memory.id in called:  # With no vector, any word will do.
            return True
        if seeks_advice and memory.id in nearest_tastes:
            return match.relevance >= _RELEVANT_TO_ADVICE
        personal = memory.kind == "preference" or (seeks_advice and memory.kind == "fact" and memory.subject == USER)
        return match.relevance >= max(_RELEVANT_PREFERENCE if personal else _RELEVANT, best * _NEAR_BEST)

    def place(match: Match) -> float:
        return -_weight(match, now) - _CALLED_FOR * (match.memory.id in called)

    chosen = sorted(filter(wanted, known), key=place)[:_MAX_RELEVANT] + tried
    return [match.memory for match in sorted(chosen, key=place)]


def _attribute(memory: Memory) -> str | None:
    if memory.kind == "fact" and _AMOUNT.search(memory.text):
        return "price"
    on_diet = memory.kind in ("fact", "preference") and not set(_DIET.terms).isdisjoint(term_ids(memory.text))
    return "diet" if on_diet else memory.attribute


def _without_promoted_corrections(tx: Transaction, found: list[Memory]) -> list[Memory]:
    """A correction that became a rule is spoken for by that rule, whether the rule still stands or not."""
    evidence = memories.quotes(tx, conclusion=[memory.id for memory in found if memory.kind == "correction"])
    backing = memories.backing(tx, [quote.event for quotes in evidence.values() for quote in quotes])
    ruled = {link.event for link in backing if link.memory_id not in evidence and link.source in STATED}
    return [memory for memory in found if not any(quote.event in ruled for quote in evidence.get(memory.id, ()))]


def _is_due(memory: Memory, now: datetime) -> bool:
    return memory.due is not None and memory.due <= now + _DUE_SOON


def _has_lapsed(memory: Memory, now: datetime) -> bool:
    return memory.source not in (*STATED, "import") and memory.is_stale(now - _STALE_GRACE)


def _weight(match: Match, now: datetime) -> float:
    if is_experience(match.memory):
        return playbook.rank(match, now)
    return match.relevance - _STALE_PENALTY * match.memory.is_stale(now)
