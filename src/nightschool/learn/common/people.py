"""Sends what the user says of a named person to that person's scope."""

import re
from typing import Any

from nightschool.language.comparing.claims import TEAM, USER
from nightschool.language.words import fold, words
from nightschool.learn.learner import Known
from nightschool.model.memories import Kind
from nightschool.model.scopes import GLOBAL


def place(text: str, kind: Kind, subject: str, known: Known) -> dict[str, Any]:
    """The fields of a proposal that say where it goes: none, one scope, or several for the owner to choose from."""
    if known.scope != GLOBAL or not known.names:  # What is said in one scope never moves to another.
        return {}
    names = known.name_words
    if kind not in ("rule", "commitment") and subject not in (USER, TEAM) and (scopes := _about(text, subject, names)):
        question = {"scopes": scopes, "reason": "Several people have this name. Who is it about?"}
        return question if len(scopes) > 1 else {"scope": scopes[0]}
    # "Always cc Dana" is for everyone, and "Never mention her illness to Dana" must reach nobody else's prompt.
    if not (scopes := _mentioned(text, names)):
        return {}
    if known.settings.policy == "auto" and len(scopes) == 1:
        return {"scope": scopes[0]}
    return {"scopes": [*scopes, GLOBAL], "reason": "This names someone. Is it for work with them alone, or for all?"}


def _about(text: str, subject: str, names: dict[str, list[str]]) -> list[str]:
    # The subject of "Alex Kim's knee hurts" is the knee, and the person ends at the apostrophe.
    said = [word for word in words(re.split(r"['’]s\b", text)[0]) if word in words(subject)]
    exact = [scope for scope, name in names.items() if name == said]
    return exact or [scope for scope, name in names.items() if said and said in (name[: len(said)], name[-1:])]


def _mentioned(text: str, names: dict[str, list[str]]) -> list[str]:
    """By their whole name, or else by a first name with its capital, which tells Will from "will"."""
    said, capitalised = f" {' '.join(words(text))} ", set(map(fold, re.findall(r"(?<=\s)[^\W\d_a-z]\w+", text)))
    whole = [scope for scope, name in names.items() if len(name) > 1 and f" {' '.join(name)} " in said]
    return whole or [scope for scope, name in names.items() if capitalised.intersection(name[:1])]
