"""Notes the key sentences of research reports and knowledge documents, as reports of what each one says."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from textwrap import shorten

from nightschool.graph.told import UNASSERTED
from nightschool.language.documents.key_sentences import gives_instruction, is_directive, key_sentences
from nightschool.language.relating.documents import asserting_sentences
from nightschool.language.relating.triples import read_triples
from nightschool.learn.learner import Known, Learner
from nightschool.model.events import Event
from nightschool.model.memories import Basis, Proposal

_PER_DOCUMENT = 3
_RELATIONS = 50  # Sentences that the graph can read, besides. Under `review` each is a card.
_TITLE_LENGTH = 80
_CONFIDENCE, _IMPORTANCE = 0.6, 3


def propose(documents: Sequence[Event], known: Known) -> Iterator[Proposal]:
    for document in documents:
        title = shorten(str(document.data.get("title", ""))[: 10 * _TITLE_LENGTH], _TITLE_LENGTH, placeholder="…")
        name = f'The {"report" if document.stream == "research" else "document"} "{title or "untitled"}"'
        relations = dict(islice(asserting_sentences(document.text), _RELATIONS))
        key = {sentence.text: sentence.source for sentence in key_sentences(document.text, title, _PER_DOCUMENT)}
        for text, source in (key | relations).items():
            waits = (is_directive if text in relations else gives_instruction)(text) or is_directive(title)
            found = "It is a key sentence of a document." if text in key else "A document states this relation."
            written = re.search(r"\s+".join(map(re.escape, source.split())), document.text)
            yield Proposal(
                text=f"{name} says: {text}",
                kind="observation",
                scope=document.scope,
                source="background_learning",
                confidence=_CONFIDENCE,
                importance=_IMPORTANCE,
                basis=Basis.GUARDED if waits else Basis.NOTED,
                reason="A document seems to give this instruction." if waits else found,
                details={} if text in relations or not read_triples(text, None) else {UNASSERTED: True},
                evidence={document.id: written[0] if written else source},
            )


LEARNER = Learner("findings", ("research", "knowledge"), propose, batch=8)  # A document may be 2 MB.
