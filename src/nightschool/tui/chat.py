"""What the chat does with a typed line: a command, or a message to learn from and answer."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from nightschool.client import Nightschool
from nightschool.graph.rules import read_patterns
from nightschool.model.base import new_id
from nightschool.model.errors import InvalidInput
from nightschool.model.events import Event
from nightschool.model.results import ContextItem, Report
from nightschool.model.suggestions import Suggestion

_LISTED = 20
_ANSWER_TOKENS = 400


class Line(NamedTuple):
    text: str
    look: str = ""  # A class in the screen's stylesheet.


class Chat:
    def __init__(self, ns: Nightschool, agent: str | None, intervals: Mapping[str, float]) -> None:
        self._session = f"chat-{new_id()}"
        self.ns = ns.bind(session=self._session)
        self.idler = ns.jobs.idler(intervals)
        self._agent = agent
        self._scopes = list(self.ns.agents.scopes(agent))
        self._has_spoken = False
        self._numbered: list[str] = []  # The ids in the last list, so that a number can stand for one.
        self._answers: dict[str, ContextItem] = {}
        self.commands: dict[str, tuple[Callable[[str], Iterator[Line]], str]] = {
            "/learn": (self._learn, "[TEXT] — Keep this. With no text, learn from all that is unread."),
            "/inbox": (self._inbox, "[approve N | dismiss N [REASON] | answer N TEXT | undo N] — What waits for you."),
            "/goals": (self._goals, "[add QUESTION | abandon N] — What the agent is finding out."),
            "/why": (self._why, "[N | SUBJECT PREDICATE OBJECT] — Where something came from."),
            "/status": (self._status, "— Counts, and anything that is stuck."),
            "/help": (self._help, "— This list. /quit or Ctrl+C saves and leaves."),
        }

    def respond(self, typed: str) -> list[Line]:
        name, _, rest = typed.partition(" ")
        if not is_command(typed):
            return list(self._message(typed))
        if name.lower() not in self.commands:
            raise InvalidInput(f"there is no {name}: /help lists the commands")
        return list(self.commands[name.lower()][0](rest.strip()))

    def counts(self) -> str:
        held = self.ns.goals.working_memory()
        goals = len(self.ns.goals.list(status="active"))
        return f"{self.ns.inbox.count():,} waiting · goals: {goals} · WM {held.held}/{held.capacity}"

    def close(self, unanswered: list[str]) -> None:
        for typed in unanswered:
            if not is_command(typed):
                self._record(typed)
        if self._has_spoken:
            self.ns.record.session_end(self._session)
        self.ns.jobs.run("persist")

    def _record(self, typed: str) -> Event:
        self._has_spoken = True
        return self.ns.record.message(typed)

    def _message(self, typed: str) -> Iterator[Line]:
        said = self._record(typed)
        report = self.ns.learn(llm=False)
        yield from self._report(report)
        if reply := self.ns.reply(said, agent=self._agent):
            yield from map(Line, reply.splitlines())
        elif not (report.learned or report.waiting or report.reinforced):
            yield from self._recall(said)

    def _recall(self, said: Event) -> Iterator[Line]:
        """Standing rules are in every context, so they count as an answer only if they match."""
        standing = {item.id for item in self.ns.context("", scope=self._scopes).items}
        standing -= {
            hit.id for hit in self.ns.search(said.text, scope=self._scopes, within="memories") if hit.score > 0
        }

        def is_no_answer(item: ContextItem) -> bool:
            return item.id in (said.id, *standing) or item.text == said.text or item.text.endswith("?")

        items = self.ns.context(said.text, scope=self._scopes, max_tokens=_ANSWER_TOKENS, skip=is_no_answer).items
        self._answers = {item.id: item for item in items}
        yield from self._list({item.id: f"{item.text} ({item.kind}, {item.at:%Y-%m-%d})" for item in items})
        if not items:
            yield Line("I know nothing of that yet." if "?" in said.text else "Noted.", "quiet")

    def _report(self, report: Report) -> Iterator[Line]:
        yield from self._list({memory.id: f"Learned: {memory.text}" for memory in report.learned}, "learned")
        yield from (Line(f"Waiting in /inbox: {card.text}", "waiting") for card in report.waiting[:_LISTED])
        yield from (Line(f"Some learning waits: {error}", "error") for error in report.errors)
        if report.reinforced:
            yield Line("I knew that, and am surer of it now.", "quiet")

    def _list(self, texts: Mapping[str, str], look: str = "") -> Iterator[Line]:
        if texts:
            self._numbered = list(texts)[:_LISTED]
            yield from (Line(f"{number}. {texts[id]}", look) for number, id in enumerate(self._numbered, 1))
        if len(texts) > _LISTED:
            yield Line(f"and {len(texts) - _LISTED:,} more", "quiet")

    def _id(self, typed: str) -> str:
        numbers = {str(number): id for number, id in enumerate(self._numbered, 1)}
        if typed not in numbers and len(typed) < len(new_id()):
            raise InvalidInput("give a number from the last list, or an id")
        return numbers.get(typed, typed)

    def _learn(self, text: str) -> Iterator[Line]:
        if text:
            memory = self.ns.remember(text)
            yield from self._list({memory.id: f"Remembered as a {memory.kind}: {memory.text}"}, "learned")
        lines = list(self._report(self.ns.learn(llm=not text)))
        yield from lines or ([] if text else [Line("Nothing new to learn.", "quiet")])

    def _inbox(self, rest: str) -> Iterator[Line]:
        verb, number, text = [*rest.split(maxsplit=2), "", "", ""][:3]
        inbox = self.ns.inbox
        acts: dict[str, Callable[[str], Suggestion]] = {
            "approve": lambda id: inbox.approve(id, text=text or None),
            "dismiss": lambda id: inbox.dismiss(id, text or None),
            "answer": lambda id: inbox.answer(id, text),
            "undo": inbox.undo,
        }
        if verb in acts:
            card = acts[verb](self._id(number))
            yield Line(f"{card.status.capitalize()}: {card.text} {card.notice or ''}", "learned")
        elif verb:
            raise InvalidInput(f"/inbox takes: {', '.join(acts)}")
        elif cards := inbox.list():
            choices = {c.id: f" [{' / '.join(c.options)}]" * bool(c.options and not c.wants_text) for c in cards}
            yield from self._list({card.id: f"{card.text} — {card.reason}{choices[card.id]}" for card in cards})
            yield Line("/inbox approve N, dismiss N, or answer N TEXT", "quiet")
        else:
            yield Line("Nothing is waiting.", "quiet")

    def _goals(self, rest: str) -> Iterator[Line]:
        verb, _, text = rest.partition(" ")
        if verb == "add":
            self.ns.goals.add(text)
        elif verb == "abandon":
            self.ns.goals.abandon(self._id(text))
        elif verb:
            raise InvalidInput("/goals takes: add, abandon")
        goals = self.ns.goals.list()
        yield from self._list(
            {g.id: f"{g.text} ({g.status}, priority {g.priority}, {g.progress:.0%}) {g.answer or ''}" for g in goals}
        )
        if not goals:
            yield Line("No goals yet. Try: /goals add Who owns billing?", "quiet")

    def _why(self, rest: str) -> Iterator[Line]:
        id = "" if " " in rest else self._id(rest or "1")
        item = self._answers.get(id)
        if not id or (item and item.triple):
            proof = self.ns.graph.why(
                item.triple if item and item.triple else read_patterns(rest)[0], scope=self._scopes
            )
            yield from (Line("  " * depth + step) for depth, step in proof.steps())
        elif item and item.kind == "history":
            yield Line(f"These are the words as they were said, on {item.at:%Y-%m-%d}.")
        else:
            why = self.ns.memories.why(id)
            yield Line(f"{why.memory.text} ({why.memory.source}, {why.memory.confidence:.2f}) {why.reason or ''}")
            yield from (Line(f"{quote.at:%Y-%m-%d}: “{quote.text}”", "quiet") for quote in why.quotes[-_LISTED:])

    def _status(self, _: str) -> Iterator[Line]:
        status = self.ns.status()
        yield Line(
            f"Workspace {status.workspace}: {status.memories:,} memories, {status.events:,} events "
            f"({status.unread:,} unread), {status.waiting:,} waiting in /inbox, {self.ns.goals.cycles():,} cycles."
        )
        no_model = "No language model: tell me things, and ask me about them."
        yield Line(f"Language model: {status.llm}" if status.llm else no_model, "quiet")
        yield from (Line(problem, "error") for problem in status.problems)

    def _help(self, _: str) -> Iterator[Line]:
        return (Line(f"{name} {about}") for name, (_, about) in self.commands.items())


def is_command(typed: str) -> bool:
    """A path, such as `/etc/hosts is read-only`, is not."""
    return typed.startswith("/") and typed.split()[0][1:].isalpha()
