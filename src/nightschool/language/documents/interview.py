"""The questions that fill a new workspace, and how an answer to each becomes a statement."""

import re
from dataclasses import dataclass

from nightschool.language.sentences import sentences
from nightschool.model.memories import Kind

_NO_ANSWER = re.compile(r"(?:no(?:ne|thing|pe)?(?: really| yet)?|n/?a|skip|pass|not sure|(?:i )?don.?t know)?\W*", re.I)
_WHOLE = r"(?:i|we|my|our|call me)\b.*"
_ORDER = r"(?:keep|be|use|write|give|answer|reply|replies|explain|make|avoid|never|always|do|don.?t|please)\b.*"
_BAN = r"(?:please )?(?:never|do not|don.?t|no|avoid)\b.*|(?:i|we|you|it)\b.*(?:\b(?:never|not|hate)|n.t)\b.*"
_SMALL_WORD = re.compile(r"(?:An?|The|To|In|At|On)\b")


@dataclass(frozen=True)
class Question:
    id: str
    text: str
    example: str
    kind: Kind
    forms: dict[str, str]
    """Patterns of an answer, each with the statement that it makes. The first that matches is used."""
    keeps_capital: bool = False
    """Whether a short answer is likely to start with a name."""

    def statements(self, answer: str) -> list[str]:
        """One for each sentence, line or part between semicolons. None for "skip" and its like."""
        parts = (part.strip(" .-*•") for sentence in sentences(answer) for part in sentence.split(";"))
        return [self._statement(part) for part in parts if not _NO_ANSWER.fullmatch(part)]

    def _statement(self, part: str) -> str:
        if part.partition(" ")[0].istitle() and (not self.keeps_capital or _SMALL_WORD.match(part)):
            part = part[0].lower() + part[1:]
        matches = ((re.fullmatch(form, part, re.I | re.S), made) for form, made in self.forms.items())
        said = next(match.expand(made) for match, made in matches if match)
        return said[0].upper() + said[1:] + ("" if said.endswith(("!", "?")) else ".")


def _forms(forms: dict[str, str], otherwise: str) -> dict[str, str]:
    """A full sentence about the speaker stays as it is."""
    return {_WHOLE: r"\g<0>", **forms, ".*": rf"{otherwise}\g<0>"}


QUESTIONS = (
    Question(
        "name",
        "What should the agent call you?",
        "Ana",
        "fact",
        {r"(?:i['’]?m|i am|it['’]?s|just) (.+)": r"My name is \1", **_forms({}, "My name is ")},
        keeps_capital=True,
    ),
    Question(
        "work",
        "What work do you do?",
        "I run a climbing gym",
        "fact",
        _forms(
            {
                r"(?:at|in|for|on) .+": r"I work \g<0>",
                r"an? .+": r"I work as \g<0>",
                r"(?:retired|unemployed|self-employed|studying)\b.*": r"I am \g<0>",
                r"(?:run|own|teach|manage|build|make|sell|write|study|work|lead) (?:an?|the|at|in) .+": r"I \g<0>",
            },
            "My job is ",
        ),
    ),
    Question(
        "location",
        "Where are you based?",
        "Leeds",
        "fact",
        _forms({r"(?:based )?in (.+)": r"I am based in \1"}, "I am based in "),
        keeps_capital=True,
    ),
    Question(
        "replies",
        "How should replies read?",
        "short and plain",
        "rule",
        _forms(
            {
                r"keep (?:it|them) (.+)": r"Keep replies \1",
                _ORDER: r"\g<0>",
                r"(?:no|without) (.+)": r"Use no \1 in replies",
                r"(?!in ).*\b(?:points|bullets|lists|sentences|paragraphs|words|english)": r"Write replies in \g<0>",
                r"(?:in|with|like|as) .+": r"Write replies \g<0>",
            },
            "Keep replies ",
        ),
    ),
    Question(
        "never",
        "What should the agent never do?",
        "send an email without asking",
        "rule",
        {
            _BAN: r"\g<0>",
            r"(?!bring|ping|ring)\w+ing\b.*|\S+": r"Avoid \g<0>",
            r"(?:to )?(.+)": r"Never \1",
        },
    ),
    Question(
        "goal",
        "What are you working towards?",
        "open a second site by spring",
        "goal",
        _forms({r"(?:to|an?|the|more|\d\S*|(?!bring)\w+ing) .+|\S+": r"My goal is \g<0>"}, "My goal is to "),
    ),
)
