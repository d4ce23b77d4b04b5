"""Imports files in small transactions, so that stopping loses nothing and starting again doubles nothing."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby, islice
from pathlib import Path

from nightschool.graph import writing
from nightschool.importers import archive, graph_files, rdf
from nightschool.importers.claude_code import CALL_ID
from nightschool.importers.files import find_files, read_file
from nightschool.importers.source import Found, Source
from nightschool.model.base import Progress
from nightschool.model.errors import InvalidInput
from nightschool.model.events import Event
from nightschool.model.graph import Origin
from nightschool.model.results import Imported, Problem
from nightschool.model.scopes import GLOBAL
from nightschool.model.settings import OwnerSettings
from nightschool.record import marks
from nightschool.record.cleaning import clean
from nightschool.record.log import Batch, sift
from nightschool.review import gate
from nightschool.review.ledger import Ledger, open_ledger
from nightschool.store import agent, events, memories, settings, supplies, tombstones, trials
from nightschool.store.transaction import Transaction
from nightschool.workspace import Workspace

_BATCH_EVENTS, _BATCH_LENGTH = 1000, 8_000_000
_MAX_PROBLEMS = 100  # For each file. The rest are counted.


def import_paths(
    space: Workspace, paths: Sequence[Path], scope: str | None, dry_run: bool, progress: Progress
) -> Imported:
    files = find_files(paths)
    run = _Import(space, scope, dry_run)
    total, done = sum(_size(file) for file in files), 0

    def advance(step: int) -> None:
        nonlocal done
        progress(done := done + step, total)

    for file in files:
        if scope and archive.is_archive(file):
            run.report(Problem(file=str(file), message="an export keeps its own scopes: import it without one"))
        elif archive.is_archive(file):
            run.restore(file, lambda position: progress(done + position, total))
            advance(_size(file))
        elif file.suffix.lower() in rdf.SUFFIXES:
            run.include(graph_files.import_triples(space, file, scope, dry_run=dry_run))
            advance(_size(file))
        else:
            for item in read_file(file, named=file in paths, advance=advance):
                run.take(item)
    run.flush()
    for folder in (path for path in paths if not any(file.is_relative_to(path) for file in files)):
        run.report(Problem(file=str(folder), message="the folder holds nothing to import"))
    return run.result(len(files))


def _size(file: Path) -> int:
    try:
        return file.stat().st_size
    except OSError:
        return 0


def _is_copy(offered: Event, stored: Event) -> bool:
    """A hook sees a tool call in other words than the transcript has."""
    return stored.content == offered.content or stored.id.startswith(CALL_ID)


def _as_first_recorded(tx: Transaction, batch: Batch, lines: Mapping[int, archive.EventLine]) -> None:
    """An export knows what recognises its events, which may be here already under other ids."""
    lines = {place: line for place, line in lines.items() if place in batch.new}
    known = events.by_given_id(tx, [line.given_id for line in lines.values() if line.given_id])
    for place, line in lines.items():
        entry = batch.new[place] = batch.new[place]._replace(
            given_id=line.given_id, digest=line.digest, came_read=line.read
        )
        if line.given_id and (holder := known.setdefault(line.given_id, entry)) is not entry:
            if holder.digest == entry.digest:
                del batch.new[place]
            else:
                batch.new[place] = entry._replace(given_id=None)


def _restore_setting(tx: Transaction, line: archive.SettingLine, in_use: set[str]) -> None:
    """A file must not change the policy or the retention of what was here before it, or name who was erased."""
    untouched = line.scope not in in_use if line.scope != GLOBAL else not in_use
    erased = line.setting == "name" and tombstones.buried(tx, [marks.of_name(line.scope, line.value)])
    if untouched and not erased and not settings.stored(tx, scope=line.scope, name=line.setting):
        settings.write(tx, line.scope, {line.setting: line.value})


def _restore_triples(ledger: Ledger, line: archive.GraphLine) -> None:
    """Unless their memory is not in force here as it was there, or their event was erased."""
    tx, origin = ledger.tx, line.origin
    if origin.memory:
        stands = origin.id in (Origin.of_memory(m).id for m in memories.find(tx, id=origin.memory, status="active"))
    else:
        stands = bool(origin.event) and not tombstones.buried(tx, [marks.of_id(str(origin.event))])
    if stands and (privacy := ledger.privacy(origin.scope)) != "disabled":
        writing.add_claims(tx, origin.but(private=origin.private or privacy == "strict"), line.triples)


class _Import:
    def __init__(self, space: Workspace, scope: str | None, dry_run: bool) -> None:
        self._space, self._scope, self._dry_run = space, scope, dry_run
        self._pending: list[tuple[Found, archive.EventLine | None]] = []
        self._length = self._added = self._skipped = 0
        self._places: set[tuple[str, str | None]] = set()
        self._problems: list[Problem] = []
        self._damaged: Counter[str] = Counter()

    def take(self, item: Found | Problem, line: archive.EventLine | None = None) -> None:
        if isinstance(item, Problem):
            return self.report(item)
        try:
            draft = clean(item.draft.but(scope=self._scope) if self._scope and not line else item.draft)
        except InvalidInput as error:
            return self.report(Problem(file=item.file, line=item.line, message=str(error)))
        self._pending.append((item._replace(draft=draft), line))
        self._length += len(draft.text) + (len(str(draft.data)) if draft.data else 0)
        if len(self._pending) >= _BATCH_EVENTS or self._length >= _BATCH_LENGTH:
            self.flush()
        return None

    def flush(self) -> None:
        pending, self._pending, self._length = self._pending, [], 0
        if not pending:
            return
        with self._space.transaction(write=not self._dry_run) as tx:
            batch = sift(tx, [found.draft for found, _ in pending], history=not pending[0][1], imported=True)
            _as_first_recorded(tx, batch, {place: line for place, (_, line) in enumerate(pending) if line})
            if not self._dry_run:
                batch.commit(tx)
        # A resumed transcript copies its earlier lines into a new session, with their ids.
        clashes = [pending[at][0] for at, stored in batch.clashes.items() if not _is_copy(batch.offered[at], stored)]
        for found in clashes:
            self.report(Problem(file=found.file, line=found.line, message="a different event already has this id"))
        self._added += len(batch.new)
        self._skipped += len(pending) - len(batch.new) - len(clashes)
        self._places.update((entry.event.scope, entry.event.session) for entry in batch.new.values())

    def restore(self, file: Path, reached: Callable[[int], None]) -> None:
        self.flush()
        with self._space.transaction() as tx:
            in_use = {*events.scopes(tx), *memories.scopes(tx)}
        adopted: set[str] = set()
        try:
            lines = archive.read_archive(Source(str(file), 0, lambda: file.open("rb"), reached))
            # A setting governs the lines after it, so it keeps its place.
            for _, run in groupby(lines, key=lambda item: isinstance(item[1], archive.SettingLine)):
                while some := list(islice(run, _BATCH_EVENTS)):
                    self._restore(str(file), some, in_use, adopted)
        except InvalidInput as error:
            self.report(Problem(file=str(file), message=str(error)))

    def _restore(
        self, file: str, lines: list[tuple[int, archive.Line | InvalidInput]], in_use: set[str], adopted: set[str]
    ) -> None:
        """The events in one transaction, and then the rest in another."""
        for number, line in lines:
            if isinstance(line, InvalidInput):
                self.report(Problem(file=file, line=number, message=str(line)))
            elif isinstance(line, archive.EventLine):
                self.take(Found(line.event, file, number), line)
        self.flush()
        if self._dry_run or all(isinstance(line, InvalidInput | archive.EventLine) for _, line in lines):
            return
        with open_ledger(self._space) as ledger:
            for _, line in lines:
                if isinstance(line, archive.MemoryLine):
                    adopted.add(line.memory.id)
                    others = adopted if line.memory.scope in in_use else None
                    gate.adopt(ledger, line.memory, line.quotes, line.cards, others)
                elif isinstance(line, archive.AgentLine):
                    agent.restore(ledger.tx, line.agent)
                elif isinstance(line, archive.GraphLine):
                    _restore_triples(ledger, line)
                elif isinstance(line, archive.TrialLine):
                    trials.restore(ledger.tx, line.trial)
                elif isinstance(line, archive.SuppliesLine):
                    supplies.restore(ledger.tx, line.supplies)
                elif isinstance(line, archive.ErasedLine):
                    tombstones.add(ledger.tx, line.salts, line.erased)
                elif isinstance(line, archive.SettingLine) and line.setting in OwnerSettings.model_fields:
                    _restore_setting(ledger.tx, line, in_use)

    def include(self, done: Imported) -> None:
        self._added += done.added
        self._skipped += done.skipped
        self._places.update((scope, None) for scope in done.scopes)
        self._problems += done.problems

    def report(self, problem: Problem) -> None:
        self._damaged[problem.file] += 1
        if self._damaged[problem.file] <= _MAX_PROBLEMS or problem.line is None:
            self._problems.append(problem)

    def result(self, files: int) -> Imported:
        more = [
            Problem(file=file, message=f"{count - _MAX_PROBLEMS} more records are damaged")
            for file, count in self._damaged.items()
            if count > _MAX_PROBLEMS
        ]
        return Imported(
            files=files,
            sessions=sum(session is not None for _, session in self._places),
            added=self._added,
            skipped=self._skipped,
            scopes=sorted({scope for scope, _ in self._places}),
            problems=self._problems + more,
        )
