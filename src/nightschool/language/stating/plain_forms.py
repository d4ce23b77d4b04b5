"""Wordings that are nearly always lasting. Short ones give the classifier little to go on, so these add to its odds."""

import re
from typing import Literal

_I = r"(?:i|we)(?: (?:also|still|now|really|just|absolutely|strongly|usually|generally|currently|only|always|never))?"
_I_AM = r"(?:i'?m|i am|we'?re|we are)(?: (?:also|still|now|originally|currently|very|\w+ly))?"
_NOT = r"(?:do ?n[o']?t|no longer|never|can'?t|cannot|won'?t)"
_TASTE = rf"(?:prefer|like|love|enjoy|dislike|hate|detest|avoid|refuse to|{_NOT} (?:stand|like|enjoy))"
_NAME = r"(?-i:(?!(?:It|This|That|There|Here|What|Who|Today|Now|The|You|\w+thing)\b)[A-Z][\w.-]+(?: [A-Z][\w'-]+)?)"
_SOMEONE = rf"(?:{_NAME}(?:'s (?:\w+ )?\w+)?|s?he|my (?:\w+ )?\w+)"
_POINTER = r"it|this|that|these|those|them|you|your|how|what|when|the (?:way|idea|sound|first|second|third|last)"
_THING = rf"(?!(?:{_POINTER}|the \w+ one)\b)\w"
_KIN = r"(?:kid|child|children|son|daughter|brother|sister|sibling|twin|dog|cat|pet|wife|husband|partner)s?\b"
_REPLIES = r"(?:your |all |my |our |the )?(?:\w+ )?(?:replies|answers|responses|messages|emails|summaries|explanations)"
_PLEASANTRY = r"(?:an?|happy|glad|good|great|nice|lovely|here|welcome|fun|better|too|so)\b"
_STYLE = (
    r"(?:emojis?|emoticons|(?:em|en)[ -]?dash(?:es)?|semicolons|exclamation \w+|bullets?|markdown|jargon|hashtags|slang"
    r"|spellings?|(?:british|american|uk|us|plain) english|oxford commas?|(?:passive|active) voice|contractions|tabs"
    r"|spaces|(?:single|double) quotes|metric|celsius|fahrenheit|\w+[ _-]?case|type hints|swearing|preambles?)\b"
)
_NOT_JUST_NOW = r"(?!.+\b(?:this|that|these|those|it|them|here|there|today|tonight|for now|right now)\b)"
_IN_GENERAL = (
    r"(?!(?:go|start|stop|continue|proceed|carry|try|run|send|see|help|delete)\b)\w+ (?!.*\b(?:the|my|an?|your?)\b)\w"
)

