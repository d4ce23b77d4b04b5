"""Reflection: moves priorities and leanings by what has happened since the last time, and so only once for it."""

from collections import Counter
from datetime import timedelta

from nightschool.model.goals import Pursuit, ToolRecord
from nightschool.model.memories import Memory
from nightschool.model.suggestions import NO_LONGER_TRUE
from nightschool.review import questions
from nightschool.review.ledger import Ledger
from nightschool.store import agent, suggestions

_LEARNING_RATE = 0.3  # How far a leaning moves towards the tool's effectiveness.
_PATIENCE = timedelta(days=7)


def reflect(ledger: Ledger) -> Counter[str]:
    tx, counts = ledger.tx, Counter[str]()
    for goal, pursuit in agent.goals(tx, active=True):
        if pursuit.trend:
            priority = min(max(pursuit.priority + pursuit.trend, 1), 10)
            counts.update(raised=priority > pursuit.priority, lowered=priority < pursuit.priority)
            agent.save_pursuit(tx, pursuit.but(priority=priority, trend=0))
        if _is_hopeless(ledger, goal, pursuit):
            reason = f"Every tool has been tried, and it has not advanced for {_PATIENCE.days} days. Abandon it?"
            ledger.post(goal, type="goal", reason=reason, options=NO_LONGER_TRUE)
            counts["proposed"] += 1
    mind = agent.mind(tx)
    if tuned := {name: _tuned(tool) for name, tool in mind.tools.items() if tool.reviewed != tool.uses + tool.helped}:
        agent.save_mind(tx, mind.but(tools=mind.tools | tuned))
    return counts + Counter(tuned=len(tuned))


def _tuned(tool: ToolRecord) -> ToolRecord:
    leaning = tool.leaning + _LEARNING_RATE * (min(tool.effectiveness, 1) - tool.leaning)
    return tool.but(leaning=round(leaning, 3), reviewed=tool.uses + tool.helped)


def _is_hopeless(ledger: Ledger, goal: Memory, pursuit: Pursuit) -> bool:
    """The owner is asked once, and not while they have a question of the goal's to answer."""
    tx, tried = ledger.tx, pursuit.rounds or (pursuit.plan and all(step.outcome != "planned" for step in pursuit.plan))
    return (
        bool(tried)
        and tx.now - pursuit.advanced_at >= _PATIENCE
        and all(card.options != NO_LONGER_TRUE for card in suggestions.find(tx, memory_id=goal.id, type="goal"))
        and all(card.details["goal"] != goal.id for card in questions.waiting(tx, scope=goal.scope))
    )
