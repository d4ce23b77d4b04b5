"""The tools that search memory and history. A sentence that states a missing triple goes through the gate."""

from collections.abc import Iterator, Sequence

from nightschool.agent.tools import BEARS_ON, NOTES, SLIGHT, STATES, Errand, Finding
from nightschool.graph import criteria
from nightschool.graph.told import UNASSERTED, WITHDRAWN, attribution
from nightschool.language.asking import own_sentences
from nightschool.language.comparing.claims import USER
from nightschool.language.documents.key_sentences import gives_instruction, is_directive
from nightschool.language.relating.documents import asserting_sentences
from nightschool.language.relating.relations import in_words
from nightschool.language.words import terms
from nightschool.model.events import Event
from nightschool.model.goals import Pattern, part_of_agent
from nightschool.model.memories import STATED, Basis, Memory, Proposal
from nightschool.model.results import Hit
from nightschool.recall.query import read_query
from nightschool.recall.search import Filter, Within, search
from nightschool.review import gate, questions
from nightschool.review.ledger import embed, open_ledger
from nightschool.store import events, memories
from nightschool.store.transaction import Transaction

_HITS = 20  # For each pattern that is wanted.
_SAID = {"kind": "fact", "source": "stated", "role": "user", "confidence": 0.9, "basis": Basis.SAID}
_WRITTEN = {"kind": "observation", "source": "background_learning", "confidence": 0.7, "basis": Basis.NOTED}


def search_memory(errand: Errand) -> list[Finding]:
    ids, findings = [hit.id for hit in _hits(errand, "memories")], []
    with open_ledger(errand.space) as ledger:
        for memory in memories.find(ledger.tx, id=ids, status="active"):
            if part_of_agent(memory):
                continue
            triples = list(_stated_in(ledger.tx, memory, errand.wanted))
            questions.carry(ledger, memory, triples)
            if triples or _names_any(memory.text, errand):
                findings.append(Finding(memory.text, STATES if triples else BEARS_ON, [memory.id], memory.private))
    return _best(findings)


def _stated_in(tx: Transaction, memory: Memory, wanted: list[Pattern]) -> Iterator[Pattern]:
    """Only the user's words and a document's findings state anything, and not what the owner took out of the graph."""
    report = attribution(memory)
    is_users = memory.source in STATED and memory.role != "contact" and memory.kind not in ("goal", "commitment")
    if (is_users or report) and memory.source != "agent" and UNASSERTED not in memory.details:
        withdrawn = {criteria.identity([triple]) for triple in memory.details.get(WITHDRAWN, ())}
        for sentence in own_sentences(memory.text.removeprefix(report)):
            found = criteria.fitting(tx, memory.scope, sentence, wanted, None if report else memory.speaker or USER)
            yield from (triple for triple in found if criteria.identity([triple]) not in withdrawn)


def search_history(errand: Errand) -> list[Finding]:
    ids, findings, proposals = [hit.id for hit in _hits(errand, "history")], [], []
    with errand.space.transaction() as tx:
        epoch = tx.counters.epoch
        for event, sentence, written in _unlearned(tx, ids):
            speaker = None if event.kind == "document" else event.speaker or USER
            if triples := criteria.fitting(tx, event.scope, sentence, errand.wanted, speaker):
                proposals.append((_proposal(event, sentence, written), triples))
            if triples or _names_any(sentence, errand):
                findings.append(Finding(sentence, STATES if triples else SLIGHT, [event.id], event.private))
    proposals = proposals[-NOTES:]
    vectors = embed(errand.space, [proposal for proposal, _ in proposals])
    with open_ledger(errand.space) as ledger:
        for (proposal, triples), vector in zip(proposals, vectors, strict=True):
            if epoch == ledger.tx.counters.epoch and (memory := gate.submit(ledger, proposal, vector).memory):
                questions.carry(ledger, memory, triples)
    return _best(findings)


def _hits(errand: Errand, within: Within) -> list[Hit]:
    texts = {" ".join([*criteria.entities([pattern]), in_words(pattern[1])]) for pattern in errand.wanted}
    private = errand.goal.private or any(edge.private for edge in errand.standing.edges)
    queries = [read_query(errand.space, text, errand.scopes, private=private) for text in sorted(texts)]
    with errand.space.transaction() as tx:
        only = Filter(errand.scopes, tx.now)
        return [hit for query in queries for hit in search(errand.space, tx, query, only, within, _HITS)]


def _unlearned(tx: Transaction, ids: list[str]) -> Iterator[tuple[Event, str, str]]:
    """What the user or a document asserts, plain and as written, the oldest first. Less what a memory speaks for."""
    backing = memories.backing(tx, ids)
    for event in sorted(events.find(tx, id=ids), key=lambda event: (event.at, event.seq)):
        is_users = (event.kind, event.role) == ("message", "user")
        said = [(one, one) for one in own_sentences(event.text)] if is_users else []
        said += asserting_sentences(event.text, reads=bool) if event.kind == "document" else []
        taken = [link.text for link in backing if link.event == event.id]
        yield from ((event, *one) for one in said if not any(text in one[1] or one[1] in text for text in taken))


def _proposal(event: Event, sentence: str, written: str) -> Proposal:
    fields = _SAID | {"text": sentence, "speaker": event.speaker}
    if event.kind == "document":
        title = str(event.data.get("title") or "untitled")[:80]
        fields = _WRITTEN | {"text": f'The document "{title}" says: {sentence}'}
        fields |= {"basis": Basis.GUARDED} if gives_instruction(sentence) or is_directive(title) else {}
    reason = "It was found in the history, while working on a goal."
    return Proposal.of(scope=event.scope, private=event.private, reason=reason, evidence={event.id: written}, **fields)


def _names_any(text: str, errand: Errand) -> bool:
    said = set(terms(text))
    return any(said.issuperset(terms(name) or [name]) for name in errand.entities)


def _best(findings: Sequence[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: (-finding.relevance, finding.text))[:NOTES]
