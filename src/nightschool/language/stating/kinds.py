"""Names the kind of a statement that the owner gave whole, so there is no doubt that it is lasting."""

from contextlib import suppress

from nightschool.language.comparing.claims import read_claim
from nightschool.language.embedder import Encoder
from nightschool.language.stating.statements import find_statements
from nightschool.model.errors import ModelUnavailable
from nightschool.model.memories import Kind


def kind_of(text: str, reader: Encoder) -> Kind:
    with suppress(ModelUnavailable):
        for statement in find_statements([text], reader)[0]:
            if statement.kind != "correction":
                return statement.kind
    return "rule" if "instruction" in read_claim(text).cues else "fact"
