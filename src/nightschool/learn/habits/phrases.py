"""Habits of exact wording: a phrase that is removed, added or swapped, a greeting, and a sign-off."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import median_low

from nightschool.language.sentences import sentences
from nightschool.language.words import STOP_WORDS
from nightschool.language.work.diffs import tokens
from nightschool.learn.habits.tally import FEW, Fate, Habit, Pair, Tally, spaced
from nightschool.learn.habits.tendencies import LESS, MORE

MOSTLY = 0.8  # Words come and go in any rewriting, so a phrase must be changed nearly whenever it can be.
GREETING, SIGN_OFF = "greeting", "sign-off"

_SEED = 3  # Words. Phrases up to this long are counted, and grown from there.
_AGREED = 0.9  # Of the edits, for a phrase to grow by a word. Of five, that is all.
_MAX_SEEDS = 200  # That are grown: the commonest.
_QUOTED = 300  # Characters. The rest of a longer phrase is left out of its instruction.
_AROUND = 6  # Words that may change along with a single one, in rewording its clause.
_CLOSE = r"(?:, (?-i:[A-Z])\w+)?[^\w\n]*"
_GRAMMAR = (STOP_WORDS - {"just", "very", "also", "again"}) | {"cannot", "us"}  # Alone, these are no phrase.


@dataclass(frozen=True)
class Phrase:
    words: str  # As `tokens` gives them, joined by spaces.
    direction: int
    instead: str = ""  # What takes the place of a phrase that is removed.

    @property
    def topic(self) -> str:
        return f"phrase {self.words[:_QUOTED]}"

    @property
    def pattern(self) -> re.Pattern[str]:
        """Matches it as it was written, with any name and marks that close it."""
        return re.compile("|".join(_written(words) + _CLOSE for words in (self.words, self.instead) if words), re.I)

    def fate(self, pair: Pair) -> Fate:
        before, after = (words.count(f" {self.words} ") for words in pair.words)
        return Fate.of(self.direction * (after - before), lacking=bool(after) == (self.direction == LESS))

    def repeats(self, other: Habit) -> bool:
        """A phrase grows and shrinks as edits come in, and is the same one for all that."""
        if not isinstance(other, Phrase):
            return False
        theirs = other.words if other.direction == self.direction else other.instead if self.direction == MORE else ""
        return bool(theirs) and (f" {self.words} " in f" {theirs} " or f" {theirs} " in f" {self.words} ")

    def places(self, pair: Pair) -> set[int]:
        """Which of the edit's changes hold it."""
        return {at for at, runs in enumerate(pair.changes) if f" {self.words} " in runs[self.direction == MORE]}

    def instruction(self, applied: Sequence[Pair]) -> str:
        quoted = self.witness(applied[-1])
        if self.instead:
            return f"Write “{_quoted(self.instead, [pair.sent.body for pair in applied])}” instead of “{quoted}”."
        return f"Do not write “{quoted}”." if self.direction == LESS else f"Include “{quoted}”."

    def reason(self, tally: Tally) -> str:
        share = f"{len(tally.applied)} of {len(tally.occasions)} drafts"
        if self.direction == MORE:
            return f"You added it to {share}."
        return f"You {'replaced it in' if self.instead else 'removed it from'} {share} that had it."

    def witness(self, pair: Pair) -> str:
        return _quoted(self.words, [pair.draft.body, pair.sent.body])


@dataclass(frozen=True)
class Formula:
    """The words that a message should open or close with. None at all is a choice too."""

    topic: str
    words: str

    def fate(self, pair: Pair) -> Fate:
        before, after = (tokens(words) == tokens(self.words) for words in _formulas(self.topic, pair))
        return Fate.of(after - before, lacking=not after)

    def repeats(self, other: Habit) -> bool:
        return isinstance(other, Formula) and (self.topic, tokens(self.words)) == (other.topic, tokens(other.words))

    def instruction(self, applied: Sequence[Pair]) -> str:
        if not self.words:
            return f"Leave out the {self.topic}."
        return f"{'Open with the greeting' if self.topic == GREETING else 'Sign off with'} “{self.words}”."

    def reason(self, tally: Tally) -> str:
        done = f"made this the {self.topic} of" if self.words else f"removed the {self.topic} from"
        return f"You {done} {len(tally.applied)} of {len(tally.occasions)} drafts."

    def witness(self, pair: Pair) -> str:
        return f"{self.topic}: {self.words or 'none'}"


def formulas(pairs: Sequence[Pair]) -> Iterator[Tally]:
    for topic in (GREETING, SIGN_OFF):
        changed = (_formulas(topic, pair) for pair in pairs)
        chosen = {tuple(tokens(sent)): sent for draft, sent in changed if draft != sent}
        yield from (Tally(Formula(topic, words), pairs) for words in chosen.values())


