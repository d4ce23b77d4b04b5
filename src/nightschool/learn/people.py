"""Sends a fact about a named person to that person's scope."""

import re
from typing import Any

from nightschool.language.claims import TEAM, USER
from nightschool.language.words import fold
from nightschool.learn.learner import Known
from nightschool.model.scopes import GLOBAL


def place(text: str, subject: str, known: Known) -> dict[str, Any]:
    """The fields of a proposal that say where it goes: none, one scope, or several for the owner to choose from."""
    if known.scope != GLOBAL or subject in (USER, TEAM):  # What is said in one scope never moves to another.
        return {}
    # The subject of "Alex Kim's knee hurts" is the knee, and the person ends at the apostrophe.
    said = [word for word in re.split(r"['’]s\b", fold(text))[0].split() if word in subject.split()]
    names = {scope: fold(name).split() for scope, name in known.names.items()}
    scopes = [scope for scope, name in names.items() if name == said]
    scopes = scopes or [scope for scope, name in names.items() if said and said in (name[: len(said)], name[-1:])]
    if len(scopes) > 1:
        return {"scopes": scopes, "reason": "Several people have this name. Who is it about?"}
    return {"scope": scopes[0]} if scopes else {}
