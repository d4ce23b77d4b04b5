"""Records the same week's work: edited drafts, dismissed tasks, and a task that failed and then worked."""

from datetime import UTC, datetime, timedelta

from nightschool import Nightschool

MONDAY = datetime(2026, 9, 7, 9, tzinfo=UTC)
NEWS = {
    "Tom": "The slab wall opens this week.",
    "Priya": "Your shoes are back from being resoled.",
    "Jonas": "There is a place free in the league.",
    "Elif": "We missed you at the social.",
    "Sam": "The cave has been reset.",
}

with Nightschool() as ns:
    for day, (name, news) in enumerate(NEWS.items()):
        draft = f"Hi {name}, I hope this message finds you well. {news} Coach Mara"
        sent = f"Hi {name}, {news} Coach Mara"
        ns.record.edit(draft, sent, at=MONDAY + timedelta(days=day))

    for day, name in enumerate(("Tom", "Priya", "Jonas")):
        at = MONDAY + timedelta(days=day, hours=2)
        ns.record.task(f"Send {name} a birthday message", outcome="dismissed", kind="birthday message", at=at)

    report = "Export the attendance report"
    at = MONDAY + timedelta(days=3)
    ns.record.task(report, outcome="failure", approach="one query for the year", error="deadline exceeded", at=at)
    ns.record.task(report, outcome="success", approach="one query for each month", at=at + timedelta(minutes=9))
