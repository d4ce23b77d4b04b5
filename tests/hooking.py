"""Sends Claude Code's events to the real hook process, or straight to the handler that it calls."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager

from nightschool.integrations.claude_code.handler import handle

PROGRAM = [sys.executable, "-m", "nightschool"]
# A hook that fails if it needs any library which is slow to load.
_HEAVY = ("typer", "pydantic", "sqlalchemy", "numpy", "rich")
_WITHOUT = f"import sys; sys.modules.update(dict.fromkeys({_HEAVY})); from nightschool.__main__ import main; main()"
LIGHT = [sys.executable, "-c", _WITHOUT, "hook"]


def repository(path):
    (path / ".git").mkdir(parents=True)
    return path


def event(name, folder, session="s1", **fields):
    base = {"session_id": session, "transcript_path": str(folder / "absent.jsonl"), "cwd": str(folder)}
    return json.dumps(base | {"hook_event_name": name, "permission_mode": "default"} | fields)


def context_of(printed):
    return json.loads(printed)["hookSpecificOutput"]["additionalContext"] if printed else ""


def handled(ns, home, sent, *, arrives=True):
    """What the hook would print."""
    printed = []
    request = {"event": sent, "workspace": "default", "project": None, "home": str(home)}
    handle(ns, json.dumps(request), lambda output: printed.append(output) or arrives)
    return "".join(printed)


def run_hook(sent, *arguments, program=(*PROGRAM, "hook")):
    given = sent.encode() if isinstance(sent, str) else sent
    done = subprocess.run([*program, *arguments], input=given, capture_output=True, timeout=60, check=False)
    assert done.returncode == 0
    return done.stdout.decode(), done.stderr.decode()


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def cards(folder):
    return list(folder.rglob("*-hook-*"))


@contextmanager
def running(folder, *arguments):
    """A `serve` or `mcp` process, once it answers hooks. Its card is somewhere under `folder`."""
    with subprocess.Popen([*PROGRAM, *arguments], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
        try:
            eventually(lambda: [card for card in cards(folder) if card.name.endswith(f"-{process.pid}")])
            yield process
        finally:
            process.terminate()
            process.wait(30)
    assert process.returncode == 0
