"""A query, read once for every index that will see it."""

from contextlib import suppress
from dataclasses import dataclass, replace

from nightschool.language.embedder import Vectors
from nightschool.language.sanitise import without_echo
from nightschool.language.secrets import redact, was_redacted
from nightschool.language.words import term_ids
from nightschool.model.base import storable
from nightschool.model.errors import InvalidInput, ModelUnavailable
from nightschool.model.scopes import EVERY_SCOPE
from nightschool.recall.history import known_speakers
from nightschool.recall.intent import in_first_person
from nightschool.recall.naming import other_wordings
from nightschool.store import settings
from nightschool.store.transaction import Transaction
from nightschool.workspace import Workspace

WORDS_WEIGHT = 0.3  # Holding every word of the query counts as much as this much cosine.

# A request may carry a whole pasted file. What is asked stands at its start or its end.
_READ_FROM_EACH_END = 2000
_MAX_TERMS = 128


@dataclass(frozen=True)
class Query:
    text: str
    terms: list[int]
    vector: Vectors | None  # None when no model is at hand, and words alone must do.
    others: tuple["Query", ...] = ()  # The same with other names for what it mentions. A text counts by its best match.

    @classmethod
    def of(cls, text: str, vector: Vectors | None) -> "Query":
        terms = list(dict.fromkeys(term_ids(text)))
        if len(terms) > _MAX_TERMS:
            terms = terms[: _MAX_TERMS // 2] + terms[-_MAX_TERMS // 2 :]
        return cls(text, terms, vector)


def read_query(
    space: Workspace, text: str, scopes: tuple[str, ...], *, private: bool = False, sees_private: bool = False
) -> Query:
    """`private` is said of the text, and `sees_private` of its reader, for whom private aliases then count."""
    if not isinstance(text, str):
        raise InvalidInput(f"a query is a string, not {type(text).__name__}")
    safe = redact(without_echo(storable(text)))
    if len(safe) > 2 * _READ_FROM_EACH_END:
        safe = f"{safe[:_READ_FROM_EACH_END]}\n{safe[-_READ_FROM_EACH_END:]}"
    remote = space.encoder.remote
    with space.transaction() as tx:
        stays_here = remote and (private or was_redacted(safe) or _confidential(tx, scopes))
        wordings = [safe, *other_wordings(space, tx, safe, scopes, sees_private and (stays_here or not remote))]
        speakers = known_speakers(space, tx, scopes)
    vectors: list[Vectors | None] = [None] * len(wordings)
    if safe.strip() and not stays_here:
        with suppress(ModelUnavailable):
            vectors = list(space.encoder.encode([in_first_person(said, speakers) for said in wordings], download=False))
    query, *others = map(Query.of, wordings, vectors)
    return replace(query, others=tuple(others))


def _confidential(tx: Transaction, scopes: tuple[str, ...]) -> bool:
    if EVERY_SCOPE in scopes:
        return any(mode != "normal" for _, _, mode in settings.stored(tx, name="privacy"))
    return any(settings.read(tx, scope).privacy != "normal" for scope in scopes)
