"""Goals, and the agent that works on them: its tools, its psyche and its working memory."""

import builtins
import inspect
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar, get_args

from nightschool.agent import cycle, planning
from nightschool.agent.working_memory import hold
from nightschool.graph.criteria import assess
from nightschool.language.secrets import redact
from nightschool.model.base import new_id
from nightschool.model.errors import InvalidInput, NotFound
from nightschool.model.events import Draft
from nightschool.model.goals import (
    CAPACITY,
    Aim,
    Entry,
    Goal,
    GoalStatus,
    OwnTool,
    Psyche,
    Pursuit,
    ToolInfo,
    ToolRecord,
    WorkingMemory,
    criterion_of,
)
from nightschool.model.listing import chosen, one_of
from nightschool.model.memories import LEARNED, Memory
from nightschool.model.scopes import EVERY_SCOPE, GLOBAL, Scopes
from nightschool.model.settings import checked_settings
from nightschool.model.suggestions import Suggestion
from nightschool.record.cleaning import clean
from nightschool.review import goals, questions
from nightschool.review.agent import Caller, propose_goal
from nightschool.review.goals import Criterion
from nightschool.review.ledger import open_ledger
from nightschool.review.owner import Note
from nightschool.store import agent, settings, suggestions
from nightschool.store.transaction import Transaction
from nightschool.workspace import Workspace

F = TypeVar("F", bound=Callable[[str], Any])


