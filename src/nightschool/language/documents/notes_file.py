"""Turns a file of instructions or notes into statements that each stand alone."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from nightschool.language.documents.key_sentences import LEANS
from nightschool.language.documents.markdown import Block, blocks, plain
from nightschool.language.sentences import sentences
from nightschool.model.memories import Kind

_LONGEST = 600  # Characters. More is a passage, and no single rule or fact.
_SHELLS = ("", "sh", "bash", "zsh", "shell", "console", "powershell")
_SCRIPT_LINES = 4  # Commands with no comments are read as the steps of one job, up to this many.
_COMMAND = re.compile(r"(?:\$ )?([\w.~][^#]*?)(?: # *(.+))?")

_FORBIDS = re.compile(
    r"(?:(?:you )?(?:must|should) )?(?:never(?: ever)?|do ?n[o'’]?ts?|not|forbidden|prohibited|not allowed)(?: do.*)?"
    r"|(?:things|what)\b.*\b(?:never|not)\b.*",
    re.I,
)
_AVOIDS = re.compile(r"(?:.* to )?avoid|anti-?patterns", re.I)
_REQUIRES = re.compile(r"(?:(?:you )?(?:must|should) )?always(?: do.*)?", re.I)
_OPENINGS = {"Never": _FORBIDS, "Avoid": _AVOIDS, "Always": _REQUIRES}
_HAS_OPENING = re.compile(r"(?:never|always|avoid|do ?n[o'’]?t|no)\b", re.I)
_FIRST_PERSON = re.compile(r"(?:i|we|my|our|call me)\b", re.I)

# Headings that tell what sort of thing follows, and nothing of its subject.
_EMPTY_LABEL = re.compile(
    r"(?:(?:general|important|other|key|my|our|project|house|ground) )*"
    r"(?:rules|notes?|guidelines|instructions|overview|preferences|goals|facts|general|important|misc\w*"
    r"|about(?: \w+)?|dos?)|.*\.md|",
    re.I,
)
_KINDS: dict[Kind, re.Pattern[str]] = {
    "goal": re.compile(r"(?<!non-)\b(?:goals?|objectives?)$", re.I),
    "preference": re.compile(r"\b(?:preferences|(?:dis)?likes?|prefer)$", re.I),
    "rule": re.compile(r"\b(?:rules|conventions|guidelines|style|dos?)$", re.I),
}
_SKIPPED_SECTION = re.compile(r"(?:table of )?contents|licen[cs]e|changelog|examples?|references|see also", re.I)
_NOT_A_STATEMENT = re.compile(r"\[[xX]\] |@\S+$|https?://\S+$|this (?:file|document|guide) |.*[?:]$|[\W\d_]*$", re.I)
_LINK_ALONE = re.compile(r"\[[^\[\]]*\]\([^()]*\)")
_DECORATION = re.compile(r"^(?:\[ \] |[^\w`\"'“@\[.$/~(❌🚫✗-]+)")
_NOTE_END = re.compile(r"^(.{0,60})\n(?=[A-Z*])", re.M)  # A short line was ended on purpose, and a long one wrapped.
_OBLIGES = re.compile(r"\b(?:must|should|never|always|do not|don.t)\b", re.I)
_CROSS = re.compile(r"^[❌🚫✗][^\w`]*")


class Item(NamedTuple):
    text: str
    """The statement, with what its heading adds."""
    bare: str
    """Its own words alone, which tell its kind best."""
    kind: Kind | None
    """Its kind, where its place in the file settles that."""


def read_notes(text: str) -> list[Item]:
    found = (_item(said, block) for block in blocks(text) if _is_wanted(block) for said in _statements(block))
    return list({item.text: item for item in found if len(item.text) <= _LONGEST and " " in item.text}.values())


def _is_wanted(block: Block) -> bool:
    return not any(map(_SKIPPED_SECTION.fullmatch, block.headings)) and not _LINK_ALONE.fullmatch(block.text)


def _statements(block: Block) -> list[str]:
    if block.form == "code":
        return list(_commands(block))
    found: list[str] = []
    for line in _NOTE_END.sub("\\1\0", block.text).split("\0"):
        for place, sentence in enumerate(sentences(plain(line))):
            if found and ((place and block.form != "paragraph") or LEANS.match(sentence)):
                found[-1] += f" {sentence}"
            else:
                found.append(sentence)
    bare = (_DECORATION.sub("", said) for said in found)
    return [said for said in bare if not _NOT_A_STATEMENT.match(said)]


def _commands(block: Block) -> Iterator[str]:
    """Shell commands are worth knowing, where something says what they are for. Other code is an example."""
    lines = [line.strip() for line in block.text.replace("\\\n", " ").splitlines() if line.strip()]
    purpose, unexplained = "", []
    for line in lines if block.language in _SHELLS else ():
        if line.startswith("#"):
            purpose = line.lstrip("# ")
        elif not (command := _COMMAND.fullmatch(" ".join(line.split()))) or line.endswith(("/", "{", ":")):
            return
        elif command[2] or purpose:
            yield f"{command[2] or purpose}: `{command[1]}`"
        else:
            unexplained.append(f"`{command[1]}`")
    if 0 < len(unexplained) <= _SCRIPT_LINES and (block.leads or block.headings):
        yield ", ".join(unexplained)


def _item(said: str, block: Block) -> Item:
    # Only the nearest heading counts, since those above it name the file or a broad part of it.
    labels = [re.sub(r"^[^\w`]+|[\s:]+$", "", label) for label in (*block.headings[-1:], *block.leads)]
    above = [label for label in block.headings[:-1] if _opening(label)]
    kind: Kind | None = next((k for label in labels[::-1] for k, form in _KINDS.items() if form.search(label)), None)
    if labels and (word := _opening(labels[-1])):
        said, kind, labels = _opened_with(word, _CROSS.sub("", said)), "rule", labels[:-1]
    elif _CROSS.match(said):
        said, kind = _opened_with("Avoid", _CROSS.sub("", said)), "rule"
    elif block.form == "code":
        kind = "fact"
    elif _FIRST_PERSON.match(said) and not block.leads:
        labels = []
    elif _OBLIGES.search(said):
        kind = kind or "rule"
    subjects = [label for label in (*above, *labels) if not _EMPTY_LABEL.fullmatch(label)]
    return Item(": ".join([*subjects, said]), said, kind or ("fact" if block.form == "row" else None))


def _opening(label: str) -> str | None:
    return next((word for word, form in _OPENINGS.items() if form.fullmatch(label)), None)


def _opened_with(word: str, text: str) -> str:
    """Under "Never", "Push to main" is "Never push to main". What says so itself is left alone."""
    if _HAS_OPENING.match(text) or _FIRST_PERSON.match(text):
        return text
    return f"{word} {text[0].lower() + text[1:] if text.partition(' ')[0].istitle() else text}"
