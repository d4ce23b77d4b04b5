"""Flags a message that corrects the agent's last reply, with patterns that are cheap enough to run while recording."""

import re

from nightschool.language.sentences import sentences
from nightschool.language.stating.own_words import own_words
from nightschool.language.stating.pasted import mask_quotations, without_pasted

_OPENING = 600  # Characters. People correct first and explain afterwards.
_LEAD_IN = r"(?:(?:ok|okay|hm+|um+|uh+|ugh|wait|but|and|sorry|please|hey|oh|actually|well|no|again)\W+){0,3}"
_WORK = r"answer|proof|step|argument|claim|result|calculation|reasoning|formula|equation|assumption|total|line|part"
_THAT = rf"(?:that|this|it|those|these|(?:your|that|the (?:\w+ )?(?:{_WORK}))(?: \S+){{0,8}}?)"
_IS = r"(?:'?s|'re| is| are| was| were| seems?| looks?| can)(?: (?:still|all|just|also|\w+ly))?"
_RIGHT = r"(?:be |quite |\w+ly )?(?:right|correct|true|accurate|valid|it\W*$|the case|what|how|the one)\b"
_DID = r"(?:\w+ed|put|left|sent|wrote|got|ran|took|cut|lost|gave)"
_YOU = r"you(?<!if you)(?<!case you)(?<!when you)(?<!have you)"
_DOES_NOT_HOLD = rf"{_THAT} (?:still )?(?:does|did) ?n[o']?t (?:work|answer|follow|hold|make sense|match|add up|fix)"

# The patterns are grouped by where they may start, so that each place is found once and not once for each of them.
_FIRST = {
    "refusal": r"(?:no+|nope|nah)(?:\s*[,.!:;—–-]+\s*\w| (?:no|not|i|it|its|that|thats|the|you|use|don'?t)\b)",
    "actually": r"actually,? (?:no\b|(?:it|that)(?:'?s| is| was| should)\b)|correction\b",
    "still failing": r"(?:it'?s )?still (?:broken|failing|not working|doesn'?t|the same)\b",
}
_AFTER_LEAD_IN = {
    "verdict": r"(?:still )?(?:wrong|incorrect|false\W*$|not (?:quite|exactly|right|correct|true|like that))",
    "meant": r"(?:what )?i (?:meant(?! to)|said|asked (?:for|you|about))\b|i was (?:talking|asking) about\b",
    "stop": r"(?:stop|quit) \w+ing\b|(?:don'?t|do not|never) (?:ever )?(?:do|say|call me) (?:that|this)\b",
    "undo": r"(?:(?:undo|revert) (?:that|this|it|your)|(?:put|change) (?:it|that|them) back|try again)\b",
    "this, not that": r"(?:it'?s|it is|it was|that'?s|use|(?:it |that )?should (?:be|say)) [^,]{1,50}, not "
    r"(?!sure|bad|that)",
    "not that, this": r"(?:it'?s |it is )?not (?!sure|bad|yet|now|really|only)[^,]{1,40}, "
    r"(?:it'?s|it is|i meant?|the)\b",
    "does not hold": _DOES_NOT_HOLD,
    "did the other thing": rf"you(?:'ve| have)?(?: just| only)? {_DID} .*\b(?:wrong|twice|again|instead of"
    r"|rather than|when (?:i|it)|but (?:it|there|i)|and (?:it|this|i)|off|out|swapped)\b",
    "work is faulty": r"(?:your (?:\w+ ){1,2}|the (?:\w+ ){1,3}you (?:\w+ ){1,2})"
    r"(?:does ?n[o']?t|did ?n[o']?t|is ?n[o']?t|leaves out|ignores|fails|breaks|misses|contradicts)\b",
    "should be": r"(?:shouldn'?t (?:that|it|this) be|(?:that|it) should(?:'ve| have| read| say))\b",
}
_AT_ANY_WORD = {
    "called wrong": rf"{_THAT}{_IS}(?: (?:the )?(?:wrong|incorrect|false|inaccurate|mistaken|backwards|outdated|flawed)"
    rf"|(?: ?not|n?'?t) {_RIGHT})",
    "doubted": rf"i (?:don'?t|do not) (?:think|believe) {_THAT}{_IS} {_RIGHT}|are you sure\b|i disagree\b",
    "agent is wrong": r"you(?:'?re| are| were| got (?:it|that|this|the \w+)) (?:\w+ly |still )?(?:wrong|mistaken)",
    "agent erred": rf"{_YOU}(?:'ve| have)?(?: just| still)? (?:forgot|missed|mis(?:read|underst|spel|calc|count|interp)"
    r"|ignored|skipped|left out|omitted|mixed up|broke|dropped|overwrote|made (?:that|it|this) up"
    r"|(?:\w+ ){1,2}the wrong)",
    "agent omitted": rf"{_YOU} (?:still )?(?:(?:did|have|were) ?n[o']?t|failed to) (?!know|have to|miss|wrong)",
    "agent ought": r"you (?:should(?: not|n'?t)? have|should've|were supposed to)\b|why (?:didn'?t|would) you\b",
    "mistake": r"(?:you(?:'ve| have)? made|there(?:'s| is)) an? (?:\w+ )?(?:mistake|error|typo)\b(?! when| in my)",
    "meant": r"i think you meant?\b",
    "told before": r"i(?:'ve| have)? (?:already |just )?told you\b|i (?:already|just) said\b|like i asked\b"
    r"|how many times (?:do|have) i\b",
    "never asked": r"i (?:did ?n[o']?t|never) (?:ask|asked|say|said|tell you|told you)\b|not what i\b",
    "does not hold": rf"but {_DOES_NOT_HOLD}",
    "asked otherwise": r"i (?:(?<=, i )|(?<= and i )|(?<= but i )|(?<= when i ))"
    r"(?:only )?(?:said|asked (?:for|about)|meant|wanted)\b",
}
_OPENS = re.compile(rf"\W*(?:{'|'.join(_FIRST.values())}|{_LEAD_IN}(?:{'|'.join(_AFTER_LEAD_IN.values())}))")
_WITHIN = re.compile(rf"\W(?:{'|'.join(_AT_ANY_WORD.values())})")
# These open like a correction, and then agree or decline.
_AGREEMENT = re.compile(
    r"^\W*(?:no|nope|nah|actually)\b\W*"
    r"(?:(?:that|it|this|i|we|you)(?:'?s|'?m|'?re|'ll| is| are| was| were| will| looks| sounds)?(?: be)? )?"
    r"(?:(?:really|very|pretty|all|quite|much|a) )?(?:problem|worries|rush|need|thanks|thank you|great|fine|good"
    r"|perfect|ok|okay|better|right|correct|all|everything|nothing|works|helpful|nice|brilliant|no other"
    r"|not yet|not really|love|like it)\b"
)
_BARE_NO = re.compile(r"^(no+|nope)\W*\n")


def is_correction(text: str) -> bool:
    """Whether the speaker's own opening words say that the agent got something wrong."""
    opening = text[:_OPENING]
    # Telling whose words they are costs more, so it waits until some sentence reads as a correction.
    return _corrects(sentences(mask_quotations(without_pasted(opening)))) and _corrects(own_words(opening))


def _corrects(spoken: list[str]) -> bool:
    said = mask_quotations("\n".join(spoken)).lower().replace("’", "'")
    lines = _BARE_NO.sub(r"\1, ", said).split("\n")  # In "No. The other one." neither sentence says enough alone.
    lines = [_AGREEMENT.sub("fine", line) for line in lines]
    return any(_OPENS.match(line) or _WITHIN.search(f"\n{line}") for line in lines)
