"""The marks of a writing style that can be counted. The word lists are English."""

import re


def _any_of(phrases: str) -> re.Pattern[str]:
    choices = "|".join(" ".join(phrase.split()) for phrase in phrases.split(",")).replace("'", "['’]")
    return re.compile(rf"\b(?:{choices})\b", re.I)


EMOJI = re.compile("[\U0001f300-\U0001faff\u2600-\u27bf\u2b50]|(?<!\\S)[:;]-?[)D](?!\\w)")
EM_DASH = re.compile(r"—|(?<=\w)(?: – | ?-- ?)(?=\w)")
EXCLAMATION = re.compile("[!！]")
LIST_ITEM = re.compile(r"^[ \t]{0,8}(?:[-*•]|\d{1,2}[.)])[ \t]", re.M)

CONTRACTION = _any_of(r"[a-z]+(?:n't|'re|'ve|'ll|'d|'m), (?:it|that|there|here|what|let|he|she|who)'s")
UNCONTRACTED = _any_of(
    """(?:do|does|did|is|are|was|were|have|has|had|will|would|could|should|can) not, cannot, let us, i am,
    (?:i|you|we|they|he|she|it|that|there|here|what|who) (?:is|are|have|has|had|will|would)"""
)
HEDGE = _any_of(
    """maybe, perhaps, possibly, probably, potentially, presumably, arguably, apparently, hopefully, somewhat, might,
    i (?:think|guess|believe|suppose|feel like|wonder), i was wondering, (?:it )?seems?(?: like| that| to)?, sort of,
    kind of, a (?:little )?bit, just, if possible, in my opinion, not sure, more or less, if you don't mind"""
)
FORMAL = _any_of(
    """kindly, regarding, furthermore, moreover, therefore, however, additionally, consequently, nevertheless, hereby,
    accordingly, pursuant, prior to, in order to, with regard to, be advised, do not hesitate,
    at your (?:earliest )?convenience, unable, subsequently,
    assist(?:ance)?, utili[sz]e[ds]?, commence[ds]?, [ei]nquir(?:e|y|ies), purchase[ds]?, obtain(?:ed)?, require[ds]?,
    sufficient, approximately, apologi[sz]e, apologies, inform, shall, pleased, grateful, thank you"""
)
CASUAL = _any_of(
    """gonna, wanna, gotta, kinda, yeah, yep, yup, nope, ok(?:ay)?, cool, awesome, super, totally, stuff, guys, folks,
    no worries, no problem, heads up, btw, fyi, asap, lol, haha, oops, thanks, thx, pls, a bunch, tons, grab, pop in,
    swing by, ping, shoot me, sure thing"""
)
