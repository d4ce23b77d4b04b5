"""Sends the hook what Claude Code would: a correction in one session, and then the start of another."""

import json
import subprocess
import sys
from tempfile import TemporaryDirectory

with TemporaryDirectory() as folder:
    for event in (
        {"session_id": "one", "hook_event_name": "UserPromptSubmit", "prompt": "No, not npm. Always use pnpm here."},
        {"session_id": "two", "hook_event_name": "SessionStart", "source": "startup"},
    ):
        hook = [sys.executable, "-m", "nightschool", "hook", "--db", f"{folder}/agent.db"]
        printed = subprocess.check_output(hook, input=json.dumps(event | {"cwd": folder}), text=True)
    print(json.loads(printed)["hookSpecificOutput"]["additionalContext"])
