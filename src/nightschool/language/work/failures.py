"""Reads the text of an error by patterns alone: whether it is one, what kind, and what of it may be quoted."""

import re
from itertools import takewhile

from nightschool.language.documents.key_sentences import is_directive
from nightschool.language.sanitise import printable
from nightschool.language.sentences import sentences
from nightschool.model.playbook import Category

_READ = 2000  # Characters from each end. An error says what went wrong first or last.
_LINE = 400
_QUOTED = 120


def _status(codes: str) -> str:
    """A number is a status only where one stands: "order 429" and "port 403" are not."""
    cue = r"http(?:/[\d.]+|error)?|status(?:[ _]?code)?|(?:error|response)[ _]?code|^\W*code|\"code|error|returned|got"
    cue += r"|received|responded(?: with)?|failed with"
    return (
        rf"(?:^\W*|\b(?:{cue})\W{{1,4}}|\"code\W{{1,4}})(?:{codes})\b(?![.,-]\d)|[(\[](?:{codes})[)\]]|^\W*(?:{codes})$"
    )


# The most specific first: "403: quota exceeded" is a rate limit, and "invalid API key" a matter of permission.
_PATTERNS: dict[Category, str] = {
    "user_correction": r"\b(?:user|owner) (?:correct(?:ed|ion)|rejected|objected|said|wanted|asked for)"
    r"|\b(?:corrected|rejected) by (?:the )?(?:user|owner)|\bnot what (?:i|the user) ",
    "rate_limit": r"rate[ _-]?limit|too ?many ?requests|quota(?!t)|throttl|resource[ _]?exhausted|payment required"
    r"|\bbilling(?![ _](?:address|name|zip|post|date|id|\w*\.))|(?:usage|request|spend\w*) limit|credit balance"
    rf"|(?:out of|insufficient) credits|{_status('429|402')}",
    "permission_denied": r"\bE(?:ACCES|PERM)\b|permission[ _]?(?:denied|error)|un(?:authori[sz]|authenticat)ed"
    r"|forbidden|access[ _]?(?:is )?denied|not (?:permitted|authori[sz]ed)|authentication ?(?:failed|required|error)"
    r"|(?:insufficient|missing|no|not have(?: the)?) (?:permission|privilege|access\b)|bad credentials"
    rf"|(?:invalid|expired|incorrect)[ _](?:api[ _]key|(?:access )?token|credentials)|{_status('401|403')}",
    "timeout": r"TIMEDOUT|timed[ -]out|(?<!invalid )(?<![-'\"`])time-?out(?! must|['\"`=])|deadline[ _]?exceeded"
    rf"|took too long|{_status('408|504')}",
    "tool_failure": r"command not found|not installed|not recognized as an",  # The tool is at fault, and not the input.
    "missing_context": r"\bENOENT\b|not[ _]?found|no such\b|does(?: not|n.t) exist|\bmissing\b|\bis required\b"
    rf"|(?:could ?n.t|can.t|could not|cannot|unable to) (?:find|locate)|no module named|KeyError|{_status('404')}",
    "wrong_approach": r"\bEINVAL\b|invalid|not (?:a )?valid|unsupported|not (?:supported|allowed)|bad request|malformed"
    r"|(?:unknown|unrecogni[sz]ed|unexpected|wrong|incorrect) (?:keyword|option|flag|argument|param|method|field|type"
    r"|format|approach)|(?:Type|Value|Validation|Syntax) ?Error|cannot be used|(?:must|should) (?:be|match)"
    rf"|does(?: not|n.t) (?:match|add up)|{_status('400|405|415|422')}",
}
_CATEGORIES = {category: re.compile(pattern, re.I | re.M) for category, pattern in _PATTERNS.items()}
# A word inside the name of a file, a field or a missing thing says nothing of what went wrong.
_PART = r"file|folder|directory|field|column|table|key|parameter|argument|property|attribute|variable|module|sheet"
_NAME = re.compile(
    rf"""(?<![\w.-])[\w-]+\.[a-z]{{1,4}}\b(?!\.\w) | (?<!\S)["'(]?(?:\w+:/|[~.]*)/[^\s:]+
    | (?P<kept>(?:\b(?:{_PART}|named)\ |KeyError:\ )(?=["'`])
      | \b(?:no\ such|missing|unknown)\ (?:required\ )?(?:{_PART}):?\ )\S+
    | (?<!\S)(?!command|authenticat|payment|permission|\d)[^\s:,]+(?:\ (?!command)\w+)?
      (?=\ (?:(?:is\ |was\ )?not\ found|does(?:\ not|n.t)\ exist|is\ (?:missing|required)))""",
    re.I | re.X,
)

