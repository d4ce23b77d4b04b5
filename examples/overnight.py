"""The daemon finishes a goal across a restart, with a search, an inference and one answer from the owner."""

import tempfile
from pathlib import Path

from nightschool import DaemonConfig, Nightschool

NIGHT = DaemonConfig(max_cycles=20, intervals={"cycle": 0.05})  # The default is a cycle every 30 seconds.


def tell(line: str) -> None:
    if "steps" in line or "finished" in line:
        print(line)


def report(ns: Nightschool) -> None:
    (goal,) = ns.goals.list()
    print(f"After {ns.goals.cycles()} cycles the goal is {goal.status}, and {goal.progress:.0%} met.")


with tempfile.TemporaryDirectory() as folder:
    db = Path(folder) / "overnight.db"

    with Nightschool(db) as ns:
        # No learner knows "is archived to", so this gives no triple until a goal has a reason to look for it.
        ns.record.document("The ledger is archived to vault7.", title="Handover")
        ns.graph.add([("vault7", "part-of", "rack3"), ("rack3", "part-of", "Northgate")])
        ns.graph.add([("Northgate", "is-a", "site")])
        ns.goals.add(
            "Who can let us in to restore the ledger?",
            [
                ("ledger", "archived-to", "?vault"),  # A search finds this,
                ("?vault", "part-of", "?site"),  # the rule for `part-of` gives this,
                ("?site", "is-a", "site"),
                ("?who", "guards", "?site"),  # and only the owner knows this.
            ],
        )
        ns.daemon(NIGHT, sink=tell)
        report(ns)

    with Nightschool(db) as ns:  # The next morning, with nothing kept but the database.
        (question,) = [card for card in ns.inbox.list() if card.wants_text]
        print(f"The inbox asks: {question.text}")
        ns.inbox.answer(question.id, "Priya")
        ns.daemon(NIGHT.but(max_cycles=1), sink=tell)
        report(ns)
        print(ns.context("I need to restore the ledger. Who can let us in?").text)
