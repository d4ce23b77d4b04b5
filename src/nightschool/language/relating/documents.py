"""Finds the sentences of a document that assert triples."""

import re
from collections.abc import Callable, Iterator

from nightschool.language.documents.markdown import blocks, plain
from nightschool.language.relating.triples import read_triples
from nightschool.language.sentences import sentences
from nightschool.language.stating.cues import cues
from nightschool.language.stating.pasted import mask_quotations

_READ_LENGTH = 100_000  # Characters. Search still finds the rest.
# What stands under one of these is not how things are.
_NOT_NOW = re.compile(
    r"\b(?:propos\w+|plan(?:s|ned)?|future|roadmap|options?|alternatives?|ideas?|examples?|scenarios?|hypothe\w+"
    r"|if|myths?|misconceptions?|wrong|false|rejected|history|before|previous\w*|old|deprecated|to-?do|questions)\b",
    re.I,
)


def asserting_sentences(
    text: str, reads: Callable[[str], object] = lambda sentence: read_triples(sentence, None)
) -> Iterator[tuple[str, str]]:
    """Each as plain text, and as it was written but for its line breaks."""
    for block in blocks(text[:_READ_LENGTH]):
        if block.form in ("code", "row") or any(map(_NOT_NOW.search, (*block.headings, *block.leads))):
            continue
        paragraph = block.text.replace("\n", " ")
        unquoted = mask_quotations(paragraph.replace("`", " "))
        for source in sentences(paragraph):
            if "unreal" in cues(source):
                break
            if reads(plain(source)) and source.replace("`", " ") in unquoted:
                yield plain(source), source
