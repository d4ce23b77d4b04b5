"""The features and the two small linear models that say what kind of statement a clause is, if any."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from zlib import crc32

import numpy as np

from nightschool.language.clauses import Clause
from nightschool.language.embedder import Vectors
from nightschool.language.pasted import mask_quotations
from nightschool.language.words import STOP_WORDS

Features = dict[int, float]

LABELS = ("none", "fact", "preference", "rule", "goal", "commitment", "correction")
BUCKETS = 1 << 15
WEIGHTS = Path(__file__).with_name("classifier.npz")

_TOKEN = re.compile(r"[^\W_]+|_+|[?:=(/]")
_CUE_STRENGTH = 0.4  # A cue counts the same in any clause, while its words are scaled to unit length.
_CUES = {
    "standing": r"""always|never|from\ (?:now|here)\ on|going\ forward|in\ (?:the\ )?future|whenever|(?:every|any|next)\ time
        |by\ default|any\ ?more|in\ general|ever|permanently|rules?|policy|preferences|remember|usually|normally""",
    "once": r"this\ (?:once|time|one|morning)|for\ (?:now|this|today)|right\ now|today|tonight|at\ the\ moment|here",
    "unreal": r"""^(?:(?:lets|please|now|i\ want\ you\ to)\ )?(?:imagine|pretend|suppose|assume|hypothetically|role\ ?play
        |act\ (?:as|like)|say\ (?:i|we|you))|^lets\ play|^(?:you\ are|youre)\ (?:now\ )?an?(?:\ \w+){2}""",
    "question": r"^(?:what|whats|which|how|why|who|where|(?:can|could|would|should|do|does|is|are)\ (?:you|u|i|it|there|the))",
    "task": r"""^(?:please\ |(?:can|could)\ you\ )?(?:write|create|generate|make|give|list|explain|describe|implement|build
        |design|find|show|tell|help|calculate|solve|provide|draft|suggest|develop|(?:i|we)\ (?:need|want|would\ like))""",
    "specifies": r"should|must|shall|given|following|input|output|returns?|function|code|script|program",
    "taste": r"prefer\w*|(?:dis)?like|love|hate|enjoy|avoid|avers\w+|favou?rite|fan|cant\ stand|refuse|rather|adore",
    "kin": r"""(?:my|our)\ (?:\w+\ )?(?:wife|husband|partner|(?:boy|girl)friend|sons?|daughters?|kids?|children|mum|mom|dad
        |mother|father|parents|brothers?|sisters?|family|grand\w+|dogs?|cats?)""",
    "speaker": r"^(?:i|im|ive|my)",
    "agent did": r"you\ (?:just\ |still\ )?(?:\w+ed|didnt|forgot|put|got|sent|made|took|left|wrote|gave|kept)|youve",
    "fault": r"wrong|incorrect|mistaken?|missing|meant|supposed|i\ (?:asked|said|told)|not|isnt|doesnt|instead",
    "owns up": r"my\ (?:bad|fault|mistake)|oops|sorry",
}
_CUE_PATTERNS = {name: re.compile(rf"\b(?:{pattern})\b", re.X) for name, pattern in _CUES.items()}
_SETTING = {"standing", "once", "question", "task", "specifies"}  # The cues that bear on a message's other clauses.


def features(clauses: Sequence[Clause]) -> list[Features]:
    """For each clause of one message: its words, its grammar, and what the rest of the message is doing."""
    tokenised = [_tokens(clause.text) for clause in clauses]
    cued = [cues(clause) for clause in clauses]
    counts = Counter(name for own in cued for name in own & _SETTING)
    rows, unreal = [], False
    for clause, tokens, own in zip(clauses, tokenised, cued, strict=True):
        around = [name for name, count in counts.items() if count > (name in own)]
        stance = "speaker" if own & {"speaker", "kin"} else "standing" if "standing" in own else "other"
        marks = [
            *(f"cue {name}" for name in own),
            *(f"lead {word}" for word in _tokens(clause.lead_in)),
            *(f"{stance} beside {name}" for name in around),
            *["after unreal"] * unreal,
            f"{stance} among {(len(clauses) - 1).bit_length()}",
        ]
        grams = set(map(_bucket, _grams(tokens)))
        rows.append(dict.fromkeys(grams, len(grams) ** -0.5) | dict.fromkeys(map(_bucket, marks), _CUE_STRENGTH))
        unreal |= "unreal" in own
    return rows


def cues(clause: Clause) -> set[str]:
    """The marks of mood and time in a clause."""
    text = " ".join(tokens := _tokens(clause.text))
    found = {name for name, pattern in _CUE_PATTERNS.items() if pattern.search(text)}
    return found | {"question"} if tokens[-1:] == ["?"] else found


def _tokens(text: str) -> list[str]:
    tokens = _TOKEN.findall(mask_quotations(text).lower().replace("’", "").replace("'", ""))
    return ["0" if token.isdigit() else "_" if token[0] == "_" else token for token in tokens]


def _grams(tokens: list[str]) -> list[str]:
    # Grammar carries over to new topics: "my * is *ed" is a fact, whatever fills the gaps.
    shape = ["^", *(token if token in STOP_WORDS else "*" + _ending(token) for token in tokens), "$"]
    return [
        *tokens,
        *map(" ".join, pairwise(["^", *tokens])),
        *("shape " + " ".join(shape[at : at + 3]) for at in range(len(shape) - 2)),
        *("opens " + " ".join(shape[:size]) for size in (2, 3, 4)),
        f"length {len(tokens).bit_length()}",
    ]


def _ending(word: str) -> str:
    return next((ending for ending in ("ing", "ed", "ly", "s") if word.endswith(ending)), "")


def _bucket(name: str) -> int:
    return crc32(name.encode()) % BUCKETS


def screen(rows: Sequence[Features]) -> Vectors:
    """The probability that each clause is a statement, from its words alone."""
    weights = _weights()
    return np.asarray(1 / (1 + np.exp(-_weighed(rows, weights["screen"])[:, 0] - weights["screen_bias"])))


def classify(rows: Sequence[Features], vectors: Vectors) -> Vectors:
    """The probability of each label, from the words and the meaning."""
    weights = _weights()
    odds = np.exp(_weighed(rows, weights["words"]) + vectors @ weights["meaning"] + weights["bias"])
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def _weighed(rows: Sequence[Features], table: Vectors) -> Vectors:
    sums = [np.fromiter(row.values(), np.float32) @ table[list(row)] for row in rows]
    return np.array(sums, np.float32).reshape(len(rows), table.shape[1])


@cache
def _weights() -> Mapping[str, Vectors]:
    with np.load(WEIGHTS) as stored:
        return {name: stored[name].astype(np.float32) for name in stored.files}
