"""Keeps the readable views in `.nightschool/` of each folder that the operator has set. Nothing private is in them."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import tzinfo
from hashlib import blake2b
from pathlib import Path

from nightschool.model.goals import part_of_agent
from nightschool.model.memories import Memory
from nightschool.recall import complaints
from nightschool.recall.feedback_logs import logs_in, write_logs
from nightschool.recall.mistakes import LISTED, escape, write_mistakes
from nightschool.store import events, feedback, memories, progress, settings
from nightschool.store.files import replace_file
from nightschool.store.transaction import Transaction
from nightschool.workspace import Workspace

_HEAD = (
    "# Memory\n\nNightschool rewrites this file. To change it, use `nightschool remember` or `nightschool memories`.\n"
)


def write_views(space: Workspace) -> int:
    """Returns how many files changed. One that cannot be written raises, after all the others have been."""
    with space.transaction() as tx:
        folders = {folder for _, _, folder in settings.stored(tx, name="folder")}
    changed, errors = 0, []
    for folder in sorted(folders):
        for write in (_memories, _logs, _mistakes):
            try:
                changed += write(space, folder)
            except OSError as error:
                errors.append(error)
    if errors:
        raise errors[0]
    return changed


# Each writes under the write lock, or a slow writer could put back what an erase has just taken out.


def _memories(space: Workspace, folder: str) -> int:
    with space.transaction(write=True) as tx:
        zone = settings.read(tx).zone
        kinds: defaultdict[str, list[Memory]] = defaultdict(list)
        for memory in memories.listed(tx, status=["active"], scope=list(_zones(tx, folder))):
            if not (memory.private or memory.category or part_of_agent(memory)):  # A category marks a mistake.
                kinds[memory.kind].append(memory)
        sections = (
            f"\n## {kind.capitalize()}\n\n"
            + "".join(f"- {m.at.astimezone(zone):%Y-%m-%d}: {escape(m.text)}\n" for m in found)
            for kind, found in sorted(kinds.items(), key=lambda item: (item[0] != "rule", item[0]))
        )
        return replace_file(_home(folder) / "MEMORY.md", _HEAD + "".join(sections))


def _logs(space: Workspace, folder: str) -> int:
    """Only the weeks with new feedback, unless something was erased, a setting changed or a log was touched."""
    home, name = _home(folder), _name(folder)
    with space.transaction(write=True) as tx:
        zones, last = _zones(tx, folder), _last_feedback(tx)
        inputs = (tx.counters.epoch, zones)
        intact = progress.watermark(tx, name, "logs") == _stamp(inputs, logs_in(home))
        written = progress.watermark(tx, name, "feedbacks") if intact else 0
        if intact and written == last:
            return 0
        changed = write_logs(tx, home, zones, written)
        progress.set_watermark(tx, name, "feedbacks", last)
        progress.set_watermark(tx, name, "logs", _stamp(inputs, logs_in(home)))
        return changed


def _mistakes(space: Workspace, folder: str) -> int:
    """Grouping may call the embedding model, so it happens before the lock is taken, and again after an erase."""
    path, name = _home(folder) / "MISTAKES.md", _name(folder)
    while True:
        with space.transaction() as tx:
            zones, epoch, now = _zones(tx, folder), tx.counters.epoch, tx.now
            failures = feedback.failures(tx, list(zones), now - complaints.UNSEEN, LISTED)
            inputs = (epoch, zones, _last_feedback(tx), now.date(), [(m.at, m.category, m.text) for m in failures])
            if not zones or progress.watermark(tx, name, "mistakes") == _stamp(inputs, [path]):
                return 0
            remarks = feedback.complaints(tx, list(zones), complaints.LATEST, private=False)
        groups = complaints.grouped(space, remarks, now)
        with space.transaction(write=True) as tx:
            if tx.counters.epoch == epoch:
                changed = write_mistakes(path, groups, failures, next(iter(zones.values())))
                progress.set_watermark(tx, name, "mistakes", _stamp(inputs, [path]))
                return changed


def _home(folder: str) -> Path:
    return Path(folder, ".nightschool")


def _zones(tx: Transaction, folder: str) -> dict[str, tzinfo]:
    """The scopes that are written to this folder, each with its time zone."""
    chosen = settings.stored(tx, name="folder")
    return {scope: settings.read(tx, scope).zone for scope, _, other in chosen if other == folder}


def _last_feedback(tx: Transaction) -> int:
    return max((event.seq for event in events.latest(tx, 1, stream="feedbacks")), default=0)


def _name(folder: str) -> str:
    """Its name among the watermarks, which let any process see that a view is current."""
    return f"files:{_stamp(folder, []):x}"


def _stamp(inputs: object, files: Iterable[Path]) -> int:
    """A number that changes with what a view is made from, and when anyone else touches its files."""
    states = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files if path.exists()]
    return int.from_bytes(blake2b(repr((inputs, states)).encode(), digest_size=7).digest())