_LABEL = r"(?:error|err|fatal|failed|failure|exception|npm (?:err!|error))"
_OPENS_AS_ERROR = re.compile(
    rf"""\W*(?: {_LABEL}(?:\s*[:\]!]|\ -\ |\ \d{{3}}\b) | [\w.]*[a-z](?:Error|Exception): | (?-i:E[A-Z]{{4,}}):\ [a-z]
      | npm\ (?:err!|error) | tool_use_error | Traceback\ \(most | exit\ (?:code|status):?\ [1-9]
      | (?:an\ )?error\ (?:occurred|executing|calling|while) | (?:failed|unable)\ to\b
      | (?:\w+\ ){{1,2}}(?:failed:|timed\ out)
      | (?:permission|access)\ denied | rate\ limit\ (?:exceeded|reached) | \S+:\ .{{0,60}}command\ not\ found
      | HTTP\S*\ [45]\d\d\b | [45]\d\d:?\ (?:bad|unauth|forbid|not\ |too\ many|internal|service|gateway|client\ e) )""",
    re.I | re.X,
)
_JSON_ERROR = re.compile(
    r"""\s*\{[^{\[]{0,200}?["'](?: error["']:\s*(?:["']\w|\{\s*["']|true) | (?:ok|success)["']:\s*false
      | status["']:\s*["']error )""",
    re.I | re.X,
)
_JSON_MESSAGE = re.compile(r"""["'](?:message|error|detail|reason)["']:\s*(["'])((?:\\.|(?!\1).){3,400})""")
_WRAPPING = re.compile(
    rf"</?\w*error>|\x1b\[[\d;]*m|^[ \t]*(?:{_LABEL}(?::|(?<=npm err!)|(?<=npm error)) *)+", re.I | re.M
)
_NO_MESSAGE = re.compile(r"exit (?:code|status):? \d+$|code \w+$|Traceback \(|\W*$", re.I)
_RAISED = re.compile(r"^[\w.]*(?:Error|Exception)\b.*", re.M)
_COMPLAINT = re.compile(
    r"""error|exception|fail|n['’]t\b|\b(?:no|not|non|none|cannot|too|already|only|out\ of|insufficient|gave\ up|empty
    |full|down|busy|bad|wrong|zero|stuck|broke\w*|lost|reset|limit|un[a-z]+(?:able|ed|own)|unable|in(?:valid|correct)
    |(?:exceed|expir|refus|reject|declin|crash|abort|conflict|duplicat|mismatch|corrupt|overload|deprecat|bounc|kill
    |block|lock|clos|disabl|violat|requir|deadlock)\w*)\b""",
    re.I | re.X,
)
# Errors often use a word of command to say what was wrong with the call.
_ABOUT_THE_CALL = re.compile(
    r"""\b(?:must|should)\ (?:match|equal|be\ (?:an?|one\ of|at\ (?:least|most)|between|positive|unique|the\ same
      |(?:less|greater|more)\ than|in\ \S+\ format))\b
    | \byou(?:\ (?:do\ not|don.t)\ have|(?:\ have|.ve)?\ (?:exceeded|reached))\b
    | \byour(?=\ (?:\w+\ )?(?:quota|credit|token))
    | \b(?:please\ )?(?:try\ again|retry)\b | \b(?:did|perhaps)\ you\ meant?(?=\ [\w'"`:-]+\??$)""",
    re.I | re.X,
)
_PARTICULAR = re.compile(r"\w+://[^\s'\"]+|[\w.+-]+@[\w.-]+\w|(?<!\w)[~.]*/[\w./~@-]+|[\w.-]+/[\w./-]+\.\w+")
_NUMBERED = re.compile(rf"(?P<status>{_status('[45][0-9][0-9]')})|#?(?:[\w-]*\d[\w-]*)(?:[.,:/]\d[\w-]*)*", re.I)
_BOOKING_CODE = re.compile(r"(?:(?<=\bid )|(?<=reservation )|(?<=booking )|(?<=order )|(?<=ticket ))[A-Z]{5,}\b")

