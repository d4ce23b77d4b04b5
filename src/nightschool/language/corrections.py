"""Flags a message that corrects the agent's last reply, with patterns that are cheap enough to run while recording."""

import re

from nightschool.language.own_words import own_words
from nightschool.language.pasted import mask_quotations

_OPENING = 600  # People correct first and explain afterwards.
_START = r"^\W*(?:(?:ok|okay|hm+|um+|uh+|ugh|wait|but|and|sorry|please|hey|oh|actually|well|no|again)\W+){0,3}"
_THAT = r"(?:that|this|it|those|these|(?:your|the|that|this)(?: \w+){1,3}?)"
_IS = r"(?:'?s|'re| is| are| was| were| seems?| looks?)(?: (?:still|all|just|also|\w+ly))?"
_RIGHT = r"(?:quite |really |entirely |exactly )?(?:right|correct|true|accurate|valid|it\W*$|the case|what|how|the one)"

_PATTERNS = {
    "refusal": r"^\W*(?:no+|nope|nah)(?:\s*[,.!:;—–-]+\s*\w| (?:no|not|i|it|its|that|thats|the|you|use|don'?t)\b)",
    "verdict": rf"{_START}(?:still )?(?:wrong|incorrect|false\W*$|not (?:quite|exactly|right|correct|true|that|like that))",
    "called wrong": rf"\b{_THAT}{_IS} (?:wrong|incorrect|false|inaccurate|mistaken|backwards|outdated|the wrong)\b",
    "called not right": rf"\b{_THAT}{_IS}(?: not|n'?t) {_RIGHT}",
    "doubted": rf"\b(?:i (?:don'?t|do not) (?:think|believe) {_THAT}{_IS} {_RIGHT}|are you sure\b|i disagree\b)",
    "agent is wrong": r"\byou(?:'?re| are| were| got (?:it|that|this|the \w+)) (?:\w+ly |still )?(?:wrong|mistaken|confusing)",
    "agent erred": r"\byou(?:'ve| have)?(?: just| still)? (?:forgot|missed|mis(?:read|underst|spel|calc|count|interp)|ignored"
    r"|skipped|left out|omitted|mixed up|confused|broke|dropped|overwrote|made (?:that|it|this) up|(?:\w+ ){1,2}the wrong)",
    "agent omitted": r"(?<!if )(?<!case )\byou (?:still )?(?:did ?n[o']?t|have ?n[o']?t|were ?n[o']?t|failed to) (?!know|have to)",
    "agent ought": r"\byou (?:should(?: not|n'?t)? have|should've|were supposed to)\b|\bwhy (?:did|didn'?t|would) you\b",
    "mistake": r"\b(?:you(?:'ve| have)? made|there(?:'s| is)) an? (?:\w+ )?(?:mistake|error|typo)\b(?! (?:when|in my))",
    "meant": rf"{_START}(?:what )?i (?:meant|said|asked (?:for|you|about))\b",
    "told before": r"\bi(?:'ve| have)? (?:already |just )?told you\b|\bi (?:already|just) said\b|\bhow many times (?:do|have) i\b",
    "never asked": r"\bi (?:did ?n[o']?t|never) (?:ask|asked|say|said|mean|tell you|told you)\b|\bnot what i\b",
    "stop": rf"{_START}(?:(?:stop|quit) \w+ing\b|(?:don'?t|do not|never) (?:ever )?(?:do|say|use|call me) (?:that|this|it)\b)",
    "undo": rf"{_START}(?:(?:undo|revert) (?:that|this|it|your)|(?:put|change) (?:it|that|them) back|try again)\b",
    "this, not that": rf"{_START}(?:it'?s|it is|it was|that'?s|use|(?:it |that )?should (?:be|say))\b[^,]{{1,50}},? not (?!sure)",
    "not that, this": rf"{_START}(?:it'?s |it is )?not (?!sure|bad|yet|now|really|only)[^,]{{1,40}}, (?:it'?s|it is|i meant?|the)\b",
    "actually": r"^\W*actually,? (?:no\b|(?:it|that)(?:'?s| is| was| should)\b)|^\W*correction\b",
    "still failing": rf"{_START}{_THAT} (?:still )?(?:does ?n[o']?t|did ?n[o']?t) (?:work|answer|follow|make sense|match|help)"
    r"|^\W*(?:it'?s )?still (?:broken|failing|not|doesn'?t|the same)\b",
}
_CORRECTION = re.compile("|".join(f"(?:{pattern})" for pattern in _PATTERNS.values()))
# These open like a correction, and then agree or decline.
_AGREEMENT = re.compile(
    r"^\W*(?:no|nope|nah|actually)\b\W*(?:(?:that|it|this|i|we)(?:'?s|'?m|'re|'ll| is| was| will| looks| sounds)?(?: be)? )?"
    r"(?:(?:really|very|pretty|all|quite|much) )?(?:problem|worries|rush|need|thanks|thank you|great|fine|good|perfect|ok|okay"
    r"|better|right\b|correct|all\b|everything|nothing|works|helpful|nice|brilliant|not yet|not really|you'?re right)"
)


def is_correction(text: str) -> bool:
    """Whether the speaker's own opening words say that the agent got something wrong."""
    said = (mask_quotations(sentence).lower().replace("’", "'") for sentence in own_words(text[:_OPENING]))
    opening = re.sub(r"^(no+|nope)\W*\n", r"\1, ", "\n".join(said))  # "No. Use the other one."
    return any(_CORRECTION.search(_AGREEMENT.sub("fine", line)) for line in opening.split("\n"))
