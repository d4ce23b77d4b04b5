"""Which tools a goal may use, in what order, and when a stuck goal tries them again."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from functools import partial
from zlib import crc32

from nightschool.agent import searching, tools
from nightschool.agent.own_tools import run_own
from nightschool.agent.tools import Tool
from nightschool.model.goals import Mind, Pursuit, Step, ToolRecord
from nightschool.model.scopes import EVERY_SCOPE, visible
from nightschool.store import events, schemas, settings
from nightschool.store.transaction import Transaction
from nightschool.workspace import Workspace

ASK = "ask_owner"
BUILT_IN = (
    Tool("query_graph", "Reads what the graph knows of the goal's entities.", tools.query_graph),
    Tool("infer", "Applies the rules to what is new.", tools.infer),
    Tool("search_memory", "Searches memories for a sentence that states what is missing.", searching.search_memory),
    Tool("search_history", "Searches messages and documents for such a sentence.", searching.search_history),
    Tool("find_similar", "Notes what holds of similar entities.", tools.find_similar, stage=2),
    Tool("find_gaps", "Notes what the graph lacks around the goal.", tools.find_gaps, stage=2),
    Tool(ASK, "Puts a question in the inbox.", tools.ask_owner, stage=3),
)
_HOUR, _DAY = 120, 2880  # In cycles, at the default interval.


def toolbox(space: Workspace, scope: str) -> dict[str, Tool]:
    """A user's tool that changes things comes after all that only look."""
    own = [
        Tool(t.name, t.description, partial(run_own, t), int(not t.read_only), t.read_only, t.read_only or t.allowed)
        for t in list(space.tools.get(space.name, {}).values())
        if scope == EVERY_SCOPE or t.scope in (None, *visible(scope))
    ]
    return {tool.name: tool for tool in (*BUILT_IN, *own)}


def is_vetoed(name: str, vetoes: list[str]) -> bool:
    return any(fnmatchcase(name, veto) for veto in vetoes)


def usable(space: Workspace, tx: Transaction, scope: str, *, attended: bool = False) -> dict[str, Tool]:
    vetoes = settings.read(tx).vetoes
    allowed = (tool for tool in toolbox(space, scope).values() if attended or tool.unattended)
    return {tool.name: tool for tool in allowed if not is_vetoed(tool.name, vetoes)}


def planned(pursuit: Pursuit, box: Mapping[str, Tool], mind: Mind) -> list[Step]:
    """The steps taken, and then those to come: by stage, and within one by the tool's record and the leaning to it."""

    def order(step: Step) -> tuple[int, float]:
        record = mind.tools.get(step.tool, ToolRecord())
        return box[step.tool].stage, -(record.effectiveness + record.leaning)

    steps = {step.tool: step for step in pursuit.plan}
    ahead = [step for name in box if (step := steps.get(name, Step(tool=name))).outcome == "planned"]
    return [step for step in pursuit.plan if step.outcome != "planned"] + sorted(ahead, key=order)


def renewed(pursuit: Pursuit, box: Mapping[str, Tool]) -> Pursuit:
    """With its steps to take again. A tool that may change things runs only once for a goal."""
    again = {name for name, tool in box.items() if tool.read_only}
    return pursuit.but(plan=[step.but(outcome="planned") if step.tool in again else step for step in pursuit.plan])


def has_rested(pursuit: Pursuit, cycle: int, known: int) -> bool:
    """Each fruitless round doubles the rest. With nothing new to go on and no failure to retry, it lasts a day."""
    failed = any(step.outcome in ("failed", "started") for step in pursuit.plan)
    doubled = 2 ** min(pursuit.rounds, 16)
    rest = min(doubled, _HOUR) if known != pursuit.knowledge else min(8 * doubled, _DAY) if failed else _DAY
    return cycle - pursuit.last_cycle >= rest


def knowledge(tx: Transaction, scope: str) -> int:
    """A checksum that changes when there is anything new in the scope to search, or a new policy."""
    graphs = schemas.graphs(tx, scope=list(visible(scope)))
    latest = [(graphs.get(one), [event.seq for event in events.latest(tx, 1, scope=one)]) for one in visible(scope)]
    return crc32(repr((latest, settings.read(tx).policy)).encode())
