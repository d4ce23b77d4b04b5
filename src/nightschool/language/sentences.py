"""Splits text into sentences and passages. Each piece is a substring of the text, so it can be found there again."""

import re

_TITLES = ("Mr", "Mrs", "Ms", "Dr", "Prof", "St", "Mt", "Jr", "Sr", "vs", "approx", "Inc", "Ltd", "[A-Z]", r"\w\.\w")
_NOT_SHORTENED = "".join(rf"(?<!\b{title}\.)" for title in _TITLES)
# It opens with one set of characters, which the regex engine scans for far faster than it tries a look-behind.
_END = re.compile(rf"[\n。！？.!?…](?:(?<=[\n。！？])|{_NOT_SHORTENED}[ \t]|(?<!…)[\"”’)][ \t](?=[A-Z]))")


def sentences(text: str) -> list[str]:
    found, start = [], 0
    for end in _END.finditer(text):
        found.append(text[start : (start := end.end())])
    return [sentence for piece in (*found, text[start:]) if (sentence := piece.strip())]


def passages(text: str, size: int) -> list[str]:
    """Pieces of at most `size` characters, each ending with a sentence or a word where it can."""
    found, start = [], 0
    while len(text) - start > size:
        window = text[start + size // 2 : start + size]
        ends = [match.end() for match in _END.finditer(window)]
        end = start + size // 2 + (ends[-1] if ends else window.rfind(" ") + 1 or len(window))
        found.append(text[start:end])
        start = end
    return [passage for piece in (*found, text[start:]) if (passage := piece.strip())]
