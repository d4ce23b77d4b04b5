"""Gathers what research reads: given files and URLs, recorded documents, and the results of a search."""

import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from nightschool.language.secrets import redact
from nightschool.language.sentences import passages
from nightschool.learn.research import web
from nightschool.model.base import storable
from nightschool.model.errors import InvalidInput
from nightschool.model.results import Problem
from nightschool.model.scopes import visible
from nightschool.store import events
from nightschool.workspace import Workspace

Search = Callable[[str], Iterable[Mapping[str, Any]]]  # Each result has a `url`, and may have some `content`.

MAX_SOURCES = 8
_RESULTS, _DOCUMENTS, _DOCUMENTS_READ = 5, 3, 1000
_ON_TOPIC = 0.25  # A cosine.
_PASSAGE, _PASSAGES_READ, _PASSAGES_SENT = 800, 400, 6  # About 1,500 tokens of each source reach the model.


class Source(NamedTuple):
    name: str
    text: str
    event: str | None = None  # Its id, if it is a recorded document.


def gather(
    space: Workspace, scope: str, topic: str, given: Sequence[str | os.PathLike[str]], search: Search | None
) -> tuple[list[Source], list[Problem]]:
    """What the owner gave or, with nothing given, the documents on the topic and what a search finds."""
    if len(given) > MAX_SOURCES:
        raise InvalidInput(f"research reads at most {MAX_SOURCES} sources at a time")
    found, problems = [] if given else _documents(space, scope, topic), []
    results = islice(search(topic), _RESULTS) if search and not given else ()
    readers = [(str(one), partial(_read, str(one)), "") for one in given]
    for result in results:
        url = str(result["url"])
        readers.append((url, partial(web.fetch, url, trusted=False), str(result.get("content") or "")))
    for name, read, snippet in readers:
        name = redact(storable(name))
        try:
            text = read()
        except InvalidInput as error:
            problems.append(Problem(file=name, message=str(error)))
            text = snippet
        found.append(Source(name if "://" in name else Path(name).name, redact(storable(text))))
    return [one._replace(text=_on_topic(space, topic, one.text)) for one in found if one.text.strip()], problems


def searxng(url: str, topic: str) -> list[Mapping[str, Any]]:
    address = f"{url.rstrip('/').removesuffix('/search')}/search"
    try:
        results = json.loads(web.fetch(address, trusted=True, q=topic, format="json"))["results"]
        return [result for result in results if result.get("url")]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        cause = error if isinstance(error, InvalidInput) else "its answer is not SearXNG's JSON"
        raise InvalidInput(f"the search service failed: {cause}. It must have json among its formats.") from None


def _read(name: str) -> str:
    if "://" in name:
        return web.fetch(name, trusted=True)
    path = Path(name).expanduser()
    try:
        if not path.is_file() or path.stat().st_size > web.MAX_BYTES:
            raise InvalidInput(f"it is not a file of at most {web.MAX_BYTES:,} bytes")
        text = path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise InvalidInput(getattr(error, "strerror", "it is not UTF-8 text")) from None
    return web.visible_text(text) if path.suffix.lower() in (".html", ".htm") else text


def _documents(space: Workspace, scope: str, topic: str) -> list[Source]:
    """The nearest to the topic, each in its latest version."""
    with space.transaction() as tx:
        found = [d for one in visible(scope) for d in events.latest(tx, _DOCUMENTS_READ, scope=one, kind="document")]
    current = {(d.scope, d.key or d.id): d for d in sorted(found, key=lambda d: (d.at, d.seq))}
    documents = [document for document in current.values() if not document.private]
    vectors = space.reader.encode([topic, *(f"{d.data.get('title')}\n{d.text[:_PASSAGE]}" for d in documents)])
    nearness = vectors[1:] @ vectors[0]
    nearest = (documents[at] for at in np.argsort(-nearness)[:_DOCUMENTS] if nearness[at] >= _ON_TOPIC)
    return [Source(str(d.data.get("url") or d.data.get("title")), d.text, d.id) for d in nearest]


def _on_topic(space: Workspace, topic: str, text: str) -> str:
    """The passages nearest to the topic, in their own order."""
    parts = passages(text, _PASSAGE)[:_PASSAGES_READ]
    vectors = space.reader.encode([topic, *parts])
    return "\n".join(parts[at] for at in sorted(np.argsort(vectors[1:] @ -vectors[0])[:_PASSAGES_SENT]))
