"""The OODA cycle: observe the graph, orient among the goals, decide on a tool, act, and judge by evidence."""

import logging
from collections import Counter
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple
from zlib import crc32

from nightschool.agent import planning
from nightschool.agent.tools import NOTES, STATES, Errand, Finding, Tool, about
from nightschool.agent.working_memory import hold
from nightschool.graph import criteria
from nightschool.graph.criteria import Standing, assess
from nightschool.model.base import new_id
from nightschool.model.goals import Entry, Outcome, Pursuit, Step, ToolRecord
from nightschool.model.memories import Memory
from nightschool.review import questions
from nightschool.review.ledger import Ledger, open_ledger
from nightschool.store import agent, memories
from nightschool.store.transaction import Transaction
from nightschool.workspace import Workspace

log = logging.getLogger("nightschool.agent")

_STEPS = 5  # In one cycle: one each, for the goals of the highest priority that are not resting.


class _Move(NamedTuple):
    tool: Tool
    errand: Errand
    epoch: int


def run_cycle(space: Workspace, should_stop: Callable[[], bool] = lambda: False) -> Counter[str]:
    counts = Counter[str]()
    with space.transaction() as tx:
        # A finished goal is looked at too, since the evidence for its answer may have been withdrawn.
        goals = [(goal, pursuit) for goal, pursuit in agent.goals(tx) if goal.status == "active"]
        moved = [goal.id for goal, pursuit in goals if _has_moved(pursuit, assess(tx, goal))]
        if all(pursuit.done for _, pursuit in goals) and not moved and not questions.pointless(tx):
            return counts
    with open_ledger(space) as ledger:
        active = bool(agent.goals(ledger.tx, active=True))
        for goal, pursuit in agent.goals(ledger.tx, id=moved):
            _observe(space, ledger, goal, pursuit, counts)
        questions.withdraw_pointless(ledger)
        mind, goals = agent.mind(ledger.tx), agent.goals(ledger.tx, active=True)
        if active or goals:
            agent.save_mind(ledger.tx, mind := mind.but(cycles=mind.cycles + 1))
            counts["cycles"] = 1
    with space.transaction() as tx:
        ready = (goal.id for goal, pursuit in goals if _next(space, tx, goal, pursuit, attended=False))
        chosen = list(islice(ready, _STEPS))
    for id in chosen:
        if not (counts["steps"] and should_stop()):
            _step(space, id, counts, attended=False)
    return counts


def work_on(space: Workspace, id: str) -> None:
    """With somebody watching, go through the plan now, and again after each advance."""
    with open_ledger(space) as ledger:
        for goal, pursuit in agent.goals(ledger.tx, id=id):
            pursuit = _observe(space, ledger, goal, pursuit, Counter())
            agent.save_pursuit(ledger.tx, planning.renewed(pursuit, planning.toolbox(space, goal.scope)))
        questions.withdraw_pointless(ledger)
    while _step(space, id, Counter(), attended=True):
        pass


def _has_moved(pursuit: Pursuit, standing: Standing) -> bool:
    return (pursuit.met, pursuit.done) != (standing.met, not standing.missing)


def _observe(space: Workspace, ledger: Ledger, goal: Memory, pursuit: Pursuit, counts: Counter[str]) -> Pursuit:
    """Bring the pursuit into line with the graph. What is missing has then changed, so every tool is worth a try."""
    tx = ledger.tx
    if goal.status != "active" or not _has_moved(pursuit, standing := assess(tx, goal)):
        return pursuit
    advanced, done = standing.met > pursuit.met, not standing.missing
    counts.update(finished=done, reopened=pursuit.done)
    if advanced and _was_answered(tx, goal, standing):
        _record(tx, planning.ASK, helped=1)
    pursuit = pursuit.but(met=standing.met, done=done, rounds=0, advanced_at=tx.now, trend=int(advanced))
    if done:
        _note(ledger, goal, None, [about(tx, f"Finished: {standing.answer}", STATES, standing.edges)], counts)
    else:
        pursuit = planning.renewed(pursuit, planning.toolbox(space, goal.scope))
    agent.save_pursuit(tx, pursuit)
    return pursuit


def _was_answered(tx: Transaction, goal: Memory, standing: Standing) -> bool:
    """Whether the last pattern to hold rests on the owner's answer to one of the goal's questions."""
    asked = memories.find(tx, scope=goal.scope, source="agent", kind="fact", status="dismissed")
    grounds = criteria.sources(tx, standing.solutions[0].edges[-1:])
    return any(one.details.get("goal") == goal.id and one.details.get("answer") in grounds for one in asked)