def phrases(pairs: Sequence[Pair]) -> Iterator[Tally]:
    """Those that a few edits removed or added, each as long as those edits agree on."""
    for direction in (LESS, MORE):
        grown: dict[str, int] = {}
        seeds = sorted(_seeds(pairs, direction).items(), key=lambda item: (-len(item[1]), -len(item[0])))
        for seed, changes in seeds[:_MAX_SEEDS]:
            if len(changes) < FEW or any(seed in words and len(changes) >= _AGREED * n for words, n in grown.items()):
                continue
            runs = [change[direction == MORE] for change in changes]
            grown[words := _grow(seed, runs)] = len(changes)
            instead = _replacement([added for _, added in changes]) if direction == LESS else ""
            if not _is_incidental(words, runs):
                yield Tally(Phrase(_trimmed(words, pairs), direction, instead), pairs)


def testable(pairs: Sequence[Pair], least: int) -> int:
    """How many phrases and formulas were changed so often, whichever way: the rest can raise no alarm."""
    changed: Counter[str] = Counter()
    for pair in pairs:
        changed.update({seed for runs in pair.changes for run in runs for seed in _grams(run)})
        changed.update(
            words for t in (GREETING, SIGN_OFF) if len(both := set(_formulas(t, pair))) > 1 for words in both
        )
    return sum(count >= least for count in changed.values())


def _formulas(topic: str, pair: Pair) -> tuple[str, str]:
    return (pair.draft.greeting, pair.sent.greeting) if topic == GREETING else (pair.draft.sign_off, pair.sent.sign_off)


def _seeds(pairs: Sequence[Pair], direction: int) -> dict[str, list[tuple[str, str]]]:
    """Each short phrase that went, or came, with one change from each edit in which it did."""
    found = defaultdict(list)
    for pair in pairs:
        changes = {seed: runs for runs in pair.changes for seed in _grams(runs[direction == MORE])}
        for seed, runs in changes.items():
            found[seed].append(runs)
    return found


def _is_telling(word: str) -> bool:
    return word.partition("'")[0] not in _GRAMMAR and not word.endswith("n't")


def _is_incidental(words: str, runs: Sequence[str]) -> bool:
    """One telling word, lost among many others that changed with it, was not what the edit was after."""
    around = median_low(len(run.split()) for run in runs) - len(words.split())
    return sum(map(_is_telling, words.split())) == 1 and around > _AROUND


def _trimmed(words: str, pairs: Sequence[Pair]) -> str:
    """Less the "I" or "The" of a neighbouring sentence."""
    texts = (
        reply.body
        for pair in pairs
        for reply, own in zip((pair.draft, pair.sent), pair.words, strict=True)
        if words in own
    )
    parts = [tokens(sentence) for sentence in sentences(_as_written(words, texts))]
    stray = [len(part) < _SEED and not any(map(_is_telling, part)) for part in parts]
    return " ".join(word for at, part in enumerate(parts) for word in part if not stray[at] or 0 < at < len(parts) - 1)


def _grams(run: str) -> Iterator[str]:
    words = run.split()
    telling = list(map(_is_telling, words))
    for size in range(1, _SEED + 1):
        yield from (
            spaced(words[at : at + size]) for at in range(len(words) - size + 1) if any(telling[at : at + size])
        )


def _grow(phrase: str, runs: Sequence[str]) -> str:
    """A word at a time, to the right and then the left, while most of the runs agree on the next."""
    needed = _AGREED * len(runs)
    for rightwards in (True, False):
        parts = (run.partition(phrase) for run in runs)
        rests = [after.split() if rightwards else before.split()[::-1] for before, found, after in parts if found]
        gained: list[str] = []
        while next_words := Counter(rest[len(gained)] for rest in rests if len(rest) > len(gained)):
            [(word, count)] = next_words.most_common(1)
            if count < needed:
                break
            rests = [rest for rest in rests if rest[len(gained) : len(gained) + 1] == [word]]
            gained.append(word)
        phrase = spaced([*phrase.split(), *gained] if rightwards else [*gained[::-1], *phrase.split()])
    return phrase


def _replacement(runs: Sequence[str]) -> str:
    """What most of the runs are, or failing that, hold."""
    for choices in (runs, [seed for run in runs for seed in dict.fromkeys(_grams(run))]):
        for words, count in Counter(choices).most_common(1):
            if count >= MOSTLY * len(runs):
                grown = _grow(words, runs).strip() if words.strip() else ""
                return "" if _is_incidental(grown, runs) else grown
    return ""


def _written(words: str) -> str:
    joined = r"\W*".join(re.escape(word).replace("'", "['’]") for word in words.split())
    return rf"(?<![a-z]){joined}(?![a-z])"


def _as_written(words: str, texts: Iterable[str]) -> str:
    matches = map(re.compile(_written(words), re.I).search, texts)
    return next((match[0] for match in matches if match), words)


def _quoted(words: str, texts: Iterable[str]) -> str:
    written = " ".join(_as_written(words, texts).split())
    return written if len(written) <= _QUOTED else f"{written[:_QUOTED]}…"
