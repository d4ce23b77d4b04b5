"""Turns clear results into suggestions. Only a trial counts against a lesson: its tasks may just be the hard ones."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from nightschool.language.work.failures import categorise, clipped
from nightschool.learn.common.experience import asked
from nightschool.learn.impact.attribution import LABELS, approach, label
from nightschool.learn.impact.intervals import ALPHA, observed, tallies, verdict
from nightschool.learn.impact.measuring import Recent
from nightschool.model.events import Draft, Event
from nightschool.model.impact import TRIAL_NOTE, Comparison, Trial
from nightschool.model.memories import MAX_MEMORY_LENGTH, Basis, Change, Proposal, Retirement
from nightschool.model.scopes import EVERY_SCOPE
from nightschool.model.skills import HIGH_CONFIDENCE, SKILL
from nightschool.recall import skills
from nightschool.store import events, memories, trials
from nightschool.store.results import Result
from nightschool.store.transaction import Transaction

_WITNESSES = 3  # The latest results, which stand as the evidence for all.
_FEWEST = 10  # Uses of an approach or a skill. The interval of an association is not to be trusted on fewer.
_FAILURES_READ = 50
_APPROACH_LENGTH = 300
_PROVEN = "Shown to help, so give it priority: "
_ENDINGS = {"dismissed": "the user dismisses the task", "failure": "the task fails with no error"}
_NO_EXPERIMENT = "This is an association: no experiment was run."


def account(trial: Trial, found: Comparison) -> Draft:
    """A note of how a trial ended, which is the evidence for what is suggested. It holds only numbers."""
    text = f"In a trial, {_rates(found)}."
    return Draft(kind="note", role="system", id=TRIAL_NOTE + trial.id, scope=trial.scope, text=text)


def from_trial(tx: Transaction, trial: Trial, note: Draft, draws: Sequence[Result]) -> Change | None:
    """An agent's own reports can bring a card, and nothing more."""
    basis = Basis.GUARDED if any(result.by_agent for result in draws) else Basis.INFERRED
    (lesson,), evidence = trials.lessons(tx, id=trial.memory_id), {str(note.id): note.text}
    if trial.verdict == "hurts":
        reason = "A trial showed that work goes worse with this lesson. Retire it?"
        return Retirement(memory_id=lesson.id, source="outcome", basis=basis, reason=reason, evidence=evidence)
    if trial.verdict != "helps":
        return None
    quotes = memories.quotes(tx, conclusion=lesson.id)[lesson.id]
    return Proposal(
        **lesson.model_dump(include={"kind", "scope", "key", "category", "private"}),
        text=clipped(_PROVEN + lesson.text, MAX_MEMORY_LENGTH - 1),
        source="outcome",
        confidence=1 - ALPHA,
        importance=max(lesson.importance, 8),
        details=lesson.details | {"replaces": lesson.id, "proven": True},
        basis=basis,
        reason="A trial showed that work goes better with this lesson. Prefer this approach?",
        evidence=evidence | {quote.event: quote.text for quote in quotes},
    )


def better_approaches(recent: Recent) -> Iterator[Proposal]:
    """Within one scope and one sort of work, an approach that did clearly better than the others."""
    groups: defaultdict[tuple[str, str], list[Result]] = defaultdict(list)
    for result in recent.results:
        if result.approach:
            groups[result.scope, result.likeness].append(result)
    for (scope, likeness), group in groups.items():
        ways = tallies((result.approach, result.value) for result in group)
        if not (usual := [way for way, tally in ways.items() if tally.results >= _FEWEST]):
            continue
        best, key = max(usual, key=lambda way: ways[way].good / ways[way].results), f"prefer:{likeness}"
        found = observed({None: ways[best]}, tallies((None, one.value) for one in group), ALPHA / len(usual))
        if verdict(found.difference) != "helps" or _was_suggested(recent.tx, scope, key, best):
            continue
        examples = events.find(recent.tx, seq=[one.seq for one in group if one.approach == best][:_WITNESSES])
        how = clipped(approach(examples[-1]), _APPROACH_LENGTH).rstrip(".")
        where = f'For tasks like "{asked(examples[-1])}", prefer' if examples[-1].kind == "task" else "Prefer"
        yield Proposal(
            text=f'{where} this approach: "{how}"',
            kind="insight",
            scope=scope,
            key=key,
            source="outcome",
            confidence=HIGH_CONFIDENCE,
            private=any(event.private for event in examples),
            details={"finding": best},
            basis=Basis.GUARDED,
            reason=f"On like work, {_rates(found)}. {_NO_EXPERIMENT}",
            evidence={event.id: approach(event) for event in examples},
        )


def weak_skills(recent: Recent) -> Iterator[Proposal]:
    """For a skill that did clearly worse than like work, a line on what went wrong, for the owner to improve on."""
    every = tallies((result.likeness, result.value) for result in recent.results)
    active = skills.active(recent.tx, [EVERY_SCOPE])
    for name, skill in active.items():
        used, key = recent.using(skill), f"revise:{name}"
        found = observed(tallies((result.likeness, result.value) for result in used), every, ALPHA / len(active))
        if len(used) < _FEWEST or verdict(found.difference) != "hurts":
            continue
        if _was_suggested(recent.tx, SKILL + name, key, skill.id):
            continue
        poor = sorted((one for one in used if (one.value or 0) < 1), key=lambda one: one.seq)[-_FAILURES_READ:]
        endings = events.find(recent.tx, seq=[one.outcome or one.seq for one in poor])
        ((ending, count),) = Counter(map(_ending, endings)).most_common(1)
        yield Proposal(
            type="skill",
            text=f"Guard against what most often goes wrong: {ending} ({count} of the last {len(poor)} poor results).",
            kind="procedure",
            scope=SKILL + name,
            key=key,
            source="outcome",
            confidence=HIGH_CONFIDENCE,
            details={"changes": name, "finding": skill.id},
            basis=Basis.GUARDED,
            reason=f"Like work went better without this skill: {_rates(found)}. {_NO_EXPERIMENT} "
            "If you know what it should do differently, edit the line to say so.",
            evidence={event.id: "" for event in endings[-_WITNESSES:]},
        )


def _ending(event: Event) -> str:
    """In words of ours, since a skill is read in every scope."""
    if event.kind == "outcome":
        return label(event).replace("_", " ") if LABELS.get(label(event)) == 0 else "a poor outcome"
    if "error" in event.data:
        return categorise(str(event.data["error"])).replace("_", " ")
    return _ENDINGS.get(str(event.data.get("outcome")), "nothing comes of it")


def _was_suggested(tx: Transaction, scope: str, key: str, finding: object) -> bool:
    return any(memory.details.get("finding") == finding for memory in trials.lessons(tx, scope=scope, key=key))


def _rates(found: Comparison) -> str:
    given, other = found.with_it, found.without
    return f"{given.rate:.0%} of {given.count:,} went well with it, and {other.rate:.0%} of {other.count:,} without"
