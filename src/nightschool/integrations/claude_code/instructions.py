"""Reads the CLAUDE.md and rule files that a session loads, so that context does not repeat them."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path

from rapidfuzz import fuzz, process, utils

from nightschool.language.comparing.conflicts import Relation, relate
from nightschool.language.documents.notes_file import read_notes
from nightschool.language.sentences import sentences

_NAMES = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md")
_IMPORT = re.compile(r"(?<!\S)@(\S+\.md)\b")
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
_FOR_SOME_PATHS = re.compile(r"---\n(?:(?!---).*\n)*?paths:")  # Such a rule is loaded only once one of them is read.
_IMPORT_DEPTH = 4
_MAX_RULE_FILES = 100
_MAX_LENGTH = 200_000  # Characters read of one file.
_NEAREST = 3


def statements(folder: Path, home: Path) -> list[str]:
    """Those of the user's files, of the files in this folder and above it, and of what they import."""
    folders = (folder, *folder.parents)
    files = [home / _NAMES[0], *(parent / name for parent in folders for name in _NAMES)]
    for config in (home, *(parent / ".claude" for parent in folders)):
        files += islice(config.glob("rules/**/*.md"), _MAX_RULE_FILES)
    return [statement for text in _texts(files, set(), _IMPORT_DEPTH) for statement in _statements(text)]


def says(known: list[str], text: str) -> bool:
    nearest = process.extract(text, known, scorer=fuzz.token_set_ratio, processor=utils.default_process, limit=_NEAREST)
    return any(relate(text, statement, 0.0) is Relation.SAME for statement, _, _ in nearest)


def _texts(files: Iterable[Path], seen: set[str], depth: int) -> Iterator[str]:
    for file in files:
        with suppress(OSError, RuntimeError, ValueError):  # A file that cannot be read says nothing.
            if (name := os.path.realpath(file)) not in seen and file.is_file():
                seen.add(name)
                with file.open(encoding="utf-8", errors="replace") as opened:
                    text = opened.read(_MAX_LENGTH)
                if _FOR_SOME_PATHS.match(text):
                    continue
                yield text
                imported = _IMPORT.findall(_CODE.sub("", text)) if depth else []
                yield from _texts((file.parent / Path(path).expanduser() for path in imported), seen, depth - 1)


@lru_cache(maxsize=256)
def _statements(text: str) -> list[str]:
    return [said for item in read_notes(text) for said in {item.text, item.bare, *sentences(item.bare)}]
