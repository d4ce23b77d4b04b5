"""Markdown and plain text: one document a file, known by its path so that a new version replaces the old."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from nightschool.importers.rows import NOT_UTF8
from nightschool.importers.source import Found, Source
from nightschool.model.errors import InvalidInput
from nightschool.model.events import Draft

SUFFIXES = (".md", ".markdown", ".mdx", ".txt", ".text", ".rst")
MAX_DOCUMENT = 2_000_000  # Characters: the most that the recorder takes.

# A heading that opens the text, after any front matter. A later `#` may be a comment in code.
_TITLE = re.compile(r"(?>---\n.*?\n---\n)?\s*# +([^\n]{1,200})", re.DOTALL)


def read(source: Source) -> Iterator[Found]:
    with source.text() as stream:
        text = stream.read(MAX_DOCUMENT + 1)
    if re.search("[\0\udc80-\udcff]", text):
        raise InvalidInput(f"binary, or {NOT_UTF8}")
    if len(text) > MAX_DOCUMENT:
        raise InvalidInput(f"the document is longer than {MAX_DOCUMENT:,} characters: split it")
    if text.strip():
        path, heading = Path(source.name), _TITLE.match(text)
        data = {"title": heading[1].strip() if heading else path.stem, "kind": "knowledge"}
        at = datetime.fromtimestamp(source.modified, UTC)
        yield Found(Draft.of(kind="document", text=text, key=str(path.resolve()), at=at, data=data), source.name, None)
