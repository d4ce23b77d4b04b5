"""Tells a speaker's own sentences from what they pasted, quoted or handed over to work on."""

import re
from collections.abc import Iterator

from nightschool.language.sentences import sentences
from nightschool.language.stating.pasted import mask_quotations, quotation_end, without_pasted

_HEAD = 300  # A sentence says what it is about within this many characters.
_DOCUMENT = "_" * 200  # A rule may quote a sign-off or a disclaimer. A longer quotation is a document.

_ASKING = r"^\W*+(?:(?:please|pls|now|ok|okay|also|just|hi|hey|(?:can|could|would|will)\ (?:you|u)|help\ me)\W++){0,4}"
_EDIT = r"""proof-?read|translate|re-?write|re-?phrase|re-?word|paraphrase|summari[sz]e|polish|shorten|condense|tl;?dr
    |(?:fix|check|correct|improve)\ (?:the\ |my\ )?(?:grammar|spelling|typos|english|wording|tone)"""
_WORK = rf"""{_EDIT}|edit|fix|check|correct|improve|review|rate|grade|critique|classify|analy[sz]e|explain|continue
    |complete|finish|convert|turn|make|format|extract|reply|respond|answer|read|look|solve|expand|simplify|tidy|clean
    |send|post|say|write|draft|repeat|type|text|tell|what|how|is|does|thoughts"""
_WRITING = r"""e-?mail|message|text|letter|essay|draft|post|review|note|bio|story|paragraph|sentence|passage|transcript
    |reply|comment|article|poem|lyrics|tweet|dm|ticket|log|output|error|prompt|example|excerpt|quote|cv|resume|complaint
    |caption|slogan|tagline|headline|title|question|problem|scenario"""
_SAID = r"wrote|writes|said|says|sent|replied|asked|asks|posted|texted|emailed|messaged|reads|goes|told\ me"
_STANDING = r"from\ now\ on|going\ forward|in\ (?:the\ )?future|whenever|by\ default"

# What follows one of these is to be worked on, whatever else the sentence says.
_ASKS_FOR_EDIT = re.compile(
    rf"""{_ASKING}(?:{_EDIT})\b
    (?: [^:]{{0,200}}:(?!\d) | (?!.*\b(?:{_STANDING})\b)(?:.{{0,40}}\b(?:this|these)\b|\ (?:in)?to\ \w+|\W*$) )""",
    re.I | re.X,
)
_HANDS_OVER = re.compile(
    rf"""(?: {_ASKING}(?:{_WORK})\b[^:]{{0,200}}
      | \b(?:{_SAID}|{_WRITING})\b(?:\ (?:this|me|us|back|from|to|i|we|ideas?)\b[^:]{{0,60}})?
      | \b(?:here['’]?s|here\ is|this\ is|below\ is|got\ this)\b[^:]{{0,60}}\b(?:{_WRITING}|{_SAID}|from)\b[^:]{{0,80}}
      | \bthe\ following\b[^:]{{0,100}} | ^from\ [^:]{{1,60}}
    ):(?!\d|//)
    | \b(?:(?:the\ following|this)\ (?:{_WRITING})\W*$|(?:{_WRITING})\ below\b)
    | ^(?:here['’]?s|here\ is|below\ is)\b.{{0,60}}\b(?:{_WRITING}|{_SAID})\b""",
    re.I | re.X,
)
_HANDS_BACK = re.compile(rf"{_ASKING}(?:{_WORK})\b.{{0,40}}\b(?:the|{_WRITING})\ above\b", re.I | re.X)
# A request about the wording of "this" or "that", which may stand on either side of it.
_THIS = rf"(?:this|that|the\ above)(?:\ (?:{_WRITING}|wording|phrase|line))?"
_ABOUT_WORDING = re.compile(
    rf"""(?:^|(?<=[,;—–-]\ )){_ASKING[1:]}(?: (?:{_EDIT})\ (?:(?:in|of|on)\ )?{_THIS}\b
      | (?:make|does|do|did|would|how\ does)\ {_THIS}\ (?:sound|read|come\ across)\b(?!\ like\ an?\ )
      | (?:{_EDIT})(?:\ (?:in)?to\ \w+)?(?:,?\ please)?\W*$
      | make\ {_THIS}\ (?:(?:a\ bit|more|less)\ )*
        (?:nicer|polite|formal|professional|friendl|rude|casual|concise|natural)
      | (?:is|check|fix|correct|edit|improve)\ (?:this|that)\ (?:{_WRITING}|wording|phrase)\b
      | is\ {_THIS}\ (?:too\ )?(?:grammatical|rude|polite|harsh|formal|(?:correct|good|proper)\ (?:english|grammar))
      | how\ (?:do|would)\ (?:you|i)\ (?:say|phrase|word)\ {_THIS}\b | any\ (?:typos|mistakes)\ in\ {_THIS}\b )""",
    re.I | re.X,
)
_HANDS_OVER_INLINE = re.compile(r""":\s*\S|["“'‘]__|\b(?:this|that)\W+(?:i|my|we|our)\b""", re.I)
_POINTS_BACK = re.compile(rf"(?:<-+|<=|←|^\^+|↑){_ASKING[1:]}(?:{_WORK}|in\ \w+\W*$)\b", re.I | re.X)
# Beside "Rewrite that", these are about the agent's own reply.
_TO_THE_AGENT = re.compile(
    rf"\W*(?:no|nope|wrong|too|you|your|that|it|don['’]?t|do\ not|stop|always|never|keep|use)\b|.*\b(?:{_STANDING})\b",
    re.I | re.X,
)
# These introduce the speaker's own rules or facts, though they may name the same work.
_INTRODUCES_OWN = re.compile(
    rf"""\b(?:rules?|preferences|conventions|about\ (?:me|us)|remember|in\ mind|{_STANDING}|always|never|when\ you
    |(?:for|in|on)\ (?:all|every|any)|i\ said|(?:side|quick|one)\ note)\b|^\W*(?:please\ |make\ a\ )?note\b""",
    re.I | re.X,
)
_REPORTED = re.compile(
    rf"""^\W*["'“‘«]_+["'”’»]\W*(?:$|\w+\ (?:{_SAID})\b)
    | ^(?!.*\b(?:if|when|whenever|always|never)\b).*\b(?:{_SAID}),?\ ["'“‘«]_{{12}}""",
    re.I | re.X,
)


