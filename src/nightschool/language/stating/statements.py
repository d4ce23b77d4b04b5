"""Finds what is worth remembering in a user's messages: facts, preferences, rules, goals, commitments, corrections."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple, cast

from nightschool.language.comparing.claim_words import VERBS, term
from nightschool.language.embedder import Encoder, Vectors
from nightschool.language.relating.triples import relates
from nightschool.language.stating.classifier import LABELS, classify, features, screen, shipped_weights
from nightschool.language.stating.clauses import Clause, clauses
from nightschool.language.stating.corrections import is_correction
from nightschool.language.stating.english import is_english
from nightschool.language.stating.plain_forms import certain_kind, is_plain, is_plain_rule
from nightschool.language.words import words

Kind = Literal["fact", "preference", "rule", "goal", "commitment", "correction"]

# `training/fit_statements.py` prints what each threshold gains and costs under cross-validation.
WORTH_EMBEDDING_ABOUT_SOMEONE = 0.02
WORTH_EMBEDDING = 0.15
WORTH_ASKING_ABOUT = {"own": 0.12, "named": 0.45}  # Times the number of clauses: each is a chance of a false alarm.
WORTH_ASKING_IF_RULE = 0.5  # Likewise.
WORTH_ASKING_IF_FLAGGED = 0.35
WORTH_ASKING = 0.7
SURE = 0.88

_PLAIN_ODDS = 10  # Among the examples, about ten plain forms are lasting for each that is not.
_CERTAIN = 0.95  # Still worth a question when it is doubted.
_DOUBT = 0.75  # In a task, a role-play or a "might", what would be sure becomes a question, and most else is dropped.
_USUAL_CLAUSE = 70  # Characters. A rambling sentence counts as several clauses.
_RAMBLING = 3  # Clauses.
_ORDER = re.compile(
    r"^(?:always|never|don['’]?t|do not|no|only|please|when(?:ever)? I)\b"
    r"|\b(?:from now on|going forward|must|should|you to)\b",
    re.IGNORECASE,
)
_UNMEANT = re.compile(  # Open sarcasm, and a reminder that is declined.
    r"^\W*(?:yeah,? (?:right|sure)\b(?! now)|oh,? (?:joy|goody)\b|as if\b)|\s/s\W*$|🙄"
    r"|\b(?:no need to|needn['’]t|(?:don['’]?t|do not) (?:need|have) to) remind me\b(?!.*\bany ?more)",
    re.IGNORECASE,
)
_FOR_THIS_TASK = re.compile(
    r"(?!.*\b(?:when|if|unless|all|every|each|default|who)\b)"
    r"(?:.*\b(?:yet|this time|this once)(?:\s*[,;.!]|$)|(?:this time|just (?:do|fix|make|change) the)\b"
    r"|(?:make|change|fix|add|update|convert) th(?:e|is|at) )",
    re.IGNORECASE,
)
_BAN = re.compile(r"(?:please )?(?:never|don['’]?t|do not|stop|avoid)\b", re.IGNORECASE)
_REMEDY = re.compile(
    r"(?:(?:always|only|use|say|they['’]?re|they are)(?: \S+){1,3}|(?:\S+ ){1,5}(?:instead|a new one)\W*)$", re.I
)
_WRY = re.compile(r"\boh,? (?:great|sure|perfect)\b", re.IGNORECASE)
_LONGEST_JOINED = 300  # Characters. A longer run of sentences is no longer one fact.
_LONGEST_GAP = 20  # Room for a lead-in between two sentences that follow one another.


class Statement(NamedTuple):
    text: str
    """The memory's wording."""
    quote: str
    """The part of the message that says it."""
    kind: Kind
    probability: float
    sure: bool
    """Whether it may apply without approval."""


def find_statements(messages: Sequence[str], encoder: Encoder) -> list[list[Statement]]:
    """The statements in each message. The encoder must be the default model, on which the classifier was fitted."""
    split, weights = [clauses(message) for message in messages], shipped_weights()
    chances: list[dict[int, Vectors]] = [{} for _ in messages]
    places, texts, rows = [], [], []
    for number, parts in enumerate(split):
        described = features(parts)
        for place, chance in enumerate(screen(described, weights)):
            if _worth_embedding(parts[place], chance):
                places.append((number, place))
                # The tokenizer refuses surrogates.
                texts.append(parts[place].unstopped.encode(errors="replace").decode())
                rows.append(described[place])
    if texts:
        for (number, place), labels in zip(places, classify(rows, encoder.encode(texts), weights), strict=True):
            chances[number][place] = labels
    return list(map(_statements, messages, split, chances))


def _worth_embedding(clause: Clause, chance: float) -> bool:
    # Words alone miss too much of what is said of the speaker or of a name, so that gets a lower bar.
    bar = WORTH_EMBEDDING_ABOUT_SOMEONE if clause.cues & {"own", "named"} else WORTH_EMBEDDING
    meant = not _UNMEANT.search(clause.lead_in + clause.text)
    plain = chance >= bar or is_plain(clause.unstopped) or relates(clause.text)
    return plain and meant and is_english(clause.text)


