"""Has the language model read what is new, one call for each batch, for as long as there is backlog and budget."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from functools import partial

from nightschool.jobs import asking
from nightschool.jobs.job import Job, Work, log
from nightschool.jobs.learning import commit
from nightschool.language import llm
from nightschool.learn.background import grounding, links
from nightschool.learn.background.answer import Answer, read_answer
from nightschool.learn.background.briefing import Briefing, next_briefing, write_prompt
from nightschool.learn.learner import Known
from nightschool.model.errors import ModelUnavailable
from nightschool.review import disputes, rewording
from nightschool.review.ledger import Ledger
from nightschool.store import backlog, progress
from nightschool.store.transaction import Transaction
from nightschool.workspace import Workspace

_INTERVAL, _FIRST_AFTER = 2 * 3600, 5 * 60


def background_job(readers: Sequence[tuple[str, str]]) -> Job:
    """It reads an event only after these learners have, so that it can leave alone what they took."""
    run = partial(_run, readers)
    return Job(backlog.BACKGROUND, _INTERVAL, run, first_after=_FIRST_AFTER, slow=True, next_work=_next_work)


def _next_work(space: Workspace, tx: Transaction) -> datetime | None:
    unread = (backlog.unread(tx, source, 1, last=tx.counters.seq) for source in backlog.SOURCES)
    return tx.now if space.language_model(tx) and any(unread) else None


def _run(readers: Sequence[tuple[str, str]], work: Work) -> None:
    with work.space.transaction() as tx:
        model, last = work.space.language_model(tx), progress.last_read(tx, readers)
    if model is None:
        return
    with work.space.transaction(write=True) as tx:
        backlog.move_watermarks(tx)  # The first time, this fixes where reading starts, even if the model is down.
        signals = {source: backlog.count(tx, source) for source in backlog.SOURCES}
    log.info("background started, with these signals unread: %s", signals)
    try:
        while not work.should_stop() and _learn_batch(model, last, work):
            pass
    finally:
        log.info("background stopped after %d calls", work.counts["calls"])


def _learn_batch(model: llm.LanguageModel, last: int, work: Work) -> bool:
    """False when nothing is left to read."""
    with work.space.transaction() as tx:
        briefing, epoch = next_briefing(tx, last), tx.counters.epoch
    if briefing is None:
        return False
    answer = _ask(model, briefing, epoch, work) if briefing.signals else read_answer({})
    if answer is None:
        return True
    known, found = Known(work.space, briefing.batch[0].scope), list(links.grounded(answer, briefing.signals))
    changes = list(grounding.proposals(answer, briefing.signals, known))
    offered = len(answer.facts) + len(answer.summaries)
    work.counts.update(extracted=offered, unsupported=offered - len(changes), triples=len(found))
    changes = links.carrying(changes, found, briefing.signals, known)
    log.debug("background extracted these types of fact: %s", dict(Counter(fact.type for fact in answer.facts)))

    def claim(ledger: Ledger) -> bool:
        if not backlog.claim(ledger.tx, briefing.batch):
            return False
        log.debug("background moves its watermarks to %s", backlog.move_watermarks(ledger.tx))
        links.add_to_learned(ledger, found)
        for id, verdict in {one.id: one.verdict for one in answer.conflicts}.items():
            if id in briefing.disputes and verdict != "unsure":
                work.counts["settled"] += disputes.settle(ledger, briefing.disputes[id], replaces=verdict == "replaces")
        wordings = {one.id: " ".join(one.text.split()) for one in answer.lessons}
        for id, lesson in briefing.lessons.items():
            work.counts["reworded"] += rewording.reword(ledger, lesson, wordings.get(id, ""))
        return True

    commit(work, briefing.batch, changes, epoch, claim)
    return True


def _ask(model: llm.LanguageModel, briefing: Briefing, epoch: int, work: Work) -> Answer | None:
    """One call. A failure ends the run."""
    space, prompt = work.space, write_prompt(briefing)
    if not work.counts["calls"]:
        with space.transaction() as tx:
            asking.check_budget(tx, prompt)
        llm.check(model)
    with space.transaction(write=True) as tx:
        if tx.counters.epoch != epoch:
            return None  # Some of the prompt may have been erased, or made private, since it was read.
        asking.reserve(tx, prompt)
    work.counts["calls"] += 1
    try:
        reply = asking.complete(space, model, prompt, tx.now)
        work.counts["tokens"] += reply.tokens
        return read_answer(llm.read_json(reply.text, prompt.schema))
    except ModelUnavailable:
        with space.transaction(write=True) as tx:
            backlog.fail(tx, briefing.batch)
        raise