def own_words(text: str) -> list[str]:
    """The sentences that the speaker says for themselves, each a substring of the text."""
    return [text[start:end] for start, end in own_spans(text)]


def own_spans(text: str) -> list[tuple[int, int]]:
    """Where each of those sentences starts and ends."""
    masked = mask_quotations(without_pasted(text))
    spans: list[tuple[int, int]] = []
    handed_until, last = 0, len(text.rstrip())
    for start, end in _sentence_spans(masked):
        head = masked[start : min(end, start + _HEAD)]
        if end <= handed_until:
            continue
        if request := _hands_back(head, is_last=end == last):
            spans = [span for span in spans if _TO_THE_AGENT.match(masked, *span)]
            spans.append((start if _TO_THE_AGENT.match(head) else start + request.start(), end))
        elif cue := _handover(head, masked[end : end + _HEAD]):
            shows_a_form = cue[0].endswith(("like this:", "like so:"))  # "Write dates like this: 3 May" is one rule.
            spans.append((start, end if shows_a_form else start + cue.end()))
            handed_until = max(end, _end_of_handed(text, start + cue.end()))
        elif _DOCUMENT not in masked[start:end] and not _REPORTED.search(head):
            spans.append((start, end))
    return spans


def _sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    end = 0
    for sentence in sentences(text):
        start = text.index(sentence, end)
        end = start + len(sentence)
        yield start, end


def _hands_back(sentence: str, *, is_last: bool) -> re.Match[str] | None:
    """A request about what came before it: it says so, or nothing comes after it."""
    if _HANDS_OVER_INLINE.search(sentence):
        return None
    request = _HANDS_BACK.search(sentence) or _POINTS_BACK.search(sentence)
    return request or (_ABOUT_WORDING.search(sentence) if is_last else None)


def _handover(sentence: str, following: str) -> re.Match[str] | None:
    if cue := _ASKS_FOR_EDIT.search(sentence):
        return cue
    if (cue := _HANDS_OVER.search(sentence)) and not _INTRODUCES_OWN.search(sentence, 0, cue.end()):
        return cue
    cue = _ABOUT_WORDING.search(sentence)
    return cue if cue and not _TO_THE_AGENT.match(following) else None


def _end_of_handed(text: str, start: int) -> int:
    """Handed text ends with its closing mark. With no marks there is no telling, so it takes the rest."""
    gap = text[start : start + 10]
    start += len(gap) - len(gap.lstrip(" \t\r\n.?:"))
    if text.startswith(("```", '"""', "~~~", "<", ">"), start):
        return start  # The block is already left out.
    return quotation_end(text, start) or len(text)
