"""Words a request again with the other names of what it mentions: "k8s" as "Kubernetes"."""

import re
import threading

from nightschool.graph import reading
from nightschool.language.words import terms, words
from nightschool.model.graph import SAME_AS_ID, is_plain, key
from nightschool.model.scopes import EVERY_SCOPE
from nightschool.store import schemas, triples
from nightschool.store.transaction import Transaction
from nightschool.workspace import Workspace

_MOST_WORDINGS = 2  # Besides the request's own. Each costs one more search.


class Names:
    """What a reader must know of some scopes' graph in order to leave it alone, as nearly every request can."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.revision = -1
        self.graphs: dict[str, int] = {}
        self.aliased: frozenset[str] = frozenset()  # The longest word of each plain name that has another.

    def __len__(self) -> int:
        return len(self.aliased)


def open_names(space: Workspace, tx: Transaction, scopes: tuple[str, ...]) -> Names:
    names = space.cache.get((Names, space.name, scopes), Names)
    with names.lock:
        if names.revision != tx.counters.revision:
            graphs = schemas.graphs(tx, **({} if EVERY_SCOPE in scopes else {"scope": list(scopes)}))
            if graphs != names.graphs:
                links = triples.fetch(tx, scope=None if EVERY_SCOPE in scopes else scopes, p=[SAME_AS_ID])
                ends = (name for link in links for name in (link.subject, link.object) if is_plain(name))
                names.aliased = frozenset(max(words(name), key=len, default="") for name in ends)
            names.graphs, names.revision = graphs, tx.counters.revision
    return names


def other_wordings(space: Workspace, tx: Transaction, text: str, scopes: tuple[str, ...], private: bool) -> list[str]:
    aliased = open_names(space, tx, scopes).aliased
    if not aliased or aliased.isdisjoint(words(text)):
        return []
    wordings = [text] * _MOST_WORDINGS
    for name in filter(terms, reading.mentions(tx, scopes, text, private=private)):
        written = re.compile(
            r"(?<![a-z0-9])" + r"[\W_]+".join(map(re.escape, key(name).split())) + "(?![a-z0-9])", re.I
        )
        others = list(filter(is_plain, reading.aliases(tx, scopes, name, private=private)))
        for at in range(_MOST_WORDINGS if others else 0):
            wordings[at] = written.sub(others[at % len(others)].replace("\\", r"\\"), wordings[at])
    return [wording for wording in dict.fromkeys(wordings) if wording != text]