def _statements(message: str, parts: Sequence[Clause], chances: Mapping[int, Vectors]) -> list[Statement]:
    found: dict[int, Statement] = {}
    for place, kind, probability in _lasting(parts, chances):
        clause = parts[place]
        # A correction is kept with the task that it concerned, so it need not stand alone.
        first = place if kind == "correction" else _antecedent(parts, place)
        grounded = kind == "correction" or not clause.leans or first in found
        if certain_kind(clause.unstopped):
            first, grounded = place, True
        if not grounded and not (probability >= SURE and clause.cues & {"person", "standing"}):
            continue
        sure = probability >= SURE and grounded
        text = parts[first].text + message[parts[first].end : clause.end]
        # The joined statement says all that the earlier one did, and takes its place unless that one is surer.
        replaces = first not in found or sure or not found[first].sure
        quote = message[parts[first].start : clause.end]
        found[first if replaces else place] = Statement(text, quote, kind, probability, sure)
    for place, (clause, after) in enumerate(pairwise(parts)):
        if (ban := found.get(place)) and ban.kind == "rule" and place + 1 not in found and _remedies(after, clause):
            more = message[clause.end : after.end]
            found[place] = ban._replace(text=clause.text + more, quote=message[clause.start : after.end])
    return list(found.values())


def _remedies(clause: Clause, ban: Clause) -> bool:
    """Whether it says what to do in place of what was just forbidden: "Never use floats. Always Decimal."."""
    follows = clause.start - ban.end <= _LONGEST_GAP and not clause.cues & {"once", "question"}
    return follows and bool(_BAN.match(ban.text) and _REMEDY.match(clause.text))


def _lasting(parts: Sequence[Clause], chances: Mapping[int, Vectors]) -> Iterator[tuple[int, Kind, float]]:
    """The place, kind and probability of each clause that is worth at least a question."""
    passing = [clause for place, clause in enumerate(parts) if place not in chances or chances[place][0] > 0.5]
    in_task = any(clause.cues & {"task", "question", "specifies"} for clause in passing)
    size = max([len(parts), *((clause.start + len(clause.unstopped)) / _USUAL_CLAUSE for clause in parts)])
    for place, labels in chances.items():
        clause = parts[place]
        kind = "rule" if is_plain_rule(clause.unstopped) else cast(Kind, LABELS[1 + int(labels[1:].argmax())])
        certain = certain_kind(clause.unstopped)
        kind = certain or kind
        passes = kind == "rule" and "standing" not in clause.cues
        if passes and _FOR_THIS_TASK.match(clause.text):
            continue
        exposed = in_task and kind not in ("correction", "commitment") and "standing" not in clause.cues
        # The longer a request, the likelier that a sentence in it is only background.
        weight = (1 - labels[0]) * _PLAIN_ODDS ** is_plain(clause.unstopped) / (1 + exposed * len(passing))
        unreal = any("unreal" in earlier.cues for earlier in parts[:place])
        doubted = unreal or "hedge" in clause.cues or (exposed and not certain and _may_be_detail(clause, kind))
        doubted = doubted or bool(_WRY.search(clause.lead_in))
        doubted = doubted or (kind == "rule" and size > _RAMBLING and not _is_order(clause))
        doubted = doubted or (passes and _mends_one_thing(clause))
        probability = max(float(weight / (weight + labels[0])), _CERTAIN * bool(certain)) * _DOUBT**doubted
        # A relation between two named things needs no classifier, unless it may be a detail of the task at hand.
        if probability < SURE and kind != "correction" and not (doubted or in_task) and relates(clause.text):
            kind, probability = "fact", SURE
        if probability >= min(WORTH_ASKING, 1 if unreal else _low_bar(clause, kind, size)):
            yield place, kind, probability


def _low_bar(clause: Clause, kind: Kind, size: float) -> float:
    if kind == "correction" and is_correction(clause.lead_in + clause.text):
        return WORTH_ASKING_IF_FLAGGED
    if kind == "rule" and not clause.cues & {"once", "question"}:
        return WORTH_ASKING_IF_RULE * size
    personal = kind in ("fact", "preference", "goal") and not clause.cues & {"musing", "mood"}
    return min((bar * size for cue, bar in WORTH_ASKING_ABOUT.items() if personal and cue in clause.cues), default=1)


def _may_be_detail(clause: Clause, kind: Kind) -> bool:
    """Whether, said beside a request, it could hold for that request only, as "Use tabs" could."""
    stands = "own" in clause.cues or is_plain(clause.unstopped) or clause.leans
    return kind == "rule" or bool(clause.cues & {"task", "specifies", "tentative"}) or not stands


def _mends_one_thing(clause: Clause) -> bool:
    """As "no, use the other date" does, though it has the form of a rule."""
    return clause.text.split()[1:2] == ["the"] and is_correction(clause.lead_in + clause.text)


def _is_order(clause: Clause) -> bool:
    """A rule goes into every prompt, so amid much else it must also have the form of one."""
    first = next(iter(words(clause.text)), "")
    imperative = term(first) in VERBS and not first.endswith(("ing", "ed", "s"))
    return imperative or is_plain(clause.unstopped) or bool(_ORDER.search(clause.text))


def _antecedent(parts: Sequence[Clause], place: int) -> int:
    """The nearest clause that stands alone, going back from this one. With none in reach, this one."""
    first = place
    while parts[first].leans:
        if not first or parts[first].start - parts[first - 1].end > _LONGEST_GAP:
            return place
        first -= 1
    return first if parts[place].end - parts[first].start <= _LONGEST_JOINED else place
