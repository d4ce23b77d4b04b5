"""The language model as the rest of the package uses it: one request, one reply, and one way to fail."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from typing import Any, NamedTuple, Protocol

from nightschool.model.base import storable
from nightschool.model.errors import ModelUnavailable

MAX_REPLY_TOKENS = 6000  # A full reply takes about half. The rest is for models that think first.
_BYTES_PER_TOKEN = 3  # Fewer than in English prose, since a budget should err on the safe side.
_THINKING = re.compile(r"\A\s*<(think|thinking|reasoning)>.*?(?:</\1>|\Z)|\A[^<]*</think>", re.DOTALL)


class Prompt(NamedTuple):
    instructions: str
    text: str
    """The records to read, as JSON."""
    schema: dict[str, Any]
    """The JSON Schema of the reply. The instructions describe it too."""

    @property
    def tokens(self) -> int:
        return _tokens(self.instructions + self.text + json.dumps(self.schema))


class Reply(NamedTuple):
    text: str
    tokens: int
    """In and out together, as the provider counted them."""


class LanguageModel(Protocol):
    """Implement this to bring your own model. Add a `check()` that raises, and runs are skipped while it is down."""

    def complete(self, prompt: Prompt) -> Reply | str:
        """Make one request, with no retry, and raise if it fails. The tokens of a plain string are estimated."""


def instructions(name: str) -> str:
    return (files("nightschool.language") / "prompts" / f"{name}.md").read_text(encoding="utf-8")


def check(model: LanguageModel) -> None:
    with _failing_as("is down"):
        getattr(model, "check", lambda: None)()


def complete(model: LanguageModel, prompt: Prompt) -> Reply:
    with _failing_as("failed"):
        reply = model.complete(prompt)
        text, tokens = (reply, 0) if isinstance(reply, str) else reply
        return Reply(text, tokens if tokens > 0 else prompt.tokens + _tokens(text))


def read_json(reply: str, schema: dict[str, Any]) -> dict[str, Any]:
    """The object that the schema asked for, whatever thinking, fences or chatter surround it."""
    answer = _THINKING.sub("", reply)
    opening = re.search(rf'\{{\s*"(?:{"|".join(schema["properties"])})"', answer)
    try:
        return dict(json.JSONDecoder(strict=False).raw_decode(answer[opening.start() :] if opening else "")[0])
    except (ValueError, RecursionError):
        raise ModelUnavailable("the language model's reply could not be read") from None


def _tokens(text: str) -> int:
    return len(storable(text).encode()) // _BYTES_PER_TOKEN


@contextmanager
def _failing_as(what: str) -> Iterator[None]:
    try:
        yield
    except ModelUnavailable:
        raise
    except Exception as error:  # Only its type and status are kept: a server's message may quote the text.
        status = getattr(error, "status_code", None)
        cause = f"HTTP {status}" if isinstance(status, int) else type(error).__name__
        raise ModelUnavailable(f"the language model {what} ({cause})") from None
