"""Reads tasks, actions and outcomes as results from 0 to 1, and gives each action its outcome."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta

from pydantic import ValidationError

from nightschool.language.words import wording, words
from nightschool.model.events import Event
from nightschool.model.impact import ActionDetails, OutcomeDetails, digest, of_action, of_session, of_task
from nightschool.store.results import Outcome, Result

_GOOD = """engaged replied responded renewed retained converted booked attended visited joined rejoined
    reactivated upgraded subscribed signed_up came_back showed_up purchased paid won resolved success succeeded"""
_BAD = """churned cancelled canceled unsubscribed opted_out bounced escalated complained refunded declined ignored
    unresponsive no_reply no_response no_show lost unresolved failure failed"""
LABELS = dict.fromkeys(_GOOD.split(), 1.0) | dict.fromkeys(_BAD.split(), 0.0)

_READ = 500  # Characters of a request or an approach.


def read(event: Event, recorded_at: datetime) -> Result | Outcome | None:
    """None for a task's start, and for an imported event whose fields make no sense."""
    with suppress(ValidationError):
        if event.kind == "outcome":
            return _outcome(event, OutcomeDetails.model_validate(event.data, extra="ignore"))
        if event.kind == "action" or "outcome" in event.data:
            return _result(event, recorded_at)
    return None


def attributed(action: Result, outcomes: Iterable[Outcome]) -> Outcome | None:
    """The last in its window that says how it went."""
    own = (one for one in outcomes if one.scope == action.scope and one.at <= action.closes_at)
    return max(own, key=lambda one: (one.value is not None, one.at, one.seq), default=None)


def label(outcome: Event) -> str:
    return "_".join(words(outcome.text[:_READ]))


def approach(event: Event) -> str:
    return (event.text if event.kind == "action" else str(event.data.get("approach", "")))[:_READ]


def _outcome(event: Event, given: OutcomeDetails) -> Outcome:
    signs = (given.score, LABELS.get(label(event)), given.resolved)
    value = next((float(sign) for sign in signs if sign is not None), None)
    return Outcome(event.at, event.seq, event.scope, str(of_action(given.action_id)), value)


def _result(event: Event, recorded_at: datetime) -> Result:
    is_action, data = event.kind == "action", event.data
    days = ActionDetails.model_validate(data, extra="ignore").window_days if is_action else 0
    closes_at = event.at + timedelta(days=days)
    kind = digest(event.kind, data.get("kind") or event.metadata.get("kind"), data.get("priority"), data.get("agent"))
    has_kind = is_action or "kind" in data or "kind" in event.metadata
    return Result(
        seq=event.seq,
        scope=event.scope,
        action=of_action(event.id) if is_action else None,
        task=of_task(event.task),
        session=of_session(event.scope, event.session),
        kind=kind,
        likeness=kind if has_kind else digest(kind, _sameness(event.text)),
        approach=digest(_sameness(approach(event))) if approach(event) else None,
        skill=digest(data["skill"]) if "skill" in data else None,
        by_agent=event.role == "assistant",
        closes_at=closes_at,
        known_at=max(closes_at, recorded_at),
        settled=not is_action,
        value=None if is_action else float(data["outcome"] == "success"),
    )


def _sameness(text: str) -> str:
    """Refunding order 17 is the same work as refunding order 18."""
    return wording(re.sub(r"\d+", "0", text[:_READ]))
