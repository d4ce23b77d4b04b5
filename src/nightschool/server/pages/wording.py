"""Our terms, in the words of someone who has never seen a terminal."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime

from nightschool.language.relating.relations import in_words
from nightschool.model.graph import is_literal, is_plain
from nightschool.model.scopes import GLOBAL
from nightschool.model.suggestions import CONFLICT, FREE_TEXT, LASTING, NO_LONGER_TRUE, STILL_TRUE, Suggestion

SECTIONS = {
    "/improvements": "Improvements", "/memory": "Memory", "/profile": "Profile", "/playbook": "Playbook",
    "/skills": "Skills", "/graph": "Graph", "/goals": "Goals",
    "/preview": "Preview", "/impact": "Impact",
    "/activity": "Activity", "/settings": "Settings",
}  # fmt: skip
TABS = {"waiting": "Waiting", "learned": "Recently learned", "resolved": "Resolved"}
KINDS = {
    "fact": "Fact", "preference": "Preference", "rule": "Rule", "goal": "Goal", "commitment": "Commitment",
    "interest": "Interest", "procedure": "How-to", "style": "Writing habit", "correction": "Correction",
    "playbook": "Experience", "observation": "Observation", "decision": "Decision", "error": "Mistake",
    "insight": "Insight", "summary": "Summary",
}  # fmt: skip
TYPES = {
    "memory": "Things to remember", "question": "Questions", "skill": "Skills", "prompt": "Instructions",
    "goal": "Goals", "equivalence": "Matching names", "setting": "Settings",
}  # fmt: skip
SOURCES = {
    "stated": "Said outright", "direct_correction": "From a correction", "retrospective": "From looking back at a task",
    "pattern": "Noticed as a pattern", "outcome": "From how a task went", "agent": "Noted by your agent",
    "background_learning": "Worked out in the background", "import": "Imported",
}  # fmt: skip
MEMORY_STATUSES = {"active": "In use", "retired": "Retired", "superseded": "Replaced"}
CARD_STATUSES = {
    "waiting": "Waiting again", "applied": "Learned", "approved": "Approved", "dismissed": "Dismissed",
    "answered": "Answered", "undone": "Undone",
}  # fmt: skip
MISTAKES = {
    "tool_failure": "A tool failed", "wrong_approach": "Wrong approach", "missing_context": "Missing details",
    "permission_denied": "No access", "timeout": "Took too long", "rate_limit": "Too many requests",
    "user_correction": "You corrected it",
}  # fmt: skip
GOAL_STATUSES = {"active": "Working on it", "done": "Answered", "abandoned": "Given up"}
STEP_OUTCOMES = {
    "planned": "", "started": "under way", "advanced": "helped", "nothing": "found nothing", "failed": "failed",
    "asked": "asked you",
}  # fmt: skip
REASONS = ("Not true", "It was a one-off", "Not useful")
KEYS = {
    "J": "Next card", "K": "Previous card", "A": "Approve, or give the first answer", "1 2 3": "Give that answer",
    "E": "Edit, then Enter to approve", "D": "Dismiss", "R": "Dismiss with a reason", "V": "Show more evidence",
    "X": "Select, so that A and D act on several", "S": "Select the whole page", "U": "Undo", "F": "Filter",
    "N": "Next page", "P": "Previous page", "T": "Next tab", "Esc": "Close, or clear the selection", "?": "This list",
}  # fmt: skip
POLICIES = {
    "review": ("Ask me about everything", "Nothing is used until you approve it."),
    "balanced": ("Ask me about judgement calls", "What you say outright is used at once. Guesses wait for you."),
    "auto": ("Ask me as little as possible", "Guesses are used too. Changes to skills, goals and settings still wait."),
}
PRIVACY = {
    "normal": ("Normal", "Passwords and keys are removed before anything is saved."),
    "strict": ("Strict", "Everything, old and new, is kept from outside models. Switching back leaves it so."),
    "disabled": ("Record nothing", "Your agent keeps what it knows, and learns nothing new."),
}
JOBS = {
    "schema": "Look for patterns in the graph",
    "statements": "Pick up facts and rules", "forgetting": "Forget what you ask it to",
    "commitments": "Check off commitments", "notes": "Read imported notes", "topics": "Notice your interests",
    "findings": "Read documents", "routines": "Notice routine tasks", "playbook": "Note what worked",
    "tool-errors": "Note tools that failed", "edits": "Learn from your edits",
    "dismissals": "Learn from tasks you dismiss", "feedback": "Learn from your feedback",
    "retrospective": "Look back at tasks", "skills": "Improve skills", "background": "Study with a language model",
    "index": "Keep search up to date", "files": "Write readable files", "files_daily": "Refresh readable files",
    "cycle": "Work on goals", "consolidation": "Tidy working memory", "persist": "Save to disk",
    "reflection": "Review goals and tools", "gaps": "Look for gaps",
    "widening": "Notice rules that projects share",
    "approvals": "Learn what you approve",
    "impact": "Measure what helps", "impact_hourly": "Close off outcomes", "pooling": "Learn alongside others",
    "rules": "Draw conclusions",
    "aliases": "Pick up other names for things", "equivalence": "Match names",
    "retention": "Clear out old history", "staleness": "Check for outdated memories",
}  # fmt: skip
NOTES = {
    "added": "Added. Your agent knows this from now on.",
    "saved": "Saved.",
    "pin": "Pinned.",
    "unpin": "Unpinned.",
    "retire": "Retired. Your agent no longer uses this.",
    "restore": "Restored. Your agent uses this again.",
    "removed": "Removed, with whatever followed only from it.",
    "erased": "Erased for good.",
    "closed": "Marked as done.",
    "ran": "Finished.",
    "trial": "The test has begun. A clear answer will come to your Improvements.",
    "trial_ended": "The test has stopped. The lesson is used every time again.",
    "failed": "That did not finish. It will be tried again.",
    "nothing": "Nothing was selected, or it is no longer here.",
}
ERRORS = {
    400: ("That did not work", "Nothing was changed. Go back, and try again."),
    401: ("Please sign in", "Open a new sign-in link. Whoever set up your agent can send you one."),
    403: ("That was not allowed", "Reload the page and try again, or open a new sign-in link."),
    404: ("That is not here", "It may have been erased, or the address may be mistyped."),
    429: ("One moment", "That was a lot at once. Wait a little, and try again."),
    500: ("Something went wrong", "Try again. If it keeps happening, tell whoever set up your agent."),
}

relation = in_words

_SURENESS = ((0.8, "Very sure"), (0.6, "Fairly sure"), (0, "Not sure"))
_QUESTIONS = {
    tuple(LASTING): ("Should your agent remember this?", ("Yes, remember it", "No")),
    tuple(FREE_TEXT): ("Your agent has a question", ("Answered",)),
    tuple(CONFLICT): ("Which is right?", ("The first", "The second", "Both")),
    tuple(STILL_TRUE): ("Is this still true?", ("Yes, still true", "No, stop using it")),
    tuple(NO_LONGER_TRUE): ("Should your agent stop using this?", ("Yes, stop using it", "No, keep it")),
}
# By type, and for a plain memory by kind.
_CHANGES = {
    "skill": "Add a skill", "prompt": "Change your agent’s instructions", "goal": "Work towards a goal",
    "equivalence": "Treat two names as one", "setting": "Change a setting", "question": "Who is this about?",
    "style": "Write more like you", "rule": "Follow a rule", "preference": "Remember a preference",
    "correction": "Remember a correction", "commitment": "Keep track of a commitment", "playbook": "Learn from a task",
    "error": "Avoid a mistake", "procedure": "Remember how to do something",
}  # fmt: skip
_UNITS = (("day", 86400), ("hour", 3600), ("minute", 60))


def change(card: Suggestion) -> str:
    """What deciding on it would do."""
    if card.options == NO_LONGER_TRUE and card.status == "applied":
        return "No longer used"
    if card.options == NO_LONGER_TRUE and card.type == "goal":
        return "Should your agent give up this goal?"
    if question := _QUESTIONS.get(tuple(card.options)):
        return question[0]
    if card.type == "skill" and "changes" in card.details:
        return f"Improve the {card.details['changes']} skill"
    if card.replaces:
        return "Update what your agent knows"
    return _CHANGES.get(card.kind if card.type == "memory" else card.type, "Remember this")


def answers(names: Mapping[str, str], card: Suggestion) -> dict[str, str]:
    """Each option with its label. Options that are none of the fixed sets are scopes."""
    _, labels = _QUESTIONS.get(tuple(card.options), ("", [about(names, option) for option in card.options]))
    return dict(zip(card.options, labels, strict=True))


def why(card: Suggestion) -> str:
    """The reason, less a closing question that the card's heading asks already."""
    stated, stop, _ = card.reason.rpartition(". ")
    return f"{stated}." if stop and card.options and card.reason.endswith("?") else card.reason


