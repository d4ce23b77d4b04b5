"""What the language model has been asked for today. Days are in UTC, so changing the time zone buys no more calls."""

from datetime import datetime, timedelta

from nightschool.model.results import Budget
from nightschool.store import settings
from nightschool.store.tables import model_usage
from nightschool.store.transaction import Transaction


def today(tx: Transaction) -> Budget:
    chosen, day = settings.read(tx), _day(tx.now)
    row = tx.first(model_usage, day=day)
    return Budget(
        calls=row.calls if row else 0,
        max_calls=_lower(chosen.max_daily_calls, chosen.daily_calls),
        tokens=row.tokens if row else 0,
        max_tokens=_lower(chosen.max_daily_tokens, chosen.daily_tokens),
        resets_at=day + timedelta(days=1),
    )


def spend(tx: Transaction, when: datetime, *, calls: int = 0, tokens: int) -> None:
    """Negative `tokens` give back what a call reserved and did not use."""
    row = tx.first(model_usage, day=_day(when))
    calls, tokens = (calls + row.calls, tokens + row.tokens) if row else (calls, tokens)
    tx.put(model_usage, {"calls": calls, "tokens": max(tokens, 0)}, day=_day(when))


def _day(when: datetime) -> datetime:
    return when.replace(hour=0, minute=0, second=0, microsecond=0)


def _lower(ceiling: int, chosen: int | None) -> int:
    return ceiling if chosen is None else min(ceiling, chosen)
