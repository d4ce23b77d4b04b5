"""Writes the weekly logs, `feedback/feedback-YYYY-Www.json`: a view of the feedback that is not private."""

import json
from collections.abc import Mapping
from datetime import datetime, timedelta, tzinfo
from pathlib import Path
from typing import Any

from nightschool.store import feedback
from nightschool.store.files import replace_file
from nightschool.store.transaction import Transaction

_MARGIN = timedelta(days=8)  # From any moment in a week to beyond both of its ends.


def logs_in(home: Path) -> list[Path]:
    return sorted(home.glob("feedback/feedback-[0-9][0-9][0-9][0-9]-W[0-9][0-9].json"))


def write_logs(tx: Transaction, home: Path, zones: Mapping[str, tzinfo], after: int) -> int:
    """The weeks with feedback recorded past `after`. With 0 that is all of them, and any other log is removed."""

    def log(scope: str, at: datetime) -> Path:
        return home / "feedback" / f"feedback-{at.astimezone(zones[scope]):%G-W%V}.json"

    new = feedback.times_after(tx, list(zones), after)
    weeks: dict[Path, list[dict[str, Any]]] = {log(scope, at): [] for scope, at in new}
    times = [at for _, at in new]
    for remark in feedback.between(tx, list(zones), min(times) - _MARGIN, max(times) + _MARGIN) if new else ():
        entry = {"at": remark.at.astimezone(zones[remark.scope]).isoformat(), "reason": remark.reason or None}
        weeks.get(log(remark.scope, remark.at), []).append(remark._asdict() | entry)

    emptied = [] if after else [path for path in logs_in(home) if path not in weeks]
    for path in emptied:
        path.unlink()
    return len(emptied) + sum(replace_file(path, _lines(entries)) for path, entries in weeks.items())


def _lines(entries: list[dict[str, Any]]) -> str:
    """A JSON list with one entry to a line, for grep and for diffs."""
    return "[\n" + ",\n".join(f"  {json.dumps(entry, ensure_ascii=False)}" for entry in entries) + "\n]\n"
