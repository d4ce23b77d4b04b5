"""Notes the key sentences of research reports and knowledge documents, as reports of what each one says."""

import re
from collections.abc import Iterator, Sequence
from textwrap import shorten

from nightschool.language.documents.key_sentences import gives_instruction, is_directive, key_sentences
from nightschool.learn.learner import Known, Learner
from nightschool.model.events import Event
from nightschool.model.memories import Basis, Proposal

_PER_DOCUMENT = 3
_TITLE_LENGTH = 80
_CONFIDENCE, _IMPORTANCE = 0.6, 3


def propose(documents: Sequence[Event], known: Known) -> Iterator[Proposal]:
    for document in documents:
        title = shorten(str(document.data.get("title", ""))[: 10 * _TITLE_LENGTH], _TITLE_LENGTH, placeholder="…")
        name = f'The {"report" if document.stream == "research" else "document"} "{title or "untitled"}"'
        for sentence in key_sentences(document.text, title, _PER_DOCUMENT):
            waits = gives_instruction(sentence.text) or is_directive(title)
            written = re.search(r"\s+".join(map(re.escape, sentence.source.split())), document.text)
            yield Proposal(
                text=f"{name} says: {sentence.text}",
                kind="observation",
                scope=document.scope,
                source="background_learning",
                confidence=_CONFIDENCE,
                importance=_IMPORTANCE,
                basis=Basis.GUARDED if waits else Basis.NOTED,
                reason="A document seems to give this instruction." if waits else "It is a key sentence of a document.",
                evidence={document.id: written[0] if written else sentence.source},
            )


LEARNER = Learner("findings", ("research", "knowledge"), propose, batch=8)  # A document may be 2 MB.
