"""Sets what was supplied beside what came of it."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from datetime import datetime, time, timedelta
from functools import cached_property

from nightschool.learn.impact.intervals import Tally, observed, randomised, tallies, total, verdict
from nightschool.model.impact import Comparison, Effect, ImpactReport, Trial, Week, digest, may_withhold
from nightschool.model.memories import Memory
from nightschool.model.scopes import EVERY_SCOPE, GLOBAL
from nightschool.recall import skills
from nightschool.store import results, settings, supplies, trends, trials
from nightschool.store.results import Result
from nightschool.store.transaction import Transaction

_RECENT = 5000  # Results that an association rests on. A trial rests on all of its own.
_WEEKS = 12
_RECORDS = ("fact", "commitment", "playbook", "summary")  # Each customer has some, and they would bury the lessons.

Scopes = Sequence[str] | None  # None is the whole workspace.


class Recent:
    """The latest results, the newest first, with what each was given; and the trials."""

    def __init__(self, tx: Transaction, scopes: Scopes = None) -> None:
        self.tx = tx
        self.results = results.latest(tx, scopes, _RECENT)
        self.by_scope: defaultdict[str, list[Result]] = defaultdict(list)
        self.by_skill: defaultdict[str | None, list[Result]] = defaultdict(list)
        for result in self.results:
            self.by_scope[result.scope].append(result)
            self.by_skill[result.skill].append(result)
        self.trials = {trial.memory_id: trial for trial in trials.find(tx)}
        self.running = {trial.memory_id for trial in trials.running(tx)}
        self._totals: dict[str | None, dict[Hashable, Tally]] = {}

    @cached_property
    def _given(self) -> defaultdict[str, dict[int, Result]]:
        by_occasion = defaultdict(list)
        given: defaultdict[str, dict[int, Result]] = defaultdict(dict)
        for result in self.results:
            for occasion in result.occasions:
                by_occasion[occasion].append(result)
        for occasion, memory_id, at in supplies.shown(self.tx, list(by_occasion)):
            given[memory_id].update((result.seq, result) for result in by_occasion[occasion] if at <= result.known_at)
        return given

    def using(self, memory: Memory) -> list[Result]:
        """Where the host names the skill that it followed, that says more than having been offered it."""
        named = self.by_skill[digest(skills.file_of(memory).name)] if skills.is_skill(memory) else []
        return named or list(self._given[memory.id].values())

    def association(self, memory: Memory) -> Comparison:
        """A lesson that only its own scope's work was given is compared with that scope's other work."""
        used = self.using(memory)
        is_local = memory.scope != GLOBAL and {result.scope for result in used} == {memory.scope}
        if (scope := memory.scope if is_local else None) not in self._totals:
            among = self.by_scope[scope] if scope else self.results
            self._totals[scope] = tallies((result.kind, result.value) for result in among)
        return observed(tallies((result.kind, result.value) for result in used), self._totals[scope])


def in_trial(tx: Transaction, trial: Trial) -> list[tuple[bool, Result]]:
    """One result for each draw, in order, with whether it had the lesson.

    The work of one session shares a draw, so only its first counts. An action counts before the task that led to it.
    """
    notes = {note.occasion: note for note in supplies.find(tx, memory_id=trial.memory_id, trial=trial.id)}
    found = {one for column in ("action", "task", "session") for one in results.find(tx, **{column: list(notes)})}
    first: dict[str, Result] = {}
    for result in sorted(found, key=lambda result: (result.action is None, result.seq)):
        note = next(notes[occasion] for occasion in result.occasions if occasion in notes)
        if note.at <= result.known_at:
            first.setdefault(note.occasion, result)
    draws = [(not notes[occasion].withheld, result) for occasion, result in first.items() if result.settled]
    return sorted(draws, key=lambda draw: (draw[1].closes_at, draw[1].seq))


def compare(trial: Trial, draws: Sequence[tuple[bool, Result]]) -> Comparison:
    return randomised([given for given, _ in draws], [result.value or 0 for _, result in draws], trial.share)


def report(tx: Transaction, scopes: Scopes) -> ImpactReport:
    recent = Recent(tx, scopes)
    return ImpactReport(
        results=total(tallies((None, result.value) for result in recent.results).values()),
        open_actions=results.count_open(tx, scopes),
        unrated=sum(result.outcome is not None and result.value is None for result in recent.results),
        effects=_effects(recent, scopes),
        weeks=_weeks(tx, scopes),
    )


def _effects(recent: Recent, scopes: Scopes) -> list[Effect]:
    """Of the lessons in force that were used or are on trial: trials first, then the most used."""
    tx, within = recent.tx, {} if scopes is None else {"scope": list(scopes)}
    used = supplies.times_used(tx, scopes)
    ids = {*used, *recent.running, *(skill.id for skill in skills.active(tx, scopes or [EVERY_SCOPE]).values())}
    lessons = trials.lessons(tx, id=list(ids), status="active", **within)
    lessons = [memory for memory in lessons if memory.kind not in _RECORDS or memory.id in recent.trials]
    found = [effect(recent, memory, used.get(memory.id, 0)) for memory in lessons]
    return sorted((one for one in found if one.used or one.on_trial), key=lambda one: (one.basis != "trial", -one.used))


def effect(recent: Recent, memory: Memory, used: int = 0) -> Effect:
    """By its trial, unless that stopped with nothing to show."""
    trial, on_trial = recent.trials.get(memory.id), memory.id in recent.running
    if trial:
        compared = trial.final or compare(trial, in_trial(recent.tx, trial))
    if not trial or not (on_trial or compared.difference):
        trial, compared = None, recent.association(memory)
    skill = skills.file_of(memory).name if skills.is_skill(memory) else None
    return Effect(
        **vars(compared),
        **memory.model_dump(include={"id", "text", "kind", "scope"}),
        skill=skill,
        used=(len(recent.by_skill[digest(skill)]) or used) if skill else used,
        basis="trial" if trial else "association",
        verdict=verdict(compared.difference) if trial else None,
        on_trial=on_trial,
        can_try=may_withhold(memory) and not on_trial,
    )


def _weeks(tx: Transaction, scopes: Scopes) -> list[Week]:
    """The oldest first, from Monday in the workspace's zone, up to this one."""
    zone = settings.read(tx).zone
    today = tx.now.astimezone(zone).date()
    first = today - timedelta(days=today.weekday(), weeks=_WEEKS - 1)
    weeks: defaultdict[int, Counter[str]] = defaultdict(Counter)

    def week(at: datetime) -> Counter[str]:
        return weeks[(at.astimezone(zone).date() - first).days // 7]

    for at, corrections in trends.sessions(tx, scopes, datetime.combine(first, time(), zone)):
        week(at).update(sessions=1, corrections=corrections)
    seen: set[str] = set()
    for at, _, *names in trends.errors(tx, scopes):
        week(at).update(errors=1, repeated_errors=int(not seen.isdisjoint(names)))
        seen.update(names)
    return [
        Week(
            start=first + timedelta(weeks=number),
            corrections_per_session=counts["corrections"] / counts["sessions"] if counts["sessions"] else None,
            **{name: counts[name] for name in ("sessions", "corrections", "errors", "repeated_errors")},
        )
        for number, counts in ((number, weeks[number]) for number in range(_WEEKS))
    ]
