"""A call to the language model, paid for in advance, so that no crash and no other process can overspend."""

import time
from datetime import datetime
from typing import TypeVar

from pydantic import ValidationError

from nightschool.jobs.job import log
from nightschool.language import llm
from nightschool.model.base import Record
from nightschool.model.errors import ModelUnavailable
from nightschool.store import budget
from nightschool.store.transaction import Transaction
from nightschool.workspace import Workspace

R = TypeVar("R", bound=Record)


def ask(space: Workspace, model: llm.LanguageModel, prompt: llm.Prompt, shape: type[R]) -> R:
    with space.transaction(write=True) as tx:
        reserve(tx, prompt)
    try:
        return shape.model_validate(llm.read_json(complete(space, model, prompt, tx.now).text, prompt.schema))
    except ValidationError:
        raise ModelUnavailable("the language model's reply could not be read") from None


def check_budget(tx: Transaction, prompt: llm.Prompt) -> None:
    used = budget.today(tx)
    if used.calls >= used.max_calls or used.tokens + _reserved(prompt) > used.max_tokens:
        raise ModelUnavailable("today's budget for the language model has no room for another call")


def reserve(tx: Transaction, prompt: llm.Prompt) -> None:
    check_budget(tx, prompt)
    budget.spend(tx, tx.now, calls=1, tokens=_reserved(prompt))


def complete(space: Workspace, model: llm.LanguageModel, prompt: llm.Prompt, paid_at: datetime) -> llm.Reply:
    """Gives back the tokens that were reserved and not used."""
    started = time.perf_counter()
    reply = llm.complete(model, prompt)
    log.debug("the language model took %.2f s and %d tokens", time.perf_counter() - started, reply.tokens)
    with space.transaction(write=True) as tx:
        budget.spend(tx, paid_at, tokens=reply.tokens - _reserved(prompt))
    return reply


def _reserved(prompt: llm.Prompt) -> int:
    return prompt.tokens + llm.MAX_REPLY_TOKENS