def _next(
    space: Workspace, tx: Transaction, goal: Memory, pursuit: Pursuit, *, attended: bool
) -> tuple[Pursuit, Tool] | None:
    """The pursuit with its next step started, and that step's tool. None while the goal rests."""
    box, mind = planning.usable(space, tx, goal.scope, attended=attended), agent.mind(tx)
    known, plan = planning.knowledge(tx, goal.scope), planning.planned(pursuit, box, mind)
    if all(step.outcome != "planned" for step in plan):
        if attended or not planning.has_rested(pursuit, mind.cycles, known):
            return None
        plan = planning.planned(planning.renewed(pursuit, box), box, mind)
        pursuit = pursuit.but(rounds=pursuit.rounds + 1)
    if not any(step.outcome != "planned" and step.tool in box and box[step.tool].read_only for step in plan):
        pursuit = pursuit.but(knowledge=known)  # A round begins.
    for step in plan:
        if step.outcome == "planned":
            return _with(pursuit.but(plan=plan, last_cycle=mind.cycles), step.but(outcome="started")), box[step.tool]
    return None


def _with(pursuit: Pursuit, changed: Step) -> Pursuit:
    return pursuit.but(plan=[changed if step.tool == changed.tool else step for step in pursuit.plan])


def _step(space: Workspace, id: str, counts: Counter[str], *, attended: bool) -> bool:
    """A step is committed as started before its tool runs, so no other process takes it, even after a crash."""
    move = None
    with open_ledger(space) as ledger:
        for goal, pursuit in agent.goals(tx := ledger.tx, active=True, id=id):
            pursuit = _observe(space, ledger, goal, pursuit, counts)
            if not pursuit.done and (chosen := _next(space, tx, goal, pursuit, attended=attended)):
                agent.save_pursuit(tx, chosen[0])
                move = _Move(chosen[1], Errand(space, goal, assess(tx, goal)), tx.counters.epoch)
    if move is None:
        return False
    try:
        findings = list(move.tool.run(move.errand))[:NOTES]
    except Exception as error:  # Its message could quote anything.
        log.warning("the tool %s failed: %s", move.tool.name, type(error).__name__)
        findings = None
    with open_ledger(space) as ledger:
        for goal, pursuit in agent.goals(ledger.tx, id=id):
            _judge(ledger, move, goal, pursuit, findings, counts)
        questions.withdraw_pointless(ledger)
    return True


def _judge(
    ledger: Ledger, move: _Move, goal: Memory, pursuit: Pursuit, findings: list[Finding] | None, counts: Counter[str]
) -> None:
    """A tool has helped only if more of the criterion holds than before it ran."""
    tx, name = ledger.tx, move.tool.name
    before = next((step for step in pursuit.plan if step.tool == name), None)
    if before is None:  # The agent was reset meanwhile.
        return
    helped = findings is not None and assess(tx, goal).met > move.errand.standing.met
    asked = name == planning.ASK and bool(findings)
    outcome: Outcome = "failed" if findings is None else "advanced" if helped else "asked" if asked else "nothing"
    found = before.found if findings is None else crc32(repr([one.text for one in findings]).encode())
    if findings and tx.counters.epoch == move.epoch:  # Or they may quote something that has just been erased.
        _note(ledger, goal, name, findings, counts, only_again=found == before.found)
    _record(tx, name, uses=1, helped=helped, failures=findings is None)
    counts.update(steps=1, asked=asked, failed=findings is None)
    pursuit = _with(pursuit, Step(tool=name, outcome=outcome, found=found))
    agent.save_pursuit(tx, pursuit := pursuit.but(trend=pursuit.trend or -1))
    _observe(move.errand.space, ledger, goal, pursuit, counts)


def _note(
    ledger: Ledger, goal: Memory, tool: str | None, found: list[Finding], counts: Counter[str], only_again: bool = False
) -> None:
    for text, relevance, sources, private in found:
        place = {"scope": goal.scope, "goal": goal.id, "tool": tool, "private": private or goal.private}
        entry = Entry.of(id=new_id(), text=text, relevance=relevance, at=ledger.tx.now, sources=sources, **place)
        counts.update(hold(ledger, entry, only_again=only_again))


def _record(tx: Transaction, name: str, **more: int) -> None:
    mind = agent.mind(tx)
    old = mind.tools.get(name, ToolRecord())
    new = old.but(**{field: getattr(old, field) + by for field, by in more.items()})
    agent.save_mind(tx, mind.but(tools=mind.tools | {name: new}))
