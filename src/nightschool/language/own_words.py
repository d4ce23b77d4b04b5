"""Tells a speaker's own sentences from what they pasted, quoted or handed over to work on."""

import re
from collections.abc import Iterator

from nightschool.language.sentences import sentences

_FENCE = re.compile(r'(```|~~~|""").*?(?:\1|\Z)', re.S)
_TAG = re.compile(r"<(/?)([A-Za-z][\w:-]{0,60})(?:\s[^<>]{0,300})?>")
_MAIL = re.compile(
    r"""^[ \t]{0,8}(?: [-_= ]{0,40}(?:begin\ )?(?:forwarded|original)\ message | on\ .{5,200}\ wrote:
    | (?:from|subject):\ .{0,200}\n(?:\r?\n)?(?:to|sent|date|subject|from|cc|hi|hello)\b | dear\ [\w. ]{2,40},\r?$ )""",
    re.I | re.M | re.X,
)
_PASTED_LINES = (
    r"[>|$] | \#!",  # Block quotes, tables and shell commands.
    r"\[?\d{4}[-/]\d\d[-/]\d\d[T\ ]\d | \[?\d\d?:\d\d:\d\d | \[\d[\d/.,:\ ]{3,20}[AP]?M?\]",
    r"\[?(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|FAILED|PASSED)\b | npm\ (?:ERR|WARN) | (?:error|warning|fatal)[:\[]",
    r"Traceback\ \( | File\ \" | at\ [\w.$<>]+\ ?\( | Caused\ by: | [\w.]*(?:Error|Exception|Warning): | \S+:\d+:",
    r"(?i:user|assistant|customer|client|agent|human|ai|bot|system|me|him|her|them|speaker\ \d|[qa]):\ ",
    r"// | /\* | \{ | \} | @@ | \"[\w-]+\": | (?:def|class|function)\ \w+[(:] | [\w.]+\ [-+:]?=\ \S+$ | .*(?:\{|\);)\r?$",
    r"(?<=[ ]{4}|...\t)(?![-*•\d])",  # Indented code, but not a nested list.
)
_PASTED_LINE = re.compile(rf"^[ \t]*+(?:{'|'.join(_PASTED_LINES)}).*", re.M | re.X)

# An apostrophe inside a word neither opens nor closes a quotation.
_QUOTATION = re.compile(
    r"""(?<!\w)(?: "[^"]{1,5000}" | “[^“”]{1,5000}” | «[^«»]{1,5000}» | `[^`\n]{1,200}`
    | ['‘](?=[^\W\d])(?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,2000}+['’](?!\w) )""",
    re.X,
)
_CLOSING_MARKS = {'"': '"', "'": "'", "“": "”", "‘": "’", "«": "»"}
_LONGEST_PHRASE = 200  # A rule may quote a sign-off or a disclaimer. Anything longer is a document.

_EDIT = r"""proof-?read|translate|re-?write|re-?phrase|re-?word|paraphrase|summari[sz]e|polish|shorten|condense|tl;?dr
    |(?:fix|check|correct|improve)\ (?:the\ |my\ )?(?:grammar|spelling|typos|english|wording|tone)"""
_WORK = rf"""{_EDIT}|edit|fix|check|correct|improve|review|rate|grade|critique|classify|analy[sz]e|explain|continue|complete
    |finish|convert|turn|make|format|extract|reply|respond|answer|read|look|solve|expand|simplify|tidy|clean|send|post|say
    |write|draft|repeat|type|text|tell|what|how|is|does|thoughts"""
_ASKING = r"^\W*(?:(?:please|pls|now|ok|okay|also|just|hi|hey|(?:can|could|would|will)\ (?:you|u)|help\ me)\W+){0,4}"
_WRITING = r"""e-?mail|message|text|letter|essay|draft|post|review|note|bio|story|paragraph|sentence|passage|transcript
    |reply|comment|article|poem|lyrics|tweet|dm|ticket|log|output|error|prompt|example|excerpt|quote|cv|resume|complaint"""
