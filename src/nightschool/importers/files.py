"""Finds the files to import, opens zips, and hands each file to the format that recognises it."""

import lzma
import os
import stat
import time
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path, PurePath
from typing import Protocol

from nightschool.importers import chatgpt, claude_ai, claude_code, codex, documents, mem0, openai
from nightschool.importers.source import LINE_SUFFIXES, Found, Json, Source
from nightschool.model.errors import InvalidInput
from nightschool.model.results import Problem

__all__ = ["Found", "find_files", "read_file"]


class Format(Protocol):
    """A module that reads one kind of JSON record."""

    def recognises(self, record: Json) -> bool: ...
    def read(self, source: Source) -> Iterator[Found | Problem]: ...


FORMATS: tuple[Format, ...] = (chatgpt, claude_ai, claude_code, codex, mem0, openai)
SUFFIXES = (".json", *LINE_SUFFIXES, *documents.SUFFIXES)
SKIPPED = {"node_modules", "__pycache__", "__MACOSX", "venv", "site-packages", "subagents", "tool-results"}
MAX_UNRECOGNISED = 1000  # Records at the start of a file, after which it is taken to be something else.
MAX_EXPANSION = 200  # Chat histories shrink 5 to 20 times in a zip, and a zip bomb about 1,000 times.
FREE_EXPANSION = 64 << 20  # Bytes that any zip may unpack to.

UNKNOWN = "not in a known format (ChatGPT, Claude.ai, Claude Code, Codex, mem0, chat messages, Markdown or text)"
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError, UnicodeDecodeError)


def find_files(paths: Iterable[Path]) -> list[Path]:
    """Each named file as it is, and the importable files under each folder, in a stable order."""
    # Unlike `Path.is_dir`, this never raises: reading reports what is wrong with the path.
    found = (file for path in paths for file in (_walk(path) if os.path.isdir(path) else [path]))  # noqa: PTH112
    return list(dict.fromkeys(found))


def read_file(
    path: Path, *, named: bool = True, advance: Callable[[int], None] = lambda _: None
) -> Iterator[Found | Problem]:
    """The events in a file, and its problems. Bad input raises nothing.

    A file in no known format is a problem only if the user `named` it. `advance` gets byte counts that sum to its size.
    """
    size = done = 0

    def reached(position: int) -> None:
        nonlocal done
        if (step := min(position, size) - done) > 0:
            done += step
            advance(step)

    def read() -> Generator[Found | Problem, None, None]:
        nonlocal size
        status = path.stat()
        size = status.st_size
        if stat.S_ISDIR(status.st_mode):
            next(path.iterdir(), None)  # `find_files` lists a folder that it cannot open, and this says why.
        if not stat.S_ISREG(status.st_mode):
            raise InvalidInput("not a regular file")
        if path.suffix.lower() == ".zip":
            known = yield from _read_zip(path, reached)
        else:
            known = yield from _read(Source(str(path), status.st_mtime, lambda: path.open("rb"), reached))
        if named and not known:
            raise InvalidInput(UNKNOWN if size else "the file is empty")

    yield from _reported(str(path), read())
    reached(size)


def _walk(folder: Path) -> list[Path]:
    found: list[Path] = []
    closed: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=closed.append):
        folders[:] = filter(_is_visible, folders)
        found += (Path(parent, name) for name in names if _is_wanted(PurePath(name), (*SUFFIXES, ".zip")))
    return sorted(found + [Path(error.filename) for error in closed])


def _is_visible(name: str) -> bool:
    return not name.startswith(".") and name not in SKIPPED


def _is_wanted(path: PurePath, suffixes: tuple[str, ...]) -> bool:
    # A zip of `~/.claude` has a hidden folder at its top.
    parts = path.parts[1:] if path.parts[:1] in ((".claude",), (".codex",)) else path.parts
    return path.suffix.lower() in suffixes and all(map(_is_visible, parts))


def _reported(
    name: str, items: Generator[Found | Problem, None, bool | None]
) -> Generator[Found | Problem, None, bool]:
    """The items, and what stopped them as a problem of the whole file. Returns whether the file was of our concern."""
    try:
        return bool((yield from items))
    except InvalidInput as error:
        message = str(error)
    except OSError as error:
        message = error.strerror or "the file cannot be read"
    except _ZIP_ERRORS:
        message = "the zip is damaged, cut off or packed in an unknown way"
    yield Problem(file=name, message=message)
    return True


def _read_zip(path: Path, reached: Callable[[int], None]) -> Generator[Found | Problem, None, bool]:
    with zipfile.ZipFile(path) as archive:
        members = [member for member in archive.infolist() if _is_wanted(PurePath(member.filename), SUFFIXES)]
        # zipfile unpacks no more than a member declares, so the declared sizes can be trusted.
        if sum(member.file_size for member in members) > max(FREE_EXPANSION, MAX_EXPANSION * path.stat().st_size):
            raise InvalidInput(
                f"the zip unpacks to more than {MAX_EXPANSION} times its size: unpack it if you trust it"
            )
        if any(member.flag_bits & 1 for member in members):
            raise InvalidInput("the zip needs a password: unpack it first")

        def within(member: zipfile.ZipInfo, position: int) -> None:
            reached(member.header_offset + member.compress_size * position // max(member.file_size, 1))

        known = False
        for member in members:
            modified = time.mktime((*member.date_time, 0, 0, -1))
            source = Source(
                f"{path}/{member.filename}", modified, partial(archive.open, member), partial(within, member)
            )
            known |= yield from _reported(source.name, _read(source))
        return known


def _read(source: Source) -> Generator[Found | Problem, None, bool]:
    """Returns whether the file is in a known format."""
    suffix = PurePath(source.name).suffix.lower()
    if suffix in documents.SUFFIXES:
        yield from documents.read(source)
        return True
    fault = None
    for value, line, _ in islice(source.rows(), MAX_UNRECOGNISED):
        if isinstance(value, dict) and (format := next((f for f in FORMATS if f.recognises(value)), None)):
            yield from format.read(source)
            return True
        if isinstance(value, InvalidInput):
            fault = fault or f"line {line}: {value}"
    if fault and suffix in SUFFIXES:
        raise InvalidInput(fault)
    return False
