"""`nightschool hook`: hands one event to a running process, or answers it here. It always exits 0, and soon.

With a process to hand it to, nothing but the standard library is loaded.
"""

import argparse
import json
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from threading import Event, Thread
from typing import NoReturn

from nightschool.integrations.claude_code import relay

# Without -P, the project in the working folder could stand in for any module.
PROGRAM = (sys.executable, "-P", "-m", "nightschool")

# Seconds that the agent waits: for context; then for the event to be stored; and in all, when a session ends.
_FOR_CONTEXT, _FOR_STORING, _AT_THE_END = 15.0, 2.0, 1.0
_LEFT_BEHIND = "NIGHTSCHOOL_LEFT_BEHIND"  # Set for the process that finishes what a hook had no time for.


class _Run:
    """One event on its way. Whoever answers it calls `deliver` once, and then stores it."""

    def __init__(self, arguments: list[str]) -> None:
        parser = argparse.ArgumentParser("nightschool hook", description="Answer the Claude Code event on stdin.")
        parser.add_argument("--db", default=os.environ.get("NIGHTSCHOOL_DB"))
        parser.add_argument("--workspace", "-w", default=os.environ.get("NIGHTSCHOOL_WORKSPACE") or "default")
        self.options = parser.parse_known_args(arguments)[0]
        self.event = self.name = ""
        self.handed_over = False
        self.read, self.delivered = Event(), Event()

    def answer(self) -> None:
        try:
            self.event = sys.stdin.buffer.read().decode("utf-8-sig", errors="replace")
            with suppress(ValueError, TypeError, KeyError, RecursionError):  # The handler reports it.
                self.name = json.loads(self.event)["hook_event_name"]
            self.read.set()
            if _LEFT_BEHIND in os.environ:
                self._answer_here(lambda output: False, learn=True)
            elif line := relay.connect(self.options.db):
                self._ask(line)
            elif self.name == "SessionEnd":  # Loading the library would use up its time.
                self.leave_behind(self.event)
            else:
                self._answer_here(self.deliver, learn=False)
                if self.name == "Stop":
                    self.leave_behind("")
        except Exception as error:  # Its message could quote what was said.
            print(f"nightschool hook failed: {type(error).__name__}", file=sys.stderr, flush=True)
        finally:
            self.handed_over = True
            self.read.set()
            self.delivered.set()

    def deliver(self, output: str) -> bool:
        print(output, end="", flush=True)
        self.delivered.set()
        return True

    def leave_behind(self, event: str) -> None:
        """Start a process that outlives this one, to store the event, if any, and to learn."""
        import subprocess

        self.handed_over = True
        chosen = {"NIGHTSCHOOL_DB": self.options.db or "", "NIGHTSCHOOL_WORKSPACE": self.options.workspace}
        child = subprocess.Popen(
            [*PROGRAM, "hook"],
            env=os.environ | chosen | {_LEFT_BEHIND: "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        assert child.stdin
        with child.stdin:
            child.stdin.write(event.encode())

    def _request(self) -> str:
        folders = {"project": os.environ.get("CLAUDE_PROJECT_DIR"), "home": config_folder()}
        return json.dumps({"event": self.event, "workspace": self.options.workspace, **folders})

    def _ask(self, line: Connection) -> None:
        line.send_bytes(self._request().encode())
        self.handed_over = True
        self.deliver(line.recv_bytes().decode())
        with suppress(EOFError):
            line.recv_bytes()  # It hangs up once the event is stored.

    def _answer_here(self, deliver: Callable[[str], bool], *, learn: bool) -> None:
        from nightschool.client import Nightschool
        from nightschool.integrations.claude_code.handler import handle

        with Nightschool(self.options.db or None, workspace=self.options.workspace) as ns:
            if self.event or not learn:
                handle(ns, self._request(), deliver)
            self.handed_over = True
            if learn:
                ns.learn()


def config_folder() -> str:
    """Where Claude Code keeps the user's settings."""
    return os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")  # noqa: PTH111  Path.home may raise.


def main(arguments: list[str]) -> NoReturn:
    """The work is on a thread, so that no locked database or silent process can hold the agent up."""
    with suppress(BaseException):  # Also a usage error, whose status 2 would block the user's prompt.
        run = _Run(arguments)
        worker = Thread(target=run.answer, daemon=True)
        worker.start()
        run.read.wait(_FOR_CONTEXT)
        if _LEFT_BEHIND in os.environ:
            worker.join()
        elif run.name == "SessionEnd":
            worker.join(_AT_THE_END)
        elif run.read.is_set() and run.delivered.wait(_FOR_CONTEXT):
            worker.join(_FOR_STORING)
        if run.event and not run.handed_over:
            run.leave_behind(run.event)
    with suppress(BaseException):
        sys.stdout.flush()
    os._exit(0)
