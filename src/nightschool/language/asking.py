"""Between graph patterns and words: reads a plain question or its answer, and words a pattern as a question."""

import re
from collections.abc import Iterator
from itertools import takewhile

from nightschool.language.comparing.claim_words import PAST
from nightschool.language.comparing.claims import USER
from nightschool.language.relating.names import names_in
from nightschool.language.relating.relations import in_words
from nightschool.language.relating.triples import is_asserted, read_triples
from nightschool.language.stating.clauses import clauses
from nightschool.model.goals import Pattern

_UNKNOWN = "Xqz"  # Stands where the answer will, so that a question can be read as a statement.
_PREPOSITION = "on|of|to|for|in|at|by|with|from"
_QUESTION = re.compile(
    r"(?:please )?(?:(?:find|work|figure)(?: out)? |learn |tell me )?"
    r"(?:(?:which|what(?= \w+ (?:is|do|does) | [a-z]+s [a-z]+ (?:on|to|in) )) (?!(?:is|are|do|does) )(?P<sort>\w+)"
    r"|(?P<wh>who|what|where)m?|(?=(?:is|does) )) ?(?P<rest>(?:(?!\b(?:who|what|where|which)\b).)+?)[?. ]*",
    re.I,
)
# For a relation that the reader of triples does not know: "audits", "wrote", "is on call for".
_RELATION = re.compile(
    rf" (?:(?:is|are) (?:the (?=\w+ of ))?(?!(?:the|an?) )(?P<be>(?:\w+ ){{1,2}}(?:{_PREPOSITION}))"
    rf"|(?!(?:is|was|does) )((?:\w+s|\w+ed|{'|'.join(sorted(PAST))})(?: (?:{_PREPOSITION}))?))(?= )"
)
_AROUND_A_NAME = re.compile(
    r"^(?:it['’]?s|it is|that['’]?s|that is|that would be|in|on|at) | (?:does|do|is|are)$", re.I
)
_YES = re.compile(
    r"y|yes|yep|yeah|true|correct|right|sure|ok(?:ay)?|approved?|confirm(?:ed)?|(?:yes,? )?it (?:is|does)"
)
_NO = re.compile(
    r"n|no|nope|false|dismiss|skip|pass|later|unknown|unsure|dunno|idk|n/a|tbd|none|nobody|no[ -]?one|nothing"
    r"|(?:(?:sorry,? )?i(?:'m| am| have)? )?(?:not sure|no idea|no clue|(?:don'?t|do not) (?:know|care|remember))"
)
_COURTESY = re.compile(r"thanks?|thank you|hi|hello|hey|hm+|done|text|answer|good|fine|great|cool")


def is_open(pattern: Pattern) -> bool:
    return any(term.startswith("?") for term in pattern)


def sentence_for(triple: Pattern) -> str:
    subject, predicate, other = triple
    return f"{subject} {_phrase(predicate)} {other}."


def question_for(pattern: Pattern) -> str:
    subject, predicate, other = pattern
    if not is_open(pattern):
        return f"Is it true that {sentence_for(pattern)[:-1]}?"
    opening = _asking(subject, "who or what").capitalize() if subject.startswith("?") else subject
    asked = sentence_for((opening, predicate, _asking(other, "what")))
    return re.sub(r"(?: (?:in|at|on)( where))?\.$", r"\1?", asked)


def _asking(term: str, vague: str) -> str:
    if not term.startswith("?"):
        return term
    name = term[1:].lower()
    return name if name in ("who", "what", "where") else f"which {name}" if len(name) > 2 else vague


def _phrase(predicate: str) -> str:
    """With the verb that `on-call-for` and `port` leave out."""
    first, *rest = in_words(predicate).split() or [predicate]
    has_verb = first.endswith("s") or (not rest and (first.endswith("ed") or first in PAST))
    return " ".join([*([] if has_verb else ["is" if rest else "has"]), first, *rest])


def read_question(text: str) -> Pattern | None:
    """Such as `?who owns billing` for "Who owns billing?". None unless the wording is that plain."""
    text = re.sub(r"(?i)\b(who|what|where)['’]s\b", r"\1 is", " ".join(text.split()))
    if not is_asserted(text.strip("?. ")) or not (asked := _QUESTION.fullmatch(text)):
        return None
    name = (asked["sort"] or asked["wh"] or "").lower()
    statements = list(_statements(asked["rest"], name))
    known = ([(s, p, o) for s, p, o in read_triples(statement)] for statement in statements)
    for found in (*known, *map(_by_any_relation, statements)):
        if len(found) == 1 and (_UNKNOWN in found[0]) == bool(name):
            subject, predicate, other = (f"?{name}" if term == _UNKNOWN else term for term in found[0])
            return subject, predicate, other
    things = names_in(asked["rest"].removeprefix("is ")) if name == "what" and asked["rest"].startswith("is ") else []
    return (things[0], "is-a", "?what") if len(things) == 1 else None


