"""The agent's jobs: its cycle, consolidation, reflection, gap analysis, and saving."""

from nightschool.agent.cycle import run_cycle
from nightschool.agent.planning import ASK, is_vetoed
from nightschool.agent.reflection import reflect
from nightschool.agent.working_memory import consolidate
from nightschool.graph import criteria, gaps
from nightschool.jobs.job import Job, Work
from nightschool.model.goals import CAPACITY, Gap
from nightschool.review import questions
from nightschool.review.ledger import Ledger, open_ledger
from nightschool.store import agent, memories, settings

_MATTERS = 0.6  # The score of a gap that is worth a question: only one at an entity that the goal names reaches it.
_FEW = 3  # Questions from gaps: for one goal in all, and in one scope's inbox at a time.


def _cycle(work: Work) -> None:
    work.counts += run_cycle(work.space, work.should_stop)
    work.remark = "no active goals"


def _consolidation(work: Work) -> None:
    with open_ledger(work.space) as ledger:
        held = agent.held(ledger.tx)
        counts = consolidate(ledger) if held / CAPACITY > settings.read(ledger.tx).memory_pressure else None
    work.counts.update(counts)
    work.levels, work.remark = {"held": held, "capacity": CAPACITY}, f"WM pressure low ({held}/{CAPACITY}), skipped"


def _persist(work: Work) -> None:
    """Every change is committed as it is made, so what is left to do is to move SQLite's log into its main file."""
    pages = work.space.database.checkpoint()
    work.levels, work.remark = {"pages": pages}, f"saved, {pages} pages written back"


def _reflection(work: Work) -> None:
    with open_ledger(work.space) as ledger:
        counts = reflect(ledger)
    work.counts += counts
    work.remark = "nothing new to review"


def _gaps(work: Work) -> None:
    with work.space.transaction() as tx:
        found, epoch = gaps.find(tx, None), tx.counters.epoch
        silent = is_vetoed(ASK, settings.read(tx).vetoes)
    work.levels, work.remark = {"gaps": len(found)}, f"{len(found)} gaps, no new questions"
    if worth := [gap for gap in found if gap.score >= _MATTERS and not silent]:
        with open_ledger(work.space) as ledger:
            asked = sum(_ask(ledger, gap) for gap in worth) if epoch == ledger.tx.counters.epoch else 0
        work.counts.update({"gaps": len(found), "asked": asked} if asked else {})


def _ask(ledger: Ledger, gap: Gap) -> bool:
    tx = ledger.tx
    earlier = [one for one in memories.find(tx, scope=gap.scope, source="agent", kind="fact") if "gap" in one.details]
    mine = sum(one.details["goal"] == gap.goal for one in earlier)
    waiting = sum(one.status == "waiting" for one in earlier)
    if gap.pattern is None or max(mine, waiting) >= _FEW:
        return False
    return any(
        questions.ask(ledger, goal, gap.pattern, gap.reason, edges, gap=True)
        for goal, _ in agent.goals(tx, active=True, id=gap.goal)
        for edges in [criteria.assess(tx, goal).edges + gaps.grounds(tx, gap)]
    )


JOBS = (
    Job("cycle", 30, _cycle, slow=True, rests=True),  # A user's tool may take its time.
    Job(
        "consolidation",
        60,
        _consolidation,
        rests=True,
        says="consolidated {entries} entries, {episodes} episodes created",
    ),
    Job("persist", 60, _persist, rests=True),
    Job("reflection", 180, _reflection, rests=True),
    Job("gaps", 900, _gaps, rests=True, says="{gaps} gaps, {asked} new questions"),
)
