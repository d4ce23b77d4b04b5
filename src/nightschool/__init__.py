"""Nightschool makes any AI agent better with use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nightschool.client import Nightschool
    from nightschool.learn.learner import Learner
    from nightschool.model.daemon import DaemonConfig
    from nightschool.model.errors import InvalidInput, NightschoolError, NotFound
    from nightschool.model.events import Event
    from nightschool.model.memories import Basis, Memory, Proposal
    from nightschool.model.results import Context, Hit
    from nightschool.model.suggestions import Suggestion

__all__ = [
    "Basis",
    "Context",
    "DaemonConfig",
    "Event",
    "Hit",
    "InvalidInput",
    "Learner",
    "Memory",
    "Nightschool",
    "NightschoolError",
    "NotFound",
    "Proposal",
    "Suggestion",
]
_HOMES = (
    "model.errors",
    "model.daemon",
    "model.events",
    "model.memories",
    "model.suggestions",
    "model.results",
    "learn.learner",
    "client",
)


def __getattr__(name: str) -> Any:
    """Names load when they are first used, so that a command pays only for the libraries that it needs."""
    for home in _HOMES if name in __all__ else ():
        if hasattr(module := import_module(f"{__name__}.{home}"), name):
            return getattr(module, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
