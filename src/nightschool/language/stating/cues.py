"""Marks of mood, time and subject in a clause. They carry over to wordings that no training example has."""

import re

from nightschool.language.stating.pasted import mask_quotations
from nightschool.language.words import STOP_WORDS

_TOKEN = re.compile(r"[^\W_]+|_+|[?:=(/]")
_LIKE = r"prefer\w*|(?:dis)?likes?|loves?|hates?|enjoys?|adore"

# Matched against tokens: lower case, with no apostrophes, and 0 for any number.
_CUES = {
    "standing": "always|never|from (?:now|here) on|going forward|in (?:the )?future|whenever|(?:every|any|next) time"
    "|by default|any ?more|in general|ever|permanently|rules?|policy|preferences|^remember|usually|normally"
    "|(?:before|after) (?:every|each)",
    "once": "this (?:once|time|one|morning)|for (?:now|this|today)|right now|today|tonight|at the moment|here",
    "unreal": "^(?:(?:lets|please|now|i want you to) )?(?:imagine|pretend|suppose|assume|hypothetically|role ?play"
    "|act (?:as|like)|say (?:i|we|you))|^lets play|^(?:you are|youre) (?:now )?an? (?!kind|good|great|nice|real|true)"
    r"\w+ \w+|fictional|made up|make up an?|first person|lyrics|monologue|riddle|my character|this (?:song|story)"
    r"|^(?:you play|your name is)|improv|case study|^write (?:\w+ ){1,3}(?:story|scene|dialogue|sequel)",
    "question": "^(?:what(?! an? )|whats|which|how|why|who|where)"
    "|^(?:can|could|would|should|do|does|is|are) (?:you|u|i|it|there)|how (?:can|do|would|should) (?:you|i|we)",
    "task": "^(?:please |(?:can|could) you )?(?:write|create|generate|make|give|list|explain|describe|implement|build"
    "|design|find|show|tell|help|calculate|solve|provide|draft|suggest|develop|fix|add|change|convert|plan"
    "|(?:i|we) (?:also |just |only )?(?:need|want|would like))",
    "specifies": "should|must|shall|given|following|input|output|returns?|function|code|script|program",
    "tentative": "considering|wondering|thinking|trying to|i think|might|maybe|probably|hope|wish|not sure|if i|would",
    "hedge": r"^(?:maybe|perhaps)|(?:i|we) (?:might|may)|considering|thinking (?:of|about)",
    "mood": r"^(?:im|i am|were|we are) (?:(?:so|a bit|just|pretty|super|dead|\w+ly) )?"
    r"(?:\w{3,}ed|\w+ing)(?: out| up)?$",
    "lifts": r"^(?:you (?:can|may)|(?:its|it is) (?:fine|ok|okay|alright) to|feel free) .*(?:now|again)$|no longer"
    "|(?:dont|no) (?:need|have) to .*any ?more",
    "next step": "^(?:ill|i will|lets|well|im going to|im gonna)",
    "feeling": "feel(?:s|ing)?|felt|glad|happy|proud|excited|grateful|tired|amazing|awesome|great|cool|nice|fun|lovely",
    "taste": f"{_LIKE}|avoid|avers\\w+|favou?rite|fan|(?:cant|cannot) stand|refuse|rather|into|hobby|passion",
    "own taste": rf"^(?:i|we) (?:\w+ ){{0,2}}(?:{_LIKE}|avoid|refuse) (?!it\b|th(?:at|is|e|ese|ose|em)\b"
    r"|how|your?\b)\w+",
    "kin": "wife|husband|partner|(?:boy|girl)friend|sons?|daughters?|kids?|child(?:ren)?|mum|mom|dad|mother|father"
    r"|parents|brothers?|sisters?|siblings?|family|grand\w+|dogs?|cats?|pets?",
    "life": "live[sd]?|moved|born|grew up|raised|married|divorced|retired|job|works? (?:at|as|in|for)|career|school"
    r"|college|degree|stud(?:y|ying|ent)|allerg\w+|afraid of|years?|house|home|car|named?|vegan"
    "|vegetarian|im from|am from",
    "identity": r"^(?:im|i am|i was) (?:\w+ )?(?:an?|0)",
    "habit": "every|daily|often|sometimes|weekends|a lot|all the time|used to|since",
    "speaker": "^(?:i|im|ive|my)",
    "own": "i|im|ive|my|mine|we|weve|our",
    "person": "^(?:he|hes|she|shes|his|her)",
    "named": rf"^(?!(?:{'|'.join(sorted(STOP_WORDS))}|its|thats|theres|heres|whats|lets|im|ive)\b)(?:\w+ ){{1,3}}"
    r"(?:is|are|had|cant|cannot|doesnt|(?!this|\w+ss\b)\w{2,}s) ",
    "passing": r"(?:is|are|am|im) (?:\w+ )?(?:late|early|here|home|out|back|down|asleep|busy|ready|at the|\w+ing)"
    r"|^(?:i|we) just|yesterday|earlier|last (?:night|weekend)|the other day|lately|rn",
    "musing": r"important|matters?|means?|joy|journey|support|inspir\w+|special|moments?|such|so much|it(?:s| was)",
    "ailment": r"knees?|shoulders?|hips?|ankles?|wrists?|elbows?|neck|bad back|injur\w+|surgery|torn|tore|pain|\w+itis",
    "listener": "you|your|youre|youll",
    "agent did": r"you (?:just |still )?(?:\w+ed|didnt|forgot|put|got|sent|made|took|left|wrote|gave|kept)|youve",
    "fault": "wrong|incorrect|mistaken?|missing|meant|supposed|i (?:asked|said|told)|not|isnt|doesnt|instead",
    "owns up": r"my (?:bad|fault|mistake|error)|on me|i (?!asked|said|told|meant|think)(?:\w+ ){1,4}(?:wrong|mistake)",
}
_PATTERNS = {name: re.compile(rf"\b(?:{pattern})\b") for name, pattern in _CUES.items()}


def tokens(text: str) -> list[str]:
    """Words and the telling punctuation, with one token for any number and one for any quotation."""
    found = _TOKEN.findall(mask_quotations(text).lower().replace("’", "").replace("'", ""))
    return ["0" if token.isdigit() else "_" if token[0] == "_" else token for token in found]


def cues(text: str) -> set[str]:
    plain = " ".join(tokens(text))
    found = {name for name, pattern in _PATTERNS.items() if pattern.search(plain)}
    return found | {"question"} if plain.endswith("?") else found
