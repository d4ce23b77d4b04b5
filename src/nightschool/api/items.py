"""A key-value store for agents, with expiry and search by meaning.

An item is an event that no learner reads and no prompt quotes, so it is redacted, erased and exported like any other.
"""

import hashlib
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from datetime import datetime
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from nightschool.language.secrets import redact_value
from nightschool.language.sentences import passages
from nightschool.model.base import map_strings, storable
from nightschool.model.errors import InvalidInput, ModelUnavailable
from nightschool.model.events import Draft
from nightschool.model.scopes import GLOBAL, check_scope
from nightschool.recall.arrays import Meanings, pack_vectors
from nightschool.recall.query import read_query
from nightschool.record.cleaning import clean
from nightschool.record.log import sift
from nightschool.store import events, items
from nightschool.store.items import Stored
from nightschool.store.transaction import Transaction
from nightschool.workspace import Workspace

Namespace = tuple[str, ...]
Value = dict[str, Any]

_DIGITS = 20  # Of a 64-bit hash. Digits sort alike in every collation, and are never taken for a secret.
_MAX_DEPTH = 32
_PASSAGE_LENGTH, _MAX_PASSAGES = 600, 8
_EMBEDDED_AT_ONCE = 256


class Item(NamedTuple):
    namespace: Namespace
    key: str
    value: Value
    created_at: datetime
    updated_at: datetime


class Write(NamedTuple):
    namespace: Namespace
    key: str
    value: Mapping[str, Any] | None  # None deletes.
    texts: Callable[[Value], Iterable[str]]  # What it is found by.
    ttl: float | None  # Minutes.


