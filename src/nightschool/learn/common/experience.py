"""What the learners of outcomes share: a task's name, stable keys, and entries proposed again."""

from hashlib import blake2b
from typing import Any

from nightschool.language.stating.cues import cues
from nightschool.language.stating.own_words import own_words
from nightschool.language.topics.phrases import gist
from nightschool.language.words import wording
from nightschool.language.work.failures import clipped
from nightschool.model.events import Event
from nightschool.model.memories import Basis, Memory, Proposal

_NAME_LENGTH = 120  # Characters.
_GREETINGS = gist("hi hello hey thanks please help assist")


def asked(request: Event) -> str:
    """What was asked for, in short. Where that can be told apart, a greeting or a fact beside it is left out."""
    said = own_words(str(request.data.get("title") or request.text)[: 20 * _NAME_LENGTH])
    said = [sentence for sentence in said if gist(sentence) - _GREETINGS]
    asking = [sentence for sentence in said if "task" in cues(sentence) and len(gist(sentence)) > 1]
    return clipped(" ".join(asking or said) or request.text, _NAME_LENGTH).rstrip(".")


def key_for(prefix: str, *parts: str) -> str:
    return f"{prefix}:{blake2b(wording(' '.join(parts)).encode(), digest_size=8).hexdigest()}"


def noted(*, gives_orders: bool, evidence: dict[str, str], details: dict[str, Any], **fields: Any) -> Proposal:
    """A report of how something went. It applies by itself, unless words in it try to direct the agent."""
    return Proposal(
        source="outcome",
        confidence=0.7,
        basis=Basis.GUARDED if gives_orders else Basis.NOTED,
        reason="Words in this report may be an instruction." if gives_orders else "It is how the work went.",
        evidence=evidence,
        details={"gives_orders": gives_orders} | details,
        **fields,
    )


def again(entry: Memory | Proposal, evidence: dict[str, str]) -> Proposal:
    """The same entry with more evidence, which the gate counts."""
    fields = {name: getattr(entry, name) for name in ("text", "kind", "scope", "key", "category", "details", "private")}
    return noted(gives_orders=bool(entry.details.get("gives_orders")), evidence=evidence, **fields)
