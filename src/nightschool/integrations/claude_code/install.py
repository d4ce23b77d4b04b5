"""Adds Nightschool to Claude Code's settings, and takes it out again, leaving all else in them as it is."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from nightschool.integrations.claude_code.hook import PROGRAM, config_folder
from nightschool.integrations.claude_code.json_file import JsonFile, Keys, find
from nightschool.model.errors import InvalidInput
from nightschool.store.files import read_exactly, replace_file

_EVENTS = ("SessionStart", "UserPromptSubmit", "PostToolUse", "PostToolUseFailure", "Stop", "SessionEnd")
_UNAWAITED = ("PostToolUse", "PostToolUseFailure")  # They come with every tool call, and give no context.
_OUR_HOOK = re.compile(r" -P -m nightschool hook\b")
# Every command, since options may stand before any of them. The agent reads through its tools.
_ASK_FIRST = ("Bash(nightschool *)", "Bash(*/nightschool *)", "Bash(* nightschool *)")
_ASK = ["permissions", "ask"]
_SERVER, _LAUNCH = "nightschool", [*PROGRAM[1:], "mcp", "--project"]
_SKILL = Path(__file__).with_name("learn.md")
_OUR_SKILL = "Written by `nightschool install`"


class Change(NamedTuple):
    file: Path
    what: str


def install(options: Sequence[str], project: Path | None = None) -> list[Change]:
    """For the user, or for one project. `options` name the database and the workspace."""
    return _apply(project, options)


def uninstall(project: Path | None = None) -> list[Change]:
    return _apply(project, None)


def _apply(project: Path | None, options: Sequence[str] | None) -> list[Change]:
    """Every file is read before any is written."""
    try:
        changes, texts = _plan(project, options)
        for path, text in texts.items():
            _write(path, text, top=project or Path(config_folder()))
    except OSError as error:
        raise InvalidInput(f"cannot change {error.filename}: {error.strerror}") from None
    return changes


def _plan(project: Path | None, options: Sequence[str] | None) -> tuple[list[Change], dict[Path, str]]:
    """A project's settings go in its unshared files, since they hold this machine's paths."""
    folder, adding = project / ".claude" if project else Path(config_folder()), options is not None
    receipt = JsonFile(folder / ".nightschool-install.json", [])
    settings, servers = (
        JsonFile(path, receipt.open([path.name], list, create=True))
        for path in (
            folder / ("settings.local.json" if project else "settings.json"),
            Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home(), ".claude.json"),
        )
    )
    where = ["projects", project.as_posix(), "mcpServers"] if project else ["mcpServers"]
    changes = [*_hooks(settings, options), *_permissions(settings, adding), *_server(servers, where, options)]
    receipt.root = {name: kept for name, kept in receipt.root.items() if kept and adding}
    texts = {file.path: file.written() for file in (receipt, settings, servers)}

    skill = folder / "skills" / "learn" / "SKILL.md"
    old, new = read_exactly(skill), _SKILL.read_text("utf-8") if adding else ""
    if old != new and (not old or _OUR_SKILL in old):
        changes.append(Change(skill, f"{_verb(old, new)} the /learn skill"))
        texts[skill] = new
    elif old != new and adding:
        changes.append(Change(skill, "kept your own skill of this name"))
    return changes, texts


def _hooks(file: JsonFile, options: Sequence[str] | None) -> Iterator[Change]:
    hook = {"type": "command", "command": shlex.join([*PROGRAM, "hook", *(options or ())])}
    for event in _EVENTS:
        groups = file.open(["hooks", event], list, create=options is not None)
        new = [] if options is None else [hook | ({"async": True} if event in _UNAWAITED else {})]
        lists = [hooks for group in groups if isinstance(hooks := find(group, ["hooks"]), list)]
        old = [one for hooks in lists for one in hooks if _OUR_HOOK.search(str(find(one, ["command"])))]
        if old != new:
            groups[:] = [group for group in groups if not _emptied(group, old)] + [{"hooks": [one]} for one in new]
            file.prune(["hooks", event])
            yield Change(file.path, f"{_verb(old, new)} the {event} hook")


def _emptied(group: Any, ours: list[Any]) -> bool:
    """Takes our hooks out of a group, which the user may have added their own to."""
    if isinstance(hooks := find(group, ["hooks"]), list) and hooks:
        hooks[:] = [hook for hook in hooks if hook not in ours]
        return not hooks
    return False


def _permissions(file: JsonFile, adding: bool) -> Iterator[Change]:
    rules, installed = file.open(_ASK, list, create=adding), _OUR_HOOK.search(file.text)
    for rule in _ASK_FIRST:
        if rule in rules and not installed:
            file.keep([*_ASK, rule])
        elif adding and rule not in rules:
            rules.append(rule)
            yield Change(file.path, f"added the rule to ask before {rule}")
        elif not adding and rule in rules and [*_ASK, rule] not in file.kept:
            rules.remove(rule)
            file.prune(_ASK)
            yield Change(file.path, f"removed the rule to ask before {rule}")


def _server(file: JsonFile, where: Keys, options: Sequence[str] | None) -> Iterator[Change]:
    servers = file.open(where, dict, create=options is not None)
    old = servers.get(_SERVER, {})
    if old and list(find(old, ["args"]) or ())[: len(_LAUNCH)] != _LAUNCH:
        if options is not None:
            yield Change(file.path, f"kept your own MCP server named {_SERVER}")
    elif options is not None:  # An `env` that the user gave it stays.
        servers[_SERVER] = old | {"type": "stdio", "command": PROGRAM[0], "args": [*_LAUNCH, *options]}
        if servers[_SERVER] != old:
            yield Change(file.path, f"{_verb(old, True)} the MCP server")
    elif old:
        del servers[_SERVER]
        file.prune(where)
        yield Change(file.path, "removed the MCP server")


def _verb(old: object, new: object) -> str:
    return "added" if not old else "updated" if new else "removed"


def _write(path: Path, text: str, top: Path) -> None:
    """Through a link, as dotfiles often are. With no text the file goes, and so do the folders that it leaves empty."""
    if text:
        replace_file(path.resolve(), text)
    elif read_exactly(path):
        path.unlink()
        with suppress(OSError):
            for parent in (parent for parent in path.parents if top in parent.parents):
                parent.rmdir()
