"""Times `nightschool hook` as a whole process, with a server to answer it and with none."""

import json
import subprocess
import sys
import time
from itertools import count, cycle
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from common import print_table, seconds

from nightschool import Nightschool
from nightschool.integrations.claude_code.hook import PROGRAM

MESSAGES = 2000
PARTS = ("the cart", "the login form", "the invoice export", "the search page", "the tax rules", "the mailer")
VERBS = ("Fix the failing test in", "Add logging to", "Speed up", "Explain", "Refactor")
RULES = ("Always use pnpm.", "Never push to main.", "Run the tests before you commit.", "Keep commits small.")

prompts = (f"{verb} {part}, ticket {number}" for number, verb, part in zip(count(), cycle(VERBS), cycle(PARTS)))


def hook(db: Path) -> None:
    """A session's first prompt, which is the one that gets the most context."""
    prompt = next(prompts)
    event = {"hook_event_name": "UserPromptSubmit", "session_id": prompt, "cwd": str(db.parent), "prompt": prompt}
    if "pnpm" not in subprocess.check_output([*PROGRAM, "hook", "--db", db], input=json.dumps(event), text=True):
        raise SystemExit("the hook gave no context")


def milliseconds(runs: int, *call: object) -> int:
    return round(1000 * median(seconds(*call) for _ in range(runs)))


with TemporaryDirectory() as folder:
    with Nightschool(db := Path(folder).resolve() / "agent.db") as ns:
        project = ns.bind(f"project:{db.parent}")
        for number in range(MESSAGES):
            project.record.message(next(prompts), session=f"s{number // 20}")
        for rule in RULES:
            project.remember(rule)
        ns.learn()
    rows = [
        ("Python, doing nothing", milliseconds(21, subprocess.run, [sys.executable, "-c", ""])),
        ("The hook, with no server", milliseconds(5, hook, db)),
    ]
    with subprocess.Popen(
        [*PROGRAM, "serve", "--port", "0", "--db", db], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as server:
        try:
            server.stdout.readline()
            time.sleep(3)  # Its first round of jobs.
            rows.append(("The hook, with the server up", milliseconds(41, hook, db)))
        finally:
            server.terminate()
print_table(f"A prompt, with {MESSAGES:,} messages in the project", ("Process", "Median ms"), rows)