class Items:
    """With a `scope` it holds that scope's items and sees no others. Without, `scope_of` places each namespace."""

    def __init__(self, space: Workspace, scope: str | None, scope_of: Callable[[Namespace], str | None]) -> None:
        self._space = space
        self._scope = scope
        self._scope_of: Callable[[Namespace], str | None] = (lambda _: scope) if scope else scope_of

    def get(self, namespace: Namespace, key: str, *, refresh: bool) -> Item | None:
        with self._space.transaction() as tx:
            found = items.get(tx, self._id(namespace, key))
        if found is None or _expired(found.metadata, tx.now):
            return None
        self._refresh([found] * refresh)
        return _item(found)._replace(namespace=namespace, key=key)

    def write(self, writes: Sequence[Write]) -> None:
        """All of them or none."""
        drafts = {self._id(write.namespace, write.key): self._draft(write) for write in writes}
        with self._space.transaction(write=True) as tx:
            for id, draft in drafts.items():
                old = items.get(tx, id)
                if draft is None or (old and _expired(old.metadata, tx.now)):
                    items.remove(tx, id=id)
                    old = None
                for entry in sift(tx, [draft], history=False).new.values() if draft else ():
                    event = entry.event.but(id=id, metadata=_lease(entry.event.metadata, tx.now))
                    if old:
                        events.rewrite(tx, event.but(seq=old.seq, at=old.at))
                    else:
                        events.append(tx, [entry._replace(event=event)])
            written = [found for id in drafts if (found := items.get(tx, id))]
        self._embedded(written, download=False)

    def search(
        self, prefix: Namespace, query: str | None, wanted: Callable[[Value], bool], page: slice, *, refresh: bool
    ) -> list[tuple[Item, float | None]]:
        """The closest to the query first, with their cosines. With no query, or no model, the oldest first."""
        with self._space.transaction() as tx, closing(self._scan(tx, prefix, vectors=bool(query))) as live:
            found = list(islice((one for one in live if wanted(one.data["value"])), None if query else page.stop))
        scores = self._scores(found, query) if query and found else {}
        found = sorted(found, key=lambda one: -scores.get(one.seq, -2))[page]
        self._refresh(found * refresh)
        return [(_item(one), scores.get(one.seq)) for one in found]

    def namespaces(self) -> set[Namespace]:
        with self._space.transaction() as tx:
            return {tuple(one.data["namespace"]) for one in self._scan(tx, (), vectors=False)}

    def sweep(self) -> int:
        """Delete what has expired, which no read returns anyway."""
        with self._space.transaction(write=True) as tx:
            gone = [one.seq for one in items.scan(tx, self._scope, None, None) if _expired(one.metadata, tx.now)]
            items.remove(tx, seq=gone)
        return len(gone)

    def _id(self, namespace: Namespace, key: str) -> str:
        return _digits(self._scope_of(namespace) or GLOBAL, _key(namespace, key))

    def _draft(self, write: Write) -> Draft | None:
        if write.value is None:
            return None
        if len(write.namespace) > _MAX_DEPTH:
            raise InvalidInput(f"a namespace has at most {_MAX_DEPTH} labels")
        data = {"namespace": write.namespace, "name": write.key, "value": dict(write.value)}
        text = "\n".join(write.texts(redact_value(map_strings(write.value, storable))))
        place = {"scope": self._scope_of(write.namespace), "key": _key(write.namespace, write.key)}
        times = {"updated": self._space.now().timestamp(), "ttl": write.ttl}
        return clean(Draft.of(kind="item", text=text, data=data, metadata=times, **place))

    def _scan(self, tx: Transaction, prefix: Namespace, *, vectors: bool) -> Generator[Stored, None, None]:
        start = _digits(*prefix)
        keys = (start + "0" * _DIGITS, start + "9" * _DIGITS) if prefix else None
        for one in items.scan(tx, self._scope, keys, self._space.encoder.id if vectors else None):
            mine = one.scope == (self._scope_of(tuple(one.data["namespace"])) or GLOBAL)
            if mine and not _expired(one.metadata, tx.now):
                yield one

    def _refresh(self, found: Sequence[Stored]) -> None:
        if seqs := [one.seq for one in found if one.metadata["ttl"] is not None]:
            with self._space.transaction(write=True) as tx:
                for seq, metadata in items.metadata(tx, seqs).items():
                    items.set_metadata(tx, seq, _lease(metadata, tx.now))

    def _scores(self, found: Sequence[Stored], query: str) -> dict[int, float]:
        ready = [one for one in self._embedded(found, download=True) if one.vectors]
        private = all(one.private for one in found)
        vector = read_query(self._space, query, (self._scope or GLOBAL,), private=private).vector
        if vector is None or not ready:
            return {}
        meanings, rows = Meanings(), np.arange(len(ready))
        meanings.grow(len(ready))
        meanings.add(rows, [one.passages or 0 for one in ready], [one.vectors or b"" for one in ready])
        return dict(zip((one.seq for one in ready), meanings.similarity(rows, vector).tolist(), strict=True))

    def _embedded(self, found: Sequence[Stored], *, download: bool) -> list[Stored]:
        """With vectors, as far as there is a model. An import, an erase or another model leaves some without."""
        encoder, made = self._space.encoder, dict[int, Stored]()
        lacking = [
            one for one in found if not one.vectors and one.text.strip() and not (one.private and encoder.remote)
        ]
        with suppress(ModelUnavailable):
            for start in range(0, len(lacking), _EMBEDDED_AT_ONCE):
                batch = lacking[start : start + _EMBEDDED_AT_ONCE]
                pieces = [passages(one.text[: _PASSAGE_LENGTH * _MAX_PASSAGES], _PASSAGE_LENGTH) for one in batch]
                vectors = iter(encoder.encode([text for texts in pieces for text in texts], download=download))
                with self._space.transaction(write=True) as tx:
                    for one, texts in zip(batch, pieces, strict=True):
                        packed = b"".join(map(pack_vectors, islice(vectors, len(texts))))
                        made[one.seq] = one._replace(passages=len(texts), vectors=packed)
                        items.set_vectors(tx, made[one.seq], encoder.id)
        return [made.get(one.seq, one) for one in found]


def named_scope(namespace: Namespace) -> str | None:
    """The first label that is a scope, such as `user:ana`."""
    for label in namespace:
        with suppress(InvalidInput):
            if ":" in label:
                return check_scope(label)
    return None


def _digits(*labels: str) -> str:
    hashes = (hashlib.blake2b(label.encode(errors="surrogatepass"), digest_size=8).digest() for label in labels)
    return "".join(f"{int.from_bytes(hashed):0{_DIGITS}}" for hashed in hashes)


def _key(namespace: Namespace, key: str) -> str:
    """A namespace's items share a prefix. No label holds a period, so a key is never taken for one."""
    return _digits(*namespace, f".{key}")


def _lease(metadata: Mapping[str, Any], now: datetime) -> dict[str, Any]:
    ttl = metadata["ttl"]
    return {**metadata, "expires": None if ttl is None else now.timestamp() + ttl * 60}


def _expired(metadata: Mapping[str, Any], now: datetime) -> bool:
    return metadata["expires"] is not None and metadata["expires"] <= now.timestamp()


def _item(one: Stored) -> Item:
    updated = datetime.fromtimestamp(one.metadata["updated"], one.at.tzinfo)
    return Item(tuple(one.data["namespace"]), one.data["name"], one.data["value"], one.at, max(updated, one.at))