class Goals:
    def __init__(self, space: Workspace, scope: str | None) -> None:
        self._space = space
        self._scope = scope

    def add(self, text: str, criterion: Criterion = None, *, priority: int = 5, scope: str | None = None) -> Goal:
        """`criterion` is one pattern or several, such as `("?who", "owns", "billing")`. A plain question needs none."""
        aim = goals.read_aim(text, criterion, priority)
        note = Note(self._space, text, scope or self._scope)
        with open_ledger(self._space) as ledger:
            if not (goal := goals.submit(ledger, note, aim, "You set this goal.")):
                raise InvalidInput("nothing can be stored here while the privacy mode is 'disabled'")
        return self.get(goal.id)

    def propose(
        self, text: str, criterion: Criterion = None, *, reason: str, priority: int = 5, scope: str | None = None
    ) -> Suggestion | None:
        """For an agent's goal, which waits under every policy. None if it is active already, or was turned down."""
        caller = Caller(self._space, scope or self._scope, None, None)
        goal = propose_goal(caller, text, goals.read_aim(text, criterion, priority), reason)
        with self._space.transaction() as tx:
            cards = suggestions.find(tx, memory_id=goal.id, status="waiting") if goal else []
            return next(iter(suggestions.shown(tx, [card for card in cards if not card.options])), None)

    def list(self, *, scope: Scopes = None, status: GoalStatus | None = None) -> builtins.list[Goal]:
        """The whole workspace, or just the scope named: the active first, by priority."""
        statuses = [one_of("status", status, get_args(GoalStatus))] if status else get_args(GoalStatus)
        scopes = chosen(self._scope if scope is None else scope).get("scope")
        with self._space.transaction() as tx:
            found = self._shown(tx, [pair for pair in agent.goals(tx) if scopes is None or pair[0].scope in scopes])
        return [goal for wanted in statuses for goal in found if goal.status == wanted]

    def get(self, id: str) -> Goal:
        with self._space.transaction() as tx:
            return self._shown(tx, [_find(tx, id)])[0]

    def prioritise(self, id: str, priority: int) -> Goal:
        with self._space.transaction(write=True) as tx:
            goal, pursuit = _find(tx, id)
            priority = Aim.of(criterion=criterion_of(goal), priority=priority).priority
            agent.save_pursuit(tx, pursuit.but(priority=priority, trend=0))
        return self.get(id)

    def abandon(self, id: str) -> Goal:
        """Its waiting questions go. `ns.memories.restore` takes it up again."""
        with open_ledger(self._space) as ledger:
            goal, _ = _find(ledger.tx, id)
            if goal.status == "active":
                ledger.close(goal, "retired", ledger.tx.now)
            questions.withdraw_pointless(ledger)
        return self.get(id)

    def work(self, id: str) -> Goal:
        """Go through its plan now. Since you are watching, tools that are not read-only run too."""
        cycle.work_on(self._space, self.get(id).id)
        return self.get(id)

    def register(
        self,
        call: F,
        *,
        read_only: bool,
        name: str | None = None,
        description: str | None = None,
        allowed: bool = False,
        timeout: float = 10,
    ) -> F:
        """Give this workspace's goals, or this scope's, a tool for the life of the process: a question in, text out.

        One that is not `read_only` runs unattended only if it is `allowed`. After `timeout` seconds it has failed.
        """
        name, description = name or getattr(call, "__name__", ""), description or inspect.getdoc(call) or ""
        limits = {"read_only": read_only, "allowed": allowed, "timeout": timeout, "scope": self._scope}
        tool = OwnTool.of(name=name, call=call, description=description, **limits)
        if any(name == other.name for other in planning.BUILT_IN):
            raise InvalidInput(f"{name} is the name of a built-in tool")
        self._space.tools.setdefault(self._space.name, {})[tool.name, tool.scope] = tool
        return call

    def tools(self) -> builtins.list[ToolInfo]:
        with self._space.transaction() as tx:
            records, vetoes = agent.mind(tx).tools, settings.read(tx).vetoes
        return [
            ToolInfo.model_validate(
                tool._asdict() | vars(records.get(name, ToolRecord())) | {"vetoed": planning.is_vetoed(name, vetoes)},
                extra="ignore",
            )
            for name, tool in planning.toolbox(self._space, self._scope or EVERY_SCOPE).items()
        ]

    def psyche(self) -> Psyche:
        with self._space.transaction() as tx:
            stored, records = settings.read(tx), agent.mind(tx).tools
        leanings = {tool.name: tool.leaning for tool in self.tools()} | {n: r.leaning for n, r in records.items()}
        return Psyche(persona=stored.persona, vetoes=stored.vetoes, leanings=leanings)

    def shape(
        self,
        *,
        persona: str | None = None,
        vetoes: Sequence[str] | None = None,
        leanings: Mapping[str, float] | None = None,
    ) -> Psyche:
        """Change the parts that are given. A veto is a tool's name, with `*` for any letters; a leaning is 0 to 1."""
        given = Psyche.of(persona=persona, vetoes=vetoes or [], leanings=leanings or {})
        values: dict[str, Any] = {} if vetoes is None else {"vetoes": given.vetoes or None}
        values |= {} if persona is None else {"persona": redact(given.persona or "") or None}
        if unknown := given.leanings.keys() - self.psyche().leanings.keys():
            raise InvalidInput(f"no tool {min(unknown)!r}; the tools are: {', '.join(self.psyche().leanings)}")
        with self._space.transaction(write=True) as tx:
            settings.write(tx, GLOBAL, checked_settings(values, GLOBAL))
            mind = agent.mind(tx)
            tuned = {name: mind.tools.get(name, ToolRecord()).but(leaning=to) for name, to in given.leanings.items()}
            agent.save_mind(tx, mind.but(tools=mind.tools | tuned))
        return self.psyche()

    def working_memory(self, *, scope: Scopes = None) -> WorkingMemory:
        """The entries of the whole workspace, or just of the scope named. The figures are the workspace's."""
        match = chosen(self._scope if scope is None else scope)
        with self._space.transaction() as tx:
            return WorkingMemory(
                entries=agent.entries(tx, **match)[::-1],
                held=(held := agent.held(tx)),
                capacity=CAPACITY,
                pressure=held / CAPACITY,
                threshold=settings.read(tx).memory_pressure,
                evicted=agent.mind(tx).evicted,
            )

    def note(self, text: str, *, relevance: float = 0.5, sources: Sequence[str] = (), scope: str | None = None) -> None:
        """Put something in working memory. It is erased with any of its `sources`: ids of events or memories."""
        draft = clean(Draft.of(text=text, scope=scope or self._scope))
        if not draft.text.strip():
            raise InvalidInput("a note needs some words")
        with open_ledger(self._space) as ledger:
            if draft.scope is None and settings.read(ledger.tx).require_scope:
                raise InvalidInput("this workspace requires a scope for everything that is recorded")
            fields = {"text": draft.text, "scope": draft.scope or GLOBAL, "private": draft.private}
            hold(ledger, Entry.of(id=new_id(), relevance=relevance, at=ledger.tx.now, sources=sources, **fields))

    def cycles(self) -> int:
        with self._space.transaction() as tx:
            return agent.mind(tx).cycles

    def reset(self) -> None:
        """A clean agent for the whole workspace. Knowledge stays, and so do the persona and vetoes that you set."""
        if self._scope is not None:
            raise InvalidInput("this resets the whole workspace: call it on a handle that is bound to no scope")
        with open_ledger(self._space) as ledger:
            for goal, pursuit in agent.goals(ledger.tx, active=True):
                if assess(ledger.tx, goal).missing:
                    ledger.close(goal, "retired", ledger.tx.now)
                agent.save_pursuit(ledger.tx, pursuit.but(plan=[], rounds=0, last_cycle=0, trend=0))
            questions.withdraw_pointless(ledger)
            agent.clear(ledger.tx)

    def _shown(self, tx: Transaction, found: Sequence[tuple[Memory, Pursuit]]) -> builtins.list[Goal]:
        """Status and answer come from the graph as it is now, whether a cycle has looked or not."""
        mind, shown = agent.mind(tx), []
        asked = defaultdict(list)
        for card in questions.waiting(tx):
            asked[card.details["goal"]].append(card.id)
        for goal, pursuit in (pair for pair in found if pair[0].status in LEARNED):
            standing, criterion = assess(tx, goal), criterion_of(goal)
            status = "abandoned" if goal.status != "active" else "active" if standing.missing else "done"
            plan = planning.planned(pursuit, planning.usable(self._space, tx, goal.scope), mind)
            state = {
                "criterion": criterion,
                "status": status,
                "priority": pursuit.priority,
                "progress": standing.met / len(criterion),
                "plan": [step for step in plan if status == "active" or step.outcome != "planned"],
                "answers": [] if standing.missing else [solution.values for solution in standing.solutions],
                "answer": standing.answer,
                "questions": asked[goal.id],
            }
            shown.append(Goal.model_validate(vars(goal) | state, extra="ignore"))
        return shown


def _find(tx: Transaction, id: str) -> tuple[Memory, Pursuit]:
    for goal, pursuit in agent.goals(tx, id=id):
        if goal.status in LEARNED:
            return goal, pursuit
    raise NotFound(f"no goal {id!r} in this workspace")