_SAID = r"wrote|writes|said|says|sent|replied|asked|asks|posted|texted|emailed|messaged|reads|goes|told\ me"
_HANDS_OVER = re.compile(
    rf"""{_ASKING}(?:{_WORK})\b[^:]{{0,200}}:(?!\S\S?\d|//|\d)
    | \b(?:{_SAID}|(?:{_WRITING})s?)\b(?:\ (?:this|me|us|back|from|to|i|we)\b[^:]{{0,60}})?:(?!\d|//)
    | \b(?:here['’]?s|here\ is|this\ is|below\ is|got\ this)\b[^:]{{0,60}}\b(?:{_WRITING}|{_SAID}|from)\b[^:]{{0,80}}:
    | {_ASKING}(?:{_EDIT})\b(?:.{{0,40}}\b(?:this|these)\b|\ (?:in)?to\b|\W*$)
    | \b(?:(?:the\ following|this)\ (?:{_WRITING})\W*$|the\ following\b[^:]{{0,100}}:|(?:{_WRITING})\ below\b)""",
    re.I | re.X,
)
_HANDS_BACK = re.compile(rf"{_ASKING}(?:{_WORK})\b.{{0,40}}\b(?:the|{_WRITING})\ above\b", re.I | re.X)
# These introduce the speaker's own rules or facts, though they may name the same work.
_INTRODUCES_OWN = re.compile(
    r"""\b(?:rules?|preferences|conventions|about\ (?:me|us)|remember|in\ mind|from\ now\ on|going\ forward|in\ future
    |always|never|whenever|when\ you|(?:for|in|on)\ (?:all|every|any)|(?:like|as)\ i\ said|(?:side|quick|one)\ note)\b
    |^\W*(?:please\ |make\ a\ )?note\b""",
    re.I | re.X,
)
_REPORTED = re.compile(rf"""^\W*["'“‘«]_+["'”’»]\W*(?:$|\w+\ (?:{_SAID})\b)|\b(?:{_SAID}),?\ ["'“‘«]_{{12}}""", re.X)
_HEAD = 300  # A sentence says what it is about within this many characters.


def own_words(text: str) -> list[str]:
    """The sentences that the speaker says for themselves, each a substring of the text."""
    return [text[start:end] for start, end in own_spans(text)]


def own_spans(text: str) -> list[tuple[int, int]]:
    """Where each of those sentences starts and ends."""
    masked = mask_quotations(_without_pasted(text))
    spans: list[tuple[int, int]] = []
    handed_until = 0
    for start, end in _sentence_spans(masked):
        head = masked[start : min(end, start + _HEAD)]
        if end <= handed_until:
            continue
        cue = _HANDS_OVER.search(head)
        if cue and not _INTRODUCES_OWN.search(head, 0, cue.end()):
            if cue.start() or cue[0].endswith(":"):
                spans.append((start, start + cue.end()))
            handed_until = max(end, _end_of_handed(text, start + cue.end(), end))
        elif _HANDS_BACK.search(head):
            spans = [(start, end)]
        elif "_" * _LONGEST_PHRASE not in masked[start:end] and not _is_reported(head):
            spans.append((start, end))
    return spans


def mask_quotations(text: str) -> str:
    """The same length of text, with `_` for each quoted character, so that no pattern matches inside quotation marks."""
    return _QUOTATION.sub(lambda match: match[0][0] + "_" * (len(match[0]) - 2) + match[0][-1], text)


def _is_reported(sentence: str) -> bool:
    found = _REPORTED.search(sentence)
    return found is not None and not re.search(r"\b(?:if|when|whenever)\b", sentence[: found.start()], re.I)


def _sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    end = 0
    for sentence in sentences(text):
        start = text.index(sentence, end)
        end = start + len(sentence)
        yield start, end


def _end_of_handed(text: str, cue_end: int, sentence_end: int) -> int:
    """Handed text ends with its closing mark. With no marks there is no telling, so it takes the rest."""
    opening = text[cue_end : cue_end + 10].lstrip(" \t\r\n.?:")
    if opening.startswith(("```", '"""', "~~~", "<", ">")):
        return sentence_end  # The block is already left out.
    mark = _CLOSING_MARKS.get(opening[:1])
    quotation = mark and _QUOTATION.match(text, text.index(opening[0], cue_end))
    return quotation.end() if quotation else len(text)


def _without_pasted(text: str) -> str:
    """The same length of text, with line breaks in place of code, wrapped blocks, mail and logs."""
    text = _without_wrapped(_FENCE.sub(_blank, text))
    if mail := _MAIL.search(text):
        text = text[: mail.start()]
    return _PASTED_LINE.sub(_blank, text)


def _without_wrapped(text: str) -> str:
    tags = list(_TAG.finditer(text))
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
