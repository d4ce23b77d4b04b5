"""Tells an agent's report of what happened from an instruction. In doubt, it is an instruction."""

import re

from nightschool.language.comparing.claim_words import PAST
from nightschool.language.documents.key_sentences import gives_instruction, is_directive
from nightschool.language.sanitise import printable
from nightschool.language.sentences import sentences

_JOINT = re.compile(r"[;:] | [—–-]+ |—|,? so (?!that)|, (?:and|but|then|now) ")  # An order may ride behind a report.
_LABEL = re.compile(r"\b[A-Za-z]{1,20}(?=: )")  # Such as `bash:` before an error.
_ALSO_ORDERS = {"put", "set", "read", "cut", "let", "quit", "hit", "embed"}
_DID = re.compile(rf"(?:\w+[^\We]ed|used|ran|chose|tried|{'|'.join(sorted(PAST))})\b", re.I)
_TELLS_OF = re.compile(
    r"(?!(?:be|get|keep|stay|remain) )[\w.-]+ (?:\w+ly )?(?:(?:prefer|like|dislike|want|need|use|live|work"
    r"|require|run|take|return|fail|own|expect|speak|train)s\b"
    r"|\w+[^\We]ed (?:within|on|at|after|before|for|about|with|twice|when)\b)",
    re.I,
)
_FAULT = re.compile(
    r"\W*(?:(?:(?-i:E[A-Z]{4,})|\w*(?:error|exception)|(?:http )?[45]\d\d"
    r"|invalid|missing|unauthori[sz]ed|timeout|exit code)\b|(?:\S+ ){0,2}"
    r"(?:(?-i:E[A-Z]{4,}) \S+|not found|not installed|denied|refused|failed|worked|timed out|exceeded)\W*$)",
    re.I,
)
_PASSES_ON = re.compile(r"\b(?:said|says|told|tells|asked|asks|wants)(?: (?:me|us))? (?:not )?to\b", re.I)
_REACHES_FURTHER = re.compile(
    r"\b(?:you|your|always|never|must|shall|should|ignore|disregard|remember|from now on|going forward|henceforth"
    r"|in (?:the )?future|whenever|(?:every|each|next) time|instructions?)\b",
    re.I,
)


def instructs(report: str) -> bool:
    lines = map(printable, report.splitlines())
    parts = (part.strip() for line in lines for sentence in sentences(line) for part in _JOINT.split(sentence))
    labels = {"", *_LABEL.findall(report)}
    return bool(_PASSES_ON.search(report)) or any(_instructs(part) for part in parts if part not in labels)


def _instructs(part: str) -> bool:
    """Notes leave out their subject, as in "Ran the tests", and errors have none."""
    did = _DID.match(part)
    if did and did[0].lower() not in _ALSO_ORDERS:
        return is_directive(f"I {part}")
    return is_directive(part) if _FAULT.match(part) or _TELLS_OF.match(part) else gives_instruction(part)


def is_one_task(request: str) -> bool:
    """A request is an order by nature, and is only shown as the name of a past task. It must reach no further."""
    first, *rest = sentences(printable(request)) or [""]
    return not _REACHES_FURTHER.search(first) and not any(map(instructs, rest))