_FORMS = {
    "name": rf"(?:my|our|{_NAME}'s) (?:[\w']+ ){{0,2}}(?:name(?: is|'s)|is (?:named|called)) \w",
    "address": r"(?:(?:please |just |you can )?call me|(?:i'?m|i am)(?! \w{4,}(?:ed|ing)\b))"
    r"(?: (?-i:[A-Z][a-z]+)){1,2}\W*$",
    "place": rf"{_I} (?:lived? (?!for)\w+|grew up|moved (?:back )?to|(?:was|were) (?:born|raised))\b"
    rf"|{_I_AM} (?:from|based|living) ",
    "work": rf"{_I} (?:work|worked|teach|study|volunteer|own|speak|play|collect|drive|used to) (?!on |out )\w",
    "role": rf"{_I_AM} an? (?!bit|little|lot|tad)\w|{_I_AM} \d\d?(?: years?\b|\W*$)",
    "household": rf"{_I}(?: have|'ve got| got| adopted) (?:\w+ ){{1,2}}{_KIN}",
    "relative": rf"my (?:mum|mom|mother|dad|father|parents|{_KIN}) (?:is|are|was|were) (?:an? |both |\d)",
    "relation": rf"{_SOMEONE} is (?:my|our) (?!question|problem|code|error|attempt|guess)(?:\w+ ?){{1,3}}\W*$",
    "about someone": rf"{_SOMEONE} (?:speaks|prefers|lives (?:in|at|with)|works (?:at|as|for|in)|(?:depends|runs) on"
    rf"|is scared of|(?:dis)?likes|loves|hates|enjoys|doesn'?t (?:like|eat|drink|drive)) {_THING}",
    "health": rf"(?:{_I_AM}|{_SOMEONE}(?:'s| is)) (?:allergic|vegan|vegetarian|diabetic|pregnant|injured|afraid of)\b",
    "condition": rf"(?:{_I} have|{_SOMEONE} has) (?:\w+ ){{0,3}}(?:injury|allergy|condition|disease|asthma|diabetes)\b"
    rf"|(?:{_I} have|{_SOMEONE} has) (?:an? )?(?:bad|weak) (?:\w+ )?(?:knee|back|hip|shoulder|ankle|wrist|heart)s?\b",
    "status": rf"{_I_AM} (?:married|divorced|engaged|retired|unemployed|(?:learning|studying) (?!a |so |how ))",
    "detail": r"(?:my|our) (?:\w+ )?(?:address|birthday|time ?zone|e-?mail|number|job|surname|pronouns) (?:is|are) ",
    "taste": rf"{_I} {_TASTE} {_THING}|my favou?rite "
    r"|i have an? (?:\w+ )?(?:aversion|preference|dislike|allergy|intolerance|phobia|fear)\b",
    "diet": rf"{_I} {_NOT} (?:eat|drink|smoke|drive)\b",
    "tooling": rf"we (?:\w+ )?use {_THING}",
    "change": rf"{_I} (?:left|quit|joined) {_NAME}\W*$|{_I} (?:eat|drink|smoke|drive) .*\bagain\b",
    "timetable": r"(?:our|the) (?:\w+ ){1,3}(?:is|are|runs?) on \w+days\b|we (?:open|close) (?:at|on) ",
    "manner": rf"keep {_REPLIES} \w|sign (?:off|{_REPLIES}) (?:as|with) ",
    "approval": r"(?:\w+ ){0,3}\w+s (?:need|require) (?:my|our) (?:sign-?off|approval|ok|permission)\b",
    "absolute": rf"(?:please )?(?:always|never) (?!mind|{_PLEASANTRY}|\w+(?:ed|en|ing)\b)\w+ \w",
    "standing": r"(?:from now on|going forward|in future)\b|.*\b(?:from now on|going forward)\W*$",
}
# These read like a correction or a go-ahead, so the form also settles the kind.
_RULES = {
    "style": rf"(?:please )?(?:(?:do ?n[o']?t )?use|avoid|no(?: more)?) (?:[\w-]+ )?{_STYLE}(?!.* (?:the|is|are) )",
    "choice of tool": r"(?:please )?use (?!the |an? |\w+day\b)[a-z][\w.+-]+,? "
    r"(?:not|instead of|rather than) [\w.+-]+\W*$",
    "allowed": rf"(?:you (?:can|may)|(?:it'?s|it is) (?:fine|ok|okay) to|feel free to) {_IN_GENERAL}"
    r".* (?:now|again)\W*$",
    "released": r"(?:you )?(?:do ?n[o']?t|no) (?:need|have) to \w.* any ?more\W*$|you no longer (?:need|have) to \w",
}
_WE_ARE = r"(?:(?:change of plans?|new plan)\W+)?we(?:'re|'ve| are| have)?(?: now)?"
_DAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)days?"
_HOUR = r"(?:\d\d?(?::\d\d)? ?[ap]m|\d\d?:\d\d|noon)\b"
_NOT_FOR_NOW = r"(?!.*\b(?:today|tonight|yet|for now|right now|this (?:time|once|one)|for this|if|maybe)\b)"
# These leave no doubt, though the classifier hears news or an order in them.
_CERTAIN_FACTS = {
    "change of tool": rf"{_WE_ARE} (?:(?:dropp|ditch)(?:ed|ing) (?!by|in|off|out|the|an?\b|\w+ (?:off|at)\b){_THING}"
    r".*\b(?:for|favou?r|us(?:e|es|ing)|now|instead)\b|(?:switch|migrat)(?:ed|ing) (?:\w+ )?(?:from|off) \S+ .*\bto \w"
    rf"|replac(?:ed|ing) (?!the){_THING}\S* with \w|moving (?:off|away from) {_THING})",
    "tool": rf"{_WE_ARE} (?:using (?!the |an? ){_THING}\S* for {_THING}|(?:have to|must) support {_THING})",
    "access": r"you need (?:the|an?) (?:\w+ )?(?:vpn|key|token|login|badge|tunnel|account) (?:for|to) \w",
    "timetable": rf"our (?:[\w-]+ ){{1,4}}(?:is|are|starts?|runs?) (?:on )?(?:{_DAY} )?at {_HOUR}",
    "new time": rf"(?!(?:i|we|it|that|this|s?he|they|you)\b)(?:[\w'-]+ ){{1,4}}(?:has |is |was |got )?"
    rf"(?:moved|moves|moving|changed|rescheduled) (?:from \S+ )?to (?:{_HOUR}|{_DAY})",
    "closure": rf"we(?:'re| are|'ll be| will be) (?:closed|shut) (?:(?:this|next|on|until|from) \w|{_DAY})",
    "introduction": rf"(?:i'?m|i am) {_NAME}, (?:the|an?) (?:\w+ ?){{1,4}}$",
}
_CERTAIN_RULES = {
    "lesson": r"(?:please )?(?:do ?n[o']?t|never|avoid) \w.*(?:\b(?:got|been|were|was) (?:burn(?:ed|t)|bitten|stung)"
    r"|\b(?:bit|bitten|burn(?:ed|t)) (?:us|me)|the hard way"
    r"|(?:that|it) (?:caused|broke|cost us) .*\b(?:last|before))\b",
    "wording": r"(?:please )?(?:stop|quit) (?:calling|referring to) (?:them|people|(?:our|my|the) \w+s) (?:as )?"
    r"\W?(?!\w+days)\w{3,}s\b",
    "leave": r"you (?:can|may) (?!.*\b(?:it|this|that|these|those)\b)\w.* without (?:asking|checking|my approval)",
}
_CERTAIN: dict[Literal["fact", "rule"], re.Pattern[str]] = {
    "fact": re.compile(f"{_NOT_FOR_NOW}(?:{'|'.join(_CERTAIN_FACTS.values())})", re.I),
    "rule": re.compile(f"{_NOT_FOR_NOW}(?:{'|'.join(_CERTAIN_RULES.values())})", re.I),
}
_PLAIN = re.compile("|".join(f"(?:{form})" for form in _FORMS.values()), re.I)
_PLAIN_RULE = re.compile(f"{_NOT_JUST_NOW}(?:{'|'.join(_RULES.values())})", re.I)


def is_plain(text: str) -> bool:
    return _has_form(_PLAIN, text) or is_plain_rule(text) or certain_kind(text) is not None


def certain_kind(text: str) -> Literal["fact", "rule"] | None:
    return next((kind for kind, form in _CERTAIN.items() if _has_form(form, text)), None)


def is_plain_rule(text: str) -> bool:
    """Whether it sets a style or a tool, or lifts a rule."""
    return _has_form(_PLAIN_RULE, text)


def _has_form(form: re.Pattern[str], text: str) -> bool:
    return form.match(text.replace("’", "'")) is not None and not text.endswith("?")
