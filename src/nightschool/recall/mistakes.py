"""Writes the part of `MISTAKES.md` that is between our markers. The rest of the file is people's own."""

import re
from collections.abc import Sequence
from datetime import datetime, tzinfo
from pathlib import Path

from nightschool.language.sanitise import printable
from nightschool.model.feedback import FeedbackGroup
from nightschool.model.memories import Memory
from nightschool.model.playbook import DURING
from nightschool.store.files import read_exactly, replace_file

BEGIN, END = "<!-- nightschool:begin -->", "<!-- nightschool:end -->"
LISTED = 50  # In each section. An agent may be given the whole file to read.

_NOTICE = "<!-- Nightschool rewrites what is between its markers. Keep your own notes outside them. -->"
_FEEDBACK, _FAILURES = "## Rejected or edited lately", "## Recent corrections and failures"
# A code span stays as it is, if it would be harmless even where it was not read as one.
_MARKUP = re.compile(r"(?P<code>(?<!`)`[^\\`\[\]<&@]+`(?!`))|[\\`*\[\]<>&|~@$]|(?<![^\W_])_|_(?![^\W_])")
_LINE = r"(?:^|(?<=\A\ufeff))[ \t]*({})[ \t]*(?:\r?\n|\Z)"
_MARKER = re.compile(_LINE.format(f"{BEGIN}|{END}"), re.M)
_ENTRY = r"- \d{4}-\d\d-\d\d · [^·\n]+ · [^\r\n]*"
_OURS = re.compile(_LINE.format("|".join((BEGIN, END, _NOTICE, _FEEDBACK, _FAILURES, _ENTRY))), re.M)


def escape(text: str) -> str:
    """One line that renders as the text it is, with no link, image or HTML, and so with no marker."""
    return _MARKUP.sub(lambda mark: mark["code"] or ("&lt;" if mark[0] == "<" else f"\\{mark[0]}"), printable(text))


def write_mistakes(path: Path, groups: Sequence[FeedbackGroup], failures: Sequence[Memory], zone: tzinfo) -> bool:
    def entry(at: datetime, label: str, text: str) -> str:
        return f"- {at.astimezone(zone):%Y-%m-%d} · {escape(label)} · {escape(text)}"

    sections = {
        _FEEDBACK: [entry(group.last_seen, _counts(group), _described(group)) for group in groups[:LISTED]],
        _FAILURES: [entry(memory.at, str(memory.category).replace("_", " "), _told(memory)) for memory in failures],
    }
    lines = [line for title, entries in sections.items() if entries for line in ("", title, "", *entries)]
    target = path.resolve()
    # A cloned repository could hold a link to any file of the user's.
    if path.is_symlink() and not (target.is_relative_to(path.parent.parent) and target.suffix == ".md"):
        raise PermissionError(f"{path} links to something other than a Markdown file in its folder")
    return replace_file(target, spliced(read_exactly(target) or "# Mistakes\n", [_NOTICE, *lines, ""]))


def spliced(text: str, lines: Sequence[str]) -> str:
    """The text with these lines between its markers, in its own line endings."""
    newline = "\r\n" if "\r\n" in text else "\n"
    body = "".join(line + newline for line in lines)
    markers = list(_MARKER.finditer(text))
    if [marker[1] for marker in markers] == [BEGIN, END]:
        return text[: markers[0].end()] + body + text[markers[1].start() :]
    # With no sound pair there is no telling where our part ends. Only lines that we write are taken out, or erased
    # words would stay in them for good.
    notes = _OURS.sub("", text)
    gap = newline if notes.endswith("\n") else 2 * newline
    return f"{notes}{gap}{BEGIN}{newline}{body}{END}{newline}"


def _told(failure: Memory) -> str:
    """An error's request is there only to find it by."""
    return failure.text.partition(DURING)[0] if failure.kind == "error" else failure.text


def _counts(group: FeedbackGroup) -> str:
    return ", ".join(f"{verdict} {count}x" for verdict, count in sorted(group.verdicts.items(), reverse=True))


def _described(group: FeedbackGroup) -> str:
    said = "; ".join(f"“{text}”" for text in group.reasons or group.decisions)
    example = f", as for “{group.decisions[0]}”" if group.reasons and group.decisions else ""
    return said + example