# A person or their guard stopped the call, so it says nothing of the tool.
_REFUSAL = re.compile(
    r"""\buser\ (?:doesn.t\ want|does\ not\ want|denied|declined|rejected|cancel|aborted|interrupted)
    |tool\ use\ was\ rejected
    |(?:interrupted|cancell?ed|aborted|rejected|denied)\ by\ (?:the\ )?user|requires?\ approval|haven.t\ granted
    |permission\ to\ use\ .*\ denied|was\ blocked\.|sibling\ tool\ call""",
    re.I | re.X,
)
# A test, compiler or linter did its job, on code that is still being written.
_FINDING = re.compile(
    r"""\b[1-9]\d*\ (?:tests?\ )?(?:failed|failing|problems?)\b|\bAssertion(?:Failed)?Error
    |^(?:---\ )?FAIL(?:ED)?\b(?!:\ [a-z])
    |\berror\ ?(?:TS\d|\[E\d)|\.\w+:\d+(?::\d+)?:\ (?:error|[A-Z]+\d)|\bFound\ \d+\ errors?|test\ result:\ FAILED""",
    re.M | re.X,
)
_OUTAGE = re.compile(
    r"command not found|not installed|not recognized as an|(?:service|server|tool|temporarily)\W+(?:is )?unavailable"
    rf"|connection refused|ECONNREFUSED|unreachable|not (?:running|connected|configured)|is down|{_status('502|503')}",
    re.I,
)
# What a command can meet again tomorrow. Most others fail over the state of the code, which is about to change.
_SETUP = re.compile(
    r"command not found|not installed|not recognized|missing script|no module named|no rule to make|not a \S+ command"
    r"|(?:unknown|unrecogni[sz]ed|invalid|no such) (?:option|flag|argument|command)|externally.managed",
    re.I,
)


def categorise(error: str) -> Category:
    """By its message, or failing that by all of it: a trace may name `timeout.py` on its way to another error."""
    texts = (_NAME.sub(r"\g<kept>#", text) for text in (headline(error), _ends(error)))
    found = (name for text in texts for name, cue in _CATEGORIES.items() if cue.search(text))
    return next(found, "tool_failure")


def reads_as_error(output: str) -> bool:
    """For hosts that flag none. Output that only mentions an error does not open as one."""
    return bool(_OPENS_AS_ERROR.match(output[:_LINE]) or _JSON_ERROR.match(output[:_LINE]))


def is_incidental(error: str) -> bool:
    """Whether it is a refusal or a failing check, neither of which is a lesson about the tool."""
    return bool(_REFUSAL.search(error[:_LINE]) or _FINDING.search(_ends(error)))


def is_outage(error: str) -> bool:
    """Whether it says that the tool is not there to be used, which one success disproves."""
    return _OUTAGE.search(error) is not None


def blames_setup(error: str) -> bool:
    return _SETUP.search(error) is not None


def headline(error: str) -> str:
    """The line that says what went wrong."""
    text = _ends(error)
    if text.lstrip().startswith("{") and (message := _JSON_MESSAGE.search(text)):
        return printable(message[2])
    lines = [printable(line[:_LINE]) for line in _WRAPPING.sub("", text).splitlines()]
    lines = [line for line in lines if not _NO_MESSAGE.match(line)]
    raised = _RAISED.findall(text)[-1:] if "Traceback (" in text else []
    return printable(next(iter(raised or filter(_complains, lines)), "".join(lines[:1]))[:_LINE])


def masked(text: str) -> str:
    """With `#` for each id, number, path and address, so that the same error reads the same each time."""
    plain = _BOOKING_CODE.sub("#", _PARTICULAR.sub("#", text))
    return re.sub("#(?: #)+", "#", _NUMBERED.sub(lambda found: found["status"] or "#", plain))


def quotable(message: str) -> str:
    """Its opening sentences, as far as they only complain. Whoever wrote it may be trying to steer the agent."""
    return clipped(" ".join(takewhile(_only_complains, sentences(message))).rstrip("."), _QUOTED)


def clipped(text: str, length: int) -> str:
    line = printable(text[: 4 * length])
    return line if len(line) <= length else f"{line[:length].rpartition(' ')[0] or line[: length - 1]}…"


def _only_complains(sentence: str) -> bool:
    return _complains(sentence) and not is_directive(_ABOUT_THE_CALL.sub("#", sentence))


def _complains(line: str) -> bool:
    return any(cue.search(line) for cue in (_COMPLAINT, _OUTAGE, _SETUP, *_CATEGORIES.values()))


def _ends(text: str) -> str:
    return text if len(text) <= 2 * _READ else f"{text[:_READ]}\n{text[-_READ:]}"