def sureness(confidence: float) -> tuple[int, str]:
    """From 1 to 3, and in words."""
    return next((len(_SURENESS) - rank, said) for rank, (least, said) in enumerate(_SURENESS) if confidence >= least)


def outcome(cards: Sequence[Suggestion]) -> str:
    """How these cards stand now, which may be someone else's doing."""
    statuses = [card.status for card in cards]
    if len(cards) == 1:
        return CARD_STATUSES[statuses[0]]
    return ", ".join(f"{statuses.count(one)} {CARD_STATUSES[one].lower()}" for one in dict.fromkeys(statuses))


def about(names: Mapping[str, str], scope: str) -> str:
    kind, _, id = scope.partition(":")
    return "General" if scope == GLOBAL else names.get(scope) or f"{kind.replace('_', ' ').capitalize()} {id}"


def thing(name: str) -> str:
    """An IRI by its last part."""
    return name if is_plain(name) or is_literal(name) else re.split("[#/]", name.rstrip("#/>"))[-1]


def tool(name: str) -> str:
    return name.replace("_", " ").capitalize()


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def times(number: int) -> str:
    return "once" if number == 1 else count(number, "time")


def day(now: datetime, at: datetime) -> str:
    at = at.astimezone(now.tzinfo)
    near = {-1: "yesterday", 0: "today", 1: "tomorrow"}.get((at.date() - now.date()).days)
    return near or f"{at.day} {at:%b}{f' {at.year}' * (at.year != now.year)}"


def span(seconds: float) -> str:
    return next((count(round(seconds / size), unit) for unit, size in _UNITS if seconds >= size), "a moment")
