"""Tells what a person typed from what a coding agent put in their turn."""

import re
from typing import Any

from nightschool.importers.source import Json

_TAGS = (
    "system-reminder|task-notification|teammate-message|user-prompt-submit-hook|ide_opened_file|ide_selection"
    "|ide_diagnostics|command-(?:name|message|args|contents)|local-command-(?:stdout|stderr|caveat)"
    "|bash-(?:input|stdout|stderr)|environment_context|user_instructions|user_shell_command|user_action|turn_aborted"
    "|subagent_notification|in-app-browser-context|skill"
)
_OPENINGS = (
    "[Request interrupted by user",
    "Caveat: The messages below were generated",
    "This session is being continued from a previous conversation",
    "Stop hook feedback:",
    "# AGENTS.md instructions",
    "Another language model started to solve this problem",
    "Warning: apply_patch was requested via",
    "Warning: The maximum number of unified exec processes",
)
_REMOVED = (
    # An element ends before the next of its name, which keeps the search linear.
    re.compile(rf"<({_TAGS})(?: [^<>]*)?>(?:(?!</?\1[ >]).)*+</\1>", re.DOTALL),
    re.compile(r"</?user-memory-input>|^</?image(?: [^<>]*)?>$"),
    # An editor lists its open files, and the prompt follows under a heading.
    re.compile(
        r"\A\s*# (?:Context from my IDE|Files mentioned|In app browser).*?\n## My request(?: for Codex)?:", re.DOTALL
    ),
    # New versions bring new tags: a block that is one element with a compound name is taken for another.
    re.compile(r"\A\s*<([a-z]+[-_][\w-]+)(?: [^<>]*)?>.*</\1>\s*\Z", re.DOTALL),
)


def own_words(text: str) -> str:
    """The text without reminders, command wrappers, command output and project instructions."""
    if text.lstrip().startswith(_OPENINGS):
        return ""
    typed = text
    for pattern in _REMOVED:
        typed = pattern.sub("", typed)
    return text if typed == text else typed.strip()


def own_blocks(content: Any) -> list[Json]:
    """The blocks of a user's turn, with only their own words left in the text ones."""
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
    return [block | {"text": own_words(block["text"])} if "text" in block else block for block in blocks]


def has_words(blocks: list[Json]) -> bool:
    return any(block.get("text", "").strip() for block in blocks)
