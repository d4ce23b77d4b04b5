"""Keeps recorded text inert in a prompt or a terminal, and recognises our own context when it comes back."""

import re

OPENING = "<nightschool-context>"
CLOSING = "</nightschool-context>"

# Controls, which drive terminals; and direction marks, zero-width spaces and tag characters, which hide text.
_HIDDEN = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\U000e0000-\U000e007f]"
)
_TAG = re.compile(r"[<＜](?=\s?[/|｜]|[!?<\w])(?!\d)")
_TEMPLATE_TOKEN = re.compile(r"\[(/?(?:INST|SYSTEM_PROMPT|AVAILABLE_TOOLS|TOOL_[A-Z]+))\]", re.IGNORECASE)
_ECHOED_BLOCK = re.compile(rf"{OPENING}\r?\n[^<]*+(?:<(?!/?nightschool-context>)[^<]*+)*+{CLOSING}\s*")
_ECHOED_LINE = re.compile(r"^[ \t>]*(?:- )?\[\d{4}-\d\d-\d\d · [^\]\n]{1,1200}\] .*\n?", re.MULTILINE)


def printable(text: str) -> str:
    """One line, with nothing in it that a reader cannot see."""
    return _HIDDEN.sub("", " ".join(text.split()))


def inert(text: str) -> str:
    """One line that can open or close no tag, and holds no chat-template token."""
    return _TEMPLATE_TOKEN.sub(r"(\1)", _TAG.sub("&lt;", printable(text)))


def context_line(day: str, label: str, text: str) -> str:
    return f"- [{day} · {inert(label).replace(']', ')')}] {inert(text)}"


def without_echo(text: str) -> str:
    """The text less any context that we wrote, whether as a whole block or as single lines."""
    if OPENING in text:
        text = _ECHOED_BLOCK.sub("", text)
    return _ECHOED_LINE.sub("", text) if " · " in text else text
