"""Hides what its form shows to be pasted or quoted. Every character keeps its place, so spans fit the original."""

import re

_FENCE = re.compile(r'(```|~~~|""").*?(?:\1|\Z)|^/\*.*?(?:\*/|\Z)', re.S | re.M)
_INLINE = {"b", "code", "em", "i", "kbd", "mark", "s", "span", "strong", "u"}  # Part of a sentence.
_TAG = re.compile(r"<(/?)([A-Za-z][\w:-]{0,60})(?:\s[^<>]{0,300})?>")
_MAIL = re.compile(
    r"""^[ \t]{0,8}(?: [-_= ]{0,40}(?:begin\ )?(?:forwarded|original)\ message | on\ .{5,200}\ wrote:
    | (?:from|subject):\ .{0,200}\n(?:\r?\n)?(?:to|sent|date|subject|from|cc|hi|hello)\b | dear\ [\w. ]{2,40},\r?$ )""",
    re.I | re.M | re.X,
)
_LINES = {
    "block quote, table or shell": r"[>|$] | \#!",
    "timestamp": r"\[?\d{4}[-/]\d\d[-/]\d\d[T\ ]\d | \[?\d\d?:\d\d:\d\d | \[\d[\d/.,:\ ]{3,20}[AP]?M?\]",
    "log level": r"\[?(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|FAILED)\b",
    "tool message": r"npm\ (?:ERR|WARN) | (?:error|warning|fatal)[:\[]",
    "stack": r"Traceback\ \( | File\ \" | at\ [\w.$<>]+\ ?\( | Caused\ by: | [\w.]*(?:Error|Exception): | \S+:\d+:",
    "transcript": r"(?i:user|assistant|customer|client|agent|human|ai|bot|system|me|him|her|them|speaker\ \d|[qa]):\ ",
    "code": r"// | /\* | [{}] | @@ | \"[\w-]+\": | (?:def|class|function)\ \w+[(:] | .*(?:\{|\);)\r?$",
    "assignment or call": r"[\w.]+\ =\ \S+$ | (?:[\w.]+\ =\ )?[\w.]+\(.*\)\r?$",
}
_INDENTED = r"(?:[ ]{4}|\t)[ \t]*+(?![-*•\d])"  # Code, unless it is a nested list.
_LINE = re.compile(rf"^(?:{_INDENTED}|[ \t]*+(?:{'|'.join(_LINES.values())})).*", re.M | re.X)

# An apostrophe inside a word neither opens nor closes a quotation.
_QUOTATION = re.compile(
    r"""(?<!\w)(?: "[^"]++" | “[^“”]++” | «[^«»]++» | `[^`\n]++`
    | ['‘](?=[^\W\d])(?:[^'‘’\n]|(?<=\w)['’](?=\w))++['’](?!\w) )""",
    re.X,
)


def without_pasted(text: str) -> str:
    """Line breaks in place of code, wrapped blocks and logs. Quoted mail is cut off, since it runs to the end."""
    text = _without_wrapped(_FENCE.sub(_blank, text))
    if mail := _MAIL.search(text):
        text = text[: mail.start()]
    return _LINE.sub(_blank, text)


def mask_quotations(text: str) -> str:
    """`_` in place of each quoted character, so that no pattern matches inside quotation marks."""
    return _QUOTATION.sub(lambda match: match[0][0] + "_" * (len(match[0]) - 2) + match[0][-1], text)


def quotation_end(text: str, start: int) -> int | None:
    """Where the quotation that opens at `start` ends, if one does."""
    quotation = _QUOTATION.match(text, start)
    return quotation.end() if quotation else None


def _without_wrapped(text: str) -> str:
    """One pass over the tags: a pattern would search to the end again from each tag that is never closed."""
    tags = [tag for tag in _TAG.finditer(text) if tag[2].lower() not in _INLINE]
    last_closed = {tag[2]: tag.end() for tag in tags if tag[1]}
    kept, done, inside, depth = [], 0, "", 0
    for tag in tags:
        closes, name = tag.groups()
        if depth and name == inside:
            depth += -1 if closes else 1
            if not depth or tag.end() == last_closed[name]:
                kept.append("\n" * (tag.end() - done))
                done, depth = tag.end(), 0
        elif not depth and not closes and last_closed.get(name, 0) > tag.end():
            kept.append(text[done : tag.start()])
            done, inside, depth = tag.start(), name, 1
    return "".join(kept) + text[done:]


def _blank(match: re.Match[str]) -> str:
    return "\n" * len(match[0])
