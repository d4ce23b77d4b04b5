"""Whether lessons help: attributed outcomes, each lesson's effect, and trials."""

from collections.abc import Sequence

from nightschool.api.supplying import occasion
from nightschool.learn.impact import measuring
from nightschool.model.errors import InvalidInput, NotFound
from nightschool.model.events import Event
from nightschool.model.impact import HALF, Attribution, Effect, ImpactReport, Trial, may_withhold, of_action
from nightschool.model.listing import chosen, page
from nightschool.model.scopes import Scopes
from nightschool.record.cleaning import clean_name
from nightschool.store import events, memories, results, supplies, trials
from nightschool.store.results import Result
from nightschool.store.transaction import Transaction
from nightschool.workspace import Workspace


class Impact:
    """Results are as the `impact` job last left them. With no scope, the lists cover the whole workspace."""

    def __init__(self, space: Workspace, scope: str | None) -> None:
        self._space = space
        self._scope = scope

    def report(self, *, scope: Scopes = None) -> ImpactReport:
        """Each lesson and skill that was used, and the last twelve weeks' corrections and errors."""
        self._space.outbox.flush()
        with self._space.transaction() as tx:
            return measuring.report(tx, self._scopes(scope))

    def get(self, memory_id: str, *, scope: Scopes = None) -> Effect:
        """One lesson's or skill's effect, in force or not."""
        self._space.outbox.flush()
        with self._space.transaction() as tx:
            memory, scopes = memories.get(tx, memory_id), self._scopes(scope)
            used = supplies.times_used(tx, scopes, memory_id=memory.id).get(memory.id, 0)
            return measuring.effect(measuring.Recent(tx, scopes), memory, used)

    def actions(self, *, scope: Scopes = None, limit: int | None = None, offset: int = 0) -> list[Attribution]:
        """The newest first."""
        with self._space.transaction() as tx:
            return _attributions(tx, results.actions(tx, self._scopes(scope), *page(limit, offset)))

    def action(self, id: str) -> Attribution:
        with self._space.transaction() as tx:
            for found in _attributions(tx, results.find(tx, action=[of_action(clean_name(id))])):
                return found
        raise NotFound(f"no action {id!r} has been read in this workspace")

    def supplied(
        self, *, session: str | None = None, task: str | None = None, action: str | None = None, scope: Scopes = None
    ) -> list[str]:
        """The ids of the memories and skills that `context` gave when it was called with these."""
        if (work := occasion(scope, self._scope, session, task, action)) is None:
            raise InvalidInput("name a session, a task or an action")
        self._space.outbox.flush()
        with self._space.transaction() as tx:
            return sorted(memory_id for _, memory_id, _ in supplies.shown(tx, [work.id]))

    def start_trial(self, memory_id: str, *, share: float = HALF) -> Trial:
        """Withhold a lesson from this share of the work, until the result is clear. A running trial just goes on."""
        with self._space.transaction(write=True) as tx:
            if not may_withhold(memory := memories.get(tx, memory_id)):
                raise InvalidInput(
                    "a trial is for a lesson in use, and never withholds a skill or what was said or pinned"
                )
            return next(iter(trials.running(tx, memory_id=memory.id)), None) or trials.begin(tx, memory, share)

    def stop_trial(self, memory_id: str) -> Trial:
        """The lesson is no longer withheld, and the figures stay as they are."""
        self._space.outbox.flush()
        with self._space.transaction(write=True) as tx:
            for trial in trials.find(tx, memory_id=memory_id):
                if trial.ended_at is None:
                    trial = trial.but(ended_at=tx.now, final=measuring.compare(trial, measuring.in_trial(tx, trial)))
                    trials.save(tx, trial)
                return trial
        raise NotFound(f"no trial of {memory_id!r} in this workspace")

    def trials(self, *, scope: Scopes = None) -> list[Trial]:
        """The latest of each lesson, running or ended, the newest first."""
        with self._space.transaction() as tx:
            found = trials.find(tx, **chosen(self._scope if scope is None else scope))
        return sorted(found, key=lambda trial: trial.started_at, reverse=True)

    def _scopes(self, scope: Scopes) -> Sequence[str] | None:
        return chosen(self._scope if scope is None else scope).get("scope")


def _attributions(tx: Transaction, actions: Sequence[Result]) -> list[Attribution]:
    seqs = [seq for action in actions for seq in (action.seq, action.outcome) if seq]
    found: dict[int | None, Event] = {event.seq: event for event in events.find(tx, seq=seqs)}
    return [_attribution(action, found[action.seq], found.get(action.outcome)) for action in actions]


def _attribution(result: Result, action: Event, outcome: Event | None) -> Attribution:
    return Attribution.of(
        **action.model_dump(include={"id", "scope", "at"}),
        **{name: str(action.data[name]) if name in action.data else None for name in ("agent", "skill")},
        **{name: outcome.data.get(name) if outcome else None for name in ("score", "resolved")},
        what=action.text,
        closes_at=result.closes_at,
        status="open" if not result.settled else "attributed" if result.outcome else "no_result",
        label=outcome.text if outcome else None,
        value=result.value,
    )
