"""Splits a message into greeting, body and sign-off, and drops its quoted thread and signature."""

import re
from typing import NamedTuple

_THREAD_OR_SIGNATURE = re.compile(
    r"""^[ \t]{0,8}(?: (?:--|[-_]{8,})[ \t]*$ | [-_= ]{0,40}(?:begin\ )?(?:forwarded|original)\ message
    | (?:on|am|le|el|op|il)\ .{0,200}\n?.{0,200}\b(?:wrote|schrieb.{0,100}|écrit|escribió|schreef|scritto)\ ?:[ \t]*$
    | \*{0,2}(?:from|von|de):.{1,200}\n\*{0,2}(?:to|sent|date|subject|cc|gesendet|envoyé|enviado)\ ?:
    | sent\ from\ (?:my|mail|outlook|yahoo)\b.{0,40}$ | get\ outlook\ for\b
    | confidentiality\ notice | this\ (?:e-?mail|message)\b.{0,80}\bconfidential )""",
    re.I | re.M | re.X,
)
_QUOTED_LINE = re.compile(r"^[ \t]{0,8}>.*\n?", re.M)
_CONTACT = re.compile(r"\d[\d ().-]{6,20}\d|\w@\w|https?://|www\.|\w\.(?:com|org|net|io|co)\b| [|·] ")

_GREETING = re.compile(
    r"""(?P<word>(?i:(?:hi|hello|hey)(?:\ there)?|hiya|howdy|dear|greetings|good\ (?:morning|afternoon|evening)
    |hola|hallo|bonjour|salut|ciao))\b ,?(?:\ (?:(?:Mrs?|Ms|Dr|Prof)\.|[^\s,.!:—–]{1,30})){0,3}?
    (?:[,!:.]|\ ?[—–]|\ -|(?=\n))\s*""",
    re.X,
)
_NAME = r"[A-ZÀ-Þ][\w.'’-]{0,30}(?:\ (?:[A-ZÀ-Þ&][\w.'’-]{0,30}|team|at|from|and)){0,4}"
_CLOSING = r"""(?i:(?:(?:best|kind|kindest|warm|warmest)\ )?regards|best(?:\ wishes)?|all\ the\ best|cheers|warmly
    |(?:yours\ )?sincerely|yours(?:\ truly|\ faithfully)?|(?:many\ )?thanks(?:\ again)?|thank\ you|take\ care
    |talk\ soon|speak\ soon|respectfully)"""
# A well-known closing, any short one with a comma and a name, or just a name. Then come the job and address.
_SIGN_OFF = re.compile(
    rf"""(?P<words> (?:(?<=\n)|(?<=[.!?]\ )) {_CLOSING} (?:[,.!]?\n{{1,2}}{_NAME} | ,\ {_NAME} | [,.!]?)
    | (?<=\n)[A-Z][\w'’ ]{{1,24}},\n{_NAME} | (?:(?<=\n)[—–~]|(?<=[.!?]\ )[—–~-]|(?<=\n\n)-)\ ?{_NAME}
    | (?<=[.!?]\n\n){_NAME}(?<![.])(?=\Z) )
    (?P<signature>(?:\n{{1,2}}(?!P\.?S\b)[^\n]{{0,99}}(?:[^\n.!?]|Inc\.|Ltd\.)){{0,8}}) \Z""",
    re.X,
)
_ENDING = 1000  # Characters, in which a sign-off is looked for.
_SIGNATURE_LINE = 70  # Characters. A longer line is prose.


class Reply(NamedTuple):
    greeting: str  # Without the name that followed it.
    body: str
    sign_off: str
    has_signature: bool  # Whether lines of contact details came straight after the sign-off.


def read_reply(text: str) -> Reply:
    text = "\n".join(line.rstrip() for line in text.splitlines())
    text = _QUOTED_LINE.sub("", _own_part(text)).strip()
    greeting = _GREETING.match(text)
    body = text[greeting.end() :] if greeting else text
    opening = greeting["word"].capitalize() if greeting else ""
    if closing := _SIGN_OFF.search(body, max(len(body) - _ENDING, 0)):
        words = re.sub(r"[,.!]?\n+", ", ", closing["words"]).rstrip(",.!")
        return Reply(opening, body[: closing.start()].strip(), words, bool(closing["signature"]))
    return Reply(opening, _without_contact_block(body), "", False)


def _own_part(text: str) -> str:
    """What comes before the thread, or else what was written beneath it."""
    start = _THREAD_OR_SIGNATURE.search(text)
    if start and not text[: start.start()].strip() and _QUOTED_LINE.search(text):
        text = text[start.end() :]
        start = _THREAD_OR_SIGNATURE.search(text)
    return text[: start.start()] if start else text


def _without_contact_block(body: str) -> str:
    """A signature with no mark before it: a last paragraph of short lines, with a number or an address in it."""
    rest, _, last = body.rpartition("\n\n")
    labels = all(len(line) <= _SIGNATURE_LINE and line[:1] not in "-*•" for line in last.splitlines())
    several = "\n" in last or " | " in last
    return rest.strip() if rest and labels and several and _CONTACT.search(last) and last[-1] not in ".!?" else body
