"""Runs a user's tool: outside any transaction, for a limited time, and without trusting what it returns."""

import asyncio
import inspect
import threading
from concurrent.futures import Future
from typing import Any

from nightschool.agent.tools import NOTES, SLIGHT, STATES, Errand, Finding
from nightschool.graph import criteria
from nightschool.language.asking import question_for
from nightschool.language.relating.documents import asserting_sentences
from nightschool.language.sanitise import printable, without_echo
from nightschool.language.secrets import redact
from nightschool.language.sentences import sentences
from nightschool.language.work.reports import instructs
from nightschool.model.base import storable
from nightschool.model.goals import OwnTool
from nightschool.review.agent import Caller, relay

_READ_LENGTH = 20_000  # Characters of a result.


def run_own(tool: OwnTool, errand: Errand) -> list[Finding]:
    """A sentence that states what is missing becomes a report. It waits if the result also gives an instruction."""
    result = _call(tool, question_for(errand.standing.missing[0]))
    text = "\n".join(map(str, result)) if isinstance(result, list | tuple) else str(result or "")
    text = redact(without_echo(storable(text[: 2 * _READ_LENGTH])))[:_READ_LENGTH]
    said = list(dict.fromkeys(map(printable, sentences(text))))
    with errand.space.transaction() as tx:
        asserted = (line for line, _ in asserting_sentences(text, reads=bool))
        fits = {line: criteria.fitting(tx, errand.goal.scope, line, errand.wanted, None) for line in asserted}
    stating = [line for line in fits if fits[line]][:NOTES]
    doubted = bool(stating) and any(instructs(line) for line in said if not fits.get(line) and line.count(" ") > 1)
    caller, private = Caller(errand.space, errand.goal.scope, None, None), errand.goal.private
    applied = [line for line in stating if relay(caller, tool.name, line, fits[line], waits=doubted, private=private)]
    # Episodes can be recalled into a prompt, so neither an instruction nor what waits for the owner is noted.
    shown = applied or [line for line in said[:1] if not stating and not instructs(line)]
    return [Finding(f"The tool {tool.name} returned: {line}", STATES if applied else SLIGHT) for line in shown]


def _call(tool: OwnTool, question: str) -> Any:
    """A thread cannot be killed, so one that hangs is left behind, and its tool is not called again until it ends."""
    name, result = f"nightschool-tool-{id(tool)}", Future[Any]()
    if any(thread.name == name for thread in threading.enumerate()):
        raise TimeoutError

    def call() -> None:
        try:
            value = tool.call(question)
            result.set_result(asyncio.run(value) if inspect.iscoroutine(value) else value)
        except BaseException as error:  # Even `sys.exit` in a tool is only that tool's failure.
            result.set_exception(error if isinstance(error, Exception) else RuntimeError())

    thread = threading.Thread(target=call, daemon=True)
    thread.start()
    thread.join(tool.timeout)
    thread.name = name
    return result.result(timeout=0)
