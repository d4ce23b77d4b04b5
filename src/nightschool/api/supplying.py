"""Around `context`: keeps off the page what a trial withholds, and notes what was supplied."""

from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from nightschool.model.errors import InvalidInput
from nightschool.model.impact import Supply, Trial, digest, of_action, of_session, of_task
from nightschool.model.results import Context
from nightschool.model.scopes import EVERY_SCOPE, GLOBAL, Scopes, visible
from nightschool.model.skills import SKILL
from nightschool.recall.page import Skip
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


def supply(
    space: Workspace, tx: Transaction, work: Occasion | None, lay_out: Callable[[Skip], Context], skip: Skip
) -> Context:
    """A lesson enters its trial by being on the page, whichever arm it draws. If withheld, its room goes to others."""
    page = lay_out(skip)
    if work is None or not page.items:
        return page
    entered: dict[str, Trial] = {}
    hidden: set[str] = set()
    while trials.any_open(tx):
        shown = {item.id for item in page.items}
        links = memories.backing(tx, [item.id for item in page.items if item.kind == "history"])
        drawn = _trials(tx, work, [*shown, *(link.memory_id for link in links)])
        entered |= {id: trial for id, trial in drawn.items() if id in shown}
        out = {id for id, trial in drawn.items() if _withholds(trial, work)}
        out |= {link.event for link in links if link.memory_id in out}  # The words that it came from go too.
        if out <= hidden:
            break
        hidden.update(out)
        page = lay_out(lambda item: item.id in hidden or skip(item))
    note(space, tx, work, {*entered, *(item.id for item in page.items)}, entered)
    return page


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
