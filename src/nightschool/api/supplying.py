"""The last step of `context`: takes off the page what a trial withholds, and notes what was supplied."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from nightschool.model.errors import InvalidInput
from nightschool.model.impact import Supply, Trial, digest, of_action, of_session, of_task
from nightschool.model.results import Context
from nightschool.model.scopes import EVERY_SCOPE, GLOBAL, Scopes, visible
from nightschool.model.skills import SKILL
from nightschool.record.cleaning import clean_name
from nightschool.store import memories, supplies, trials
from nightschool.store.transaction import Transaction
from nightschool.workspace import Workspace

_DRAWS = 16**16  # As many as there are digests.


class Occasion(NamedTuple):
    """The work that a context is for: the narrowest that was named."""

    id: str
    scope: str
    session: str | None


def occasion(
    scope: Scopes, bound: str | None, session: str | None, task: str | None = None, action: str | None = None
) -> Occasion | None:
    """None when no work is named, and for the owner's view of a whole workspace."""
    if not all(isinstance(name, str | None) for name in (session, task, action)):
        raise InvalidInput("session, task and action are strings")
    session, home = clean_name(session), _home(scope, bound)
    id = of_action(clean_name(action)) or of_task(clean_name(task)) or of_session(home, session)
    return Occasion(id, home, digest(session) if session else None) if id and home != EVERY_SCOPE else None


def supply(space: Workspace, tx: Transaction, page: Context, work: Occasion | None) -> Context:
    """The page is laid out in full first. So both arms of a trial are chosen alike, and differ in the lesson alone."""
    if work is None or not page.items:
        return page
    ids = list({item.id: None for item in page.items})
    quoted = [item.id for item in page.items if item.kind == "history"]
    links = memories.backing(tx, quoted) if (on_trial := trials.any_open(tx)) else []
    drawn = _trials(tx, work, [*ids, *(link.memory_id for link in links)]) if on_trial else {}
    note(space, tx, work, ids, drawn)
    hidden = {id for id, trial in drawn.items() if _withholds(trial, work)}
    hidden |= {link.event for link in links if link.memory_id in hidden}  # The words that it came from go too.
    return _without(page, hidden) if hidden else page


def note(
    space: Workspace, tx: Transaction, work: Occasion, ids: Collection[str], drawn: Mapping[str, Trial] = {}
) -> None:
    """Ids that are not a memory's are dropped when the notes are written."""
    shared = {"occasion": work.id, "scope": work.scope, "session": work.session, "at": tx.now}
    arms = {id: {"trial": trial.id, "withheld": _withholds(trial, work)} for id, trial in drawn.items()}
    space.outbox.put(space, tx.counters.epoch, [Supply.of(memory_id=id, **shared, **arms.get(id, {})) for id in ids])


def _home(scope: Scopes, bound: str | None) -> str:
    """Where the work is recorded. Of several scopes, an agent's and a skill's only lend it their lessons."""
    named = visible(bound if scope is None else scope)
    if bound and (bound in named or named[0] == GLOBAL):
        return bound
    return next(one for one in named if one == scope or not one.startswith(("agent:", SKILL)))


def _trials(tx: Transaction, work: Occasion, ids: list[str]) -> dict[str, Trial]:
    """Nothing is withheld where nothing is recorded, since it would teach nothing."""
    running = trials.running(tx, memory_id=ids)
    return {trial.memory_id: trial for trial in running} if running and supplies.are_kept(tx, work.scope) else {}


def _withholds(trial: Trial, work: Occasion) -> bool:
    """The same for the same work in every process, with nothing stored."""
    return int(digest(trial.id, work.id), 16) < trial.share * _DRAWS


def _without(page: Context, hidden: Collection[str]) -> Context:
    """Each item is one line, and they end just before the closing tag."""
    *lines, closing = page.text.split("\n")
    head, body = lines[: -len(page.items)], lines[-len(page.items) :]
    kept = [(line, item) for line, item in zip(body, page.items, strict=True) if item.id not in hidden]
    text = "\n".join([*head, *(line for line, _ in kept), closing]) if kept else ""
    return page.but(text=text, items=[item for _, item in kept])
