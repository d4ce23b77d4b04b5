"""How the daemon and the chat pace their jobs."""

from typing import Annotated

from pydantic import Field, NonNegativeInt

from nightschool.model.base import Record

Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False)]

THREADS, SLOW_THREADS = 2, 4  # Workspaces that a worker visits at once: to learn, and to wait for a model or a tool.

# In chat these run less often, since they share the machine with somebody who is typing.
IDLE_INTERVALS = {"consolidation": 120.0, "reflection": 300.0, "equivalence": 600.0, "rules": 900.0}


class DaemonConfig(Record):
    """Options for `Nightschool.daemon`."""

    max_cycles: NonNegativeInt = Field(default=0, description="Stop after this many cycles; 0 is never.")
    fresh: bool = Field(default=False, description="Start from a clean agent state. Knowledge stays.")
    intervals: dict[str, Seconds] = Field(default_factory=dict, description="By job, before the `intervals` setting.")
