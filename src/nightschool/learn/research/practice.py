"""Asks the language model for the practice in some sources, and keeps the steps that it can quote for."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from nightschool.language import llm
from nightschool.language.documents.skill_files import harmless
from nightschool.language.sanitise import inert
from nightschool.language.words import wording
from nightschool.learn.background.answer import CLEANED, Part
from nightschool.learn.research.sources import Source
from nightschool.model.base import map_strings
from nightschool.model.memories import Basis, Memory, Proposal
from nightschool.model.skills import HIGH_CONFIDENCE, MAX_NAME, SKILL, SkillFile
from nightschool.recall import skills

_LEAST_QUOTE = 4  # Words. Fewer are in any text.
_SKILLS_SHOWN, _BODY_SHOWN = 40, 1500


class Step(Part):
    text: Annotated[str, Field(max_length=300), CLEANED]
    quote: Annotated[str, Field(max_length=300), CLEANED]


class Practice(Part):
    name: Annotated[str, Field(max_length=MAX_NAME), CLEANED]
    description: Annotated[str, Field(max_length=300), CLEANED]
    steps: Annotated[list[Step], Field(max_length=10)]


class Cited(NamedTuple):
    step: Step
    source: Source


def write_prompt(topic: str, sources: Sequence[Source], known: Mapping[str, Memory]) -> llm.Prompt:
    files = [skills.file_of(memory) for memory in known.values() if not memory.private][:_SKILLS_SHOWN]
    shown = {
        "topic": topic,
        "skills": [{"name": f.name, "description": f.description, "body": f.body[:_BODY_SHOWN]} for f in files],
        "sources": [{"name": source.name, "text": source.text} for source in sources],
    }
    text = json.dumps(map_strings(shown, inert), ensure_ascii=False)
    return llm.Prompt(llm.instructions("research"), text, Practice.model_json_schema())


def cited(practice: Practice, sources: Sequence[Source]) -> list[Cited]:
    """The steps whose quote is really in a source."""
    texts = {source: wording(source.text) for source in sources}
    quoted = (step for step in practice.steps if step.text.strip() and len(step.quote.split()) >= _LEAST_QUOTE)
    found = ((step, next((one for one in sources if wording(step.quote) in texts[one]), None)) for step in quoted)
    return [Cited(step, source) for step, source in found if source]


def proposals(
    topic: str, practice: Practice, steps: Mapping[str, Sequence[Cited]], known: Mapping[str, Memory], scope: str
) -> Iterator[Proposal]:
    """A new skill, or a change for each step that an existing one lacks. `steps` are by the id of their evidence."""
    name = re.sub(r"[^a-z0-9]+", "-", (practice.name or topic).lower())[:MAX_NAME].strip("-") or "practice"
    shared: dict[str, Any] = {"type": "skill", "kind": "procedure", "source": "background_learning"}
    shared |= {"confidence": HIGH_CONFIDENCE, "basis": Basis.GUARDED}
    every = [(id, one) for id, group in steps.items() for one in group]
    if name in known:
        written = wording(skills.file_of(known[name]).body)
        for id, (step, source) in every:
            if wording(step.text) not in written:
                change: dict[str, Any] = {
                    "text": harmless(step.text),
                    "scope": SKILL + name,
                    "details": {"changes": name},
                }
                yield Proposal(
                    reason=f"Research found this in {source.name}.", evidence={id: step.quote}, **change, **shared
                )
    elif every:
        names = list(dict.fromkeys(harmless(source.name) for _, (_, source) in every))
        lines = [f"- {harmless(step.text)} [{names.index(harmless(source.name)) + 1}]" for _, (step, source) in every]
        body = "\n".join([*lines, "", "## Sources", "", *(f"{number}. {one}" for number, one in enumerate(names, 1))])
        file = SkillFile(name=name, description=harmless(practice.description or topic), body=body)
        yield Proposal(
            text=skills.summary(file),
            scope=scope,
            key=SKILL + name,
            details={"file": vars(file), "revision": 1},
            reason=f"Research found this practice in: {', '.join(names)}",
            evidence={id: " … ".join(one.step.quote for one in group) for id, group in steps.items()},
            **shared,
        )