def _statements(rest: str, name: str) -> Iterator[str]:
    """Each way in which the question might be turned round."""
    first, *after = rest.split()
    endings = {"": [""], "where": [f" {word} {_UNKNOWN}" for word in ("in", "at", "on")]}.get(name, [f" {_UNKNOWN}"])
    if name and name != "where" and first.lower() not in ("do", "does"):
        yield f"{_UNKNOWN} {rest}"
        yield " ".join([_UNKNOWN, _singular(first), *after])
    for at in range(1, len(after)) if first.lower() in ("do", "does", "is", "are") else ():
        subject, (verb, *tail) = " ".join(after[:at]), after[at:]
        verbs = [first.lower(), verb] if first.lower() in ("is", "are") else [_singular(verb)]
        yield from (" ".join([subject, *verbs, *tail]) + end for end in endings if names_in(subject))
    yield from (rest + end for end in endings if name)


def _singular(verb: str) -> str:
    """As it follows "it"."""
    if verb.endswith("s") and not verb.endswith("ss"):
        return verb
    ending = re.sub(r"(?<=[sxo])s$|(?<=[cs]h)s$", "es", f"{verb}s")
    return {"have": "has", "are": "is"}.get(verb) or re.sub(r"(?<=[^aeiou])ys$", "ies", ending)


def _by_any_relation(statement: str) -> list[Pattern]:
    for found in _RELATION.finditer(statement):
        predicate = "-".join((found["be"] or found[2]).split())
        if triples := _joined(statement[: found.start()], predicate, statement[found.end() + 1 :]):
            return triples
    return []


def _joined(subjects: str, predicate: str, others: str) -> list[Pattern]:
    return [(subject, predicate, other) for subject in names_in(subjects) for other in names_in(others)]


def stated(sentence: str, predicate: str, speaker: str | None = USER) -> list[Pattern]:
    """The triples of this predicate that a sentence asserts. Knowing what to look for, it reads any predicate."""
    phrase = _phrase(predicate)
    found = [(s, predicate, o) for s, p, o in read_triples(sentence, speaker) if _phrase(p) == phrase]
    loosely = re.sub(r"^is ", "is (?:the )?", " ".join(map(re.escape, phrase.split())))
    said = re.fullmatch(rf"(.+) {loosely} (.+?)[.! ]*", sentence, re.I) if is_asserted(sentence) else None
    return found or (_joined(said[1], predicate, said[2]) if said else [])


def own_sentences(message: str) -> list[str]:
    """Not what the speaker quotes, pastes or asks us to imagine."""
    return [clause.text for clause in takewhile(lambda clause: "unreal" not in clause.cues, clauses(message))]


def is_yes(answer: str) -> bool:
    return bool(_YES.fullmatch(_bare(answer)))


def is_no(answer: str) -> bool:
    """Not knowing counts too."""
    return bool(_NO.fullmatch(_bare(answer)))


def _bare(answer: str) -> str:
    return answer.strip(" .!\n").lower().replace("’", "'")


def read_answer(answer: str, pattern: Pattern) -> tuple[str, list[Pattern]]:
    """The answer as a statement that stands alone, and its triples. With none, it is no answer."""
    subject, predicate, other = pattern
    answer, known = " ".join(answer.split()), [term for term in (subject, other) if not term.startswith("?")]
    if is_yes(answer):
        return sentence_for(pattern), [] if is_open(pattern) else [pattern]
    said = re.sub(r"^[Ii]t\b(?!['’]| is [A-Z])|\bit(?=\W*$)", lambda _: known[0], answer) if len(known) == 1 else answer
    found = [
        triple
        for sentence in own_sentences(said)
        for triple in stated(sentence, predicate) or [(s, p, o) for s, p, o in read_triples(sentence)]
    ]
    if found or len(known) != 1:
        return said, found
    filled = [(name, predicate, other) if known == [other] else (subject, predicate, name) for name in _names(answer)]
    return " ".join(map(sentence_for, filled)), filled


def _names(answer: str) -> list[str]:
    """A number, an address or anything in double quotes is taken as it stands."""
    if quoted := re.fullmatch(r'["“]([^"“”]*\w[^"“”]*)["”]\.?', answer):
        return [quoted[1].strip()]
    bare = _AROUND_A_NAME.sub("", answer.rstrip(".! "))
    if bare.lower() in ("i", "me", "myself"):
        return [USER]
    is_value = re.fullmatch(r"\S*[\d@/]\S*", bare) and "?" not in bare
    return [] if _COURTESY.fullmatch(bare.lower()) else names_in(bare) or ([bare] if is_value else [])
