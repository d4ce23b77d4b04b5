"""The inbox: what waits for the owner, and what they can do with it."""

import re
from datetime import timedelta
from typing import get_args

from nightschool.callbacks import Callback
from nightschool.language.asking import is_no
from nightschool.language.secrets import redact
from nightschool.model.approvals import Approvals
from nightschool.model.base import storable
from nightschool.model.errors import InvalidInput, NotFound
from nightschool.model.listing import chosen, page
from nightschool.model.memories import MAX_MEMORY_LENGTH, PENDING, Memory
from nightschool.model.scopes import Scopes
from nightschool.model.serving import PORT
from nightschool.model.suggestions import CONFLICT, LASTING, Card, Suggestion, SuggestionStatus
from nightschool.model.tokens import Rights
from nightschool.recall import skills
from nightschool.review import approvals, questions
from nightschool.review.ledger import Ledger, open_ledger
from nightschool.review.owner import CHANGED_TARGET, Note, reword
from nightschool.store import memories, suggestions, tokens
from nightschool.store.transaction import Transaction
from nightschool.workspace import Workspace

_SUPERSEDED_AT_ONCE = "A newer memory says otherwise, so this one went into its history."
_BASE_URL = re.compile(r"https?://(?:[\w.-]+|\[[\da-fA-F:]+\])(?::\d{1,5})?/?")
_MAX_LINK_HOURS = 30 * 24
_YES, _NO = ("yes", "y", "true"), ("no", "n", "false")


class Inbox:
    """Acting on a suggestion that is resolved already changes nothing, so two people can work at once."""

    def __init__(self, space: Workspace, scope: str | None) -> None:
        self._space = space
        self._scope = scope

    def list(
        self, *, scope: Scopes = None, status: str | None = "waiting", limit: int | None = None, offset: int = 0
    ) -> list[Suggestion]:
        """The likeliest to be approved first, then the newest.

        `status="applied"` is what was recently learned by itself, and `None` is everything.
        """
        match = chosen(self._scope if scope is None else scope, status=(status, get_args(SuggestionStatus)))
        with self._space.transaction() as tx:
            return [_with_diff(tx, one) for one in suggestions.listed(tx, *page(limit, offset), **match)]

    def count(self, *, scope: Scopes = None) -> int:
        """How many are waiting."""
        match = chosen(self._scope if scope is None else scope)
        with self._space.transaction() as tx:
            return suggestions.count_waiting(tx, **match)

    def record(self) -> Approvals:
        """How the workspace's latest decisions went, and how well confidence predicted them."""
        with self._space.transaction() as tx:
            return approvals.record(tx)

    def get(self, id: str) -> Suggestion:
        with self._space.transaction() as tx:
            return _shown(tx, _card(tx, id))

    def approve(self, id: str, *, text: str | None = None) -> Suggestion:
        """Apply it, in your own wording if you give one. For a question, this is its first answer."""
        if self.get(id).wants_text:
            return self.answer(id, "yes" if text is None else text)
        return self._settle(id, "approved", text=text)

    def dismiss(self, id: str, reason: str | None = None) -> Suggestion:
        """Turn it down. It is not suggested again unless someone says it outright."""
        if reason and len(reason) > MAX_MEMORY_LENGTH:
            raise InvalidInput(f"a reason has at most {MAX_MEMORY_LENGTH:,} characters")
        return self._settle(id, "dismissed", reason=reason and redact(storable(reason)))

    def answer(self, id: str, answer: str) -> Suggestion:
        """Give one of the question's `options`, or yes or no. Any other text is taken as what is really so."""
        if (card := self.get(id)).wants_text:
            return self._answer_in_words(card, answer)
        options = card.options or LASTING
        typed = answer.strip().lower().rstrip(".!")
        choice = next((option for option in options if option.lower() == typed), None)
        choice = choice or (options[0] if typed in _YES else options[-1] if typed in _NO else None)
        if ":" in options[0] and typed in _NO:
            choice = "no"
        elif choice is None and (options == CONFLICT or ":" in options[0]):
            raise InvalidInput(f"answer with one of: {', '.join(options)}")
        return self._settle(id, "answered", choice=choice, text=None if choice else answer, reason=choice)

    def undo(self, id: str, *, reopen: bool = False) -> Suggestion:
        """Take back what was applied or approved, or reopen what was dismissed. A memory's id will do.

        With `reopen`, an approval made by mistake waits again, where it would otherwise count as turned down.
        """
        with open_ledger(self._space) as ledger:
            card = _card(ledger.tx, id)
            if card.status not in ("waiting", "undone"):
                card = _undo(ledger, card, memories.find(ledger.tx, id=card.memory_id)[0], reopen)
            return _shown(ledger.tx, card)

    def link(self, base_url: str = f"http://127.0.0.1:{PORT}", *, hours: float = 24) -> str:
        """Whoever opens it before it expires is signed in as the workspace's owner. `ns.tokens.revoke` ends that."""
        if self._scope is not None:
            raise InvalidInput("a link opens the whole workspace: make it from a handle that is bound to no scope")
        if not _BASE_URL.fullmatch(base_url):
            raise InvalidInput("base_url is the server's address with no path, such as 'https://learn.example.com'")
        if not 0 < hours <= _MAX_LINK_HOURS:
            raise InvalidInput(f"hours is above 0, and at most {_MAX_LINK_HOURS}")
        with self._space.transaction(write=True) as tx:
            token = tokens.issue(tx, Rights(role="owner"), "link", timedelta(hours=hours))
        return f"{base_url.rstrip('/')}/sign-in?token={token.secret}"

    def on_new(self, callback: Callback) -> Callback:
        """Have `callback(workspace, suggestions)` called when this process puts new ones in any workspace's inbox."""
        self._space.callbacks.add(callback)
        return callback

    def _answer_in_words(self, seen: Suggestion, text: str) -> Suggestion:
        if seen.status != "waiting" or is_no(text):
            return self.dismiss(seen.id)
        given = questions.read(self._space, seen, text)
        with open_ledger(self._space) as ledger:
            if (card := _card(ledger.tx, seen.id)).status == "waiting":
                question = memories.find(ledger.tx, id=card.memory_id)[0]
                questions.answer(ledger, question, given)
                card = ledger.resolve(card, question, "answered")
            return _shown(ledger.tx, card)

    def _settle(
        self,
        id: str,
        action: SuggestionStatus,
        *,
        choice: str | None = None,
        text: str | None = None,
        reason: str | None = None,
    ) -> Suggestion:
        seen = self.get(id)
        note = None if text is None or text == seen.text else Note(self._space, text, seen.scope, private=seen.private)
        with open_ledger(self._space) as ledger:
            card = _card(ledger.tx, id)
            if card.status != "waiting":
                return _shown(ledger.tx, card)
            memory = memories.find(ledger.tx, id=card.memory_id)[0]
            if not card.asks_about_existing and not _all_active(ledger.tx, card.replaces):
                card = card.but(notice=CHANGED_TARGET)
            card = ledger.resolve(card, memory, action, reason)
            if note:
                memory = reword(ledger, memory, note)
            if card.asks_about_existing:
                untouched = action == "dismissed" or (note and card.options != CONFLICT)
                ledger.judge(card, memory, "keep" if untouched else choice or card.options[0])
                if card.type == "goal":
                    questions.withdraw_pointless(ledger)
            elif action == "dismissed" or choice == "no":
                ledger.close(memory, "dismissed", ledger.tx.now)
            else:
                card = _admit(ledger, card, memory, choice)
            return _shown(ledger.tx, card)


def _card(tx: Transaction, id: str) -> Card:
    by_memory = (card for card in suggestions.find(tx, memory_id=id) if not card.asks_about_existing)
    for card in suggestions.find(tx, id=id) or by_memory:
        return card
    raise NotFound(f"no suggestion {id!r} in this workspace")


def _shown(tx: Transaction, card: Card) -> Suggestion:
    return _with_diff(tx, suggestions.shown(tx, [card])[0])


def _with_diff(tx: Transaction, suggestion: Suggestion) -> Suggestion:
    """Worked out when it is shown, since the skill may have changed while the card waited."""
    if suggestion.type != "skill":
        return suggestion
    diff = skills.diff(tx, memories.find(tx, id=suggestion.memory_id)[0])
    return suggestion.but(details=suggestion.details | {"diff": diff})


def _all_active(tx: Transaction, ids: list[str]) -> bool:
    return len(memories.find(tx, id=ids, status="active")) == len(ids)


def _admit(ledger: Ledger, card: Card, memory: Memory, choice: str | None) -> Card:
    """Conflicts are judged again now, since the memories may have changed while the card waited."""
    if card.options not in ([], LASTING):
        memory = ledger.move(memory, choice or card.options[0])
    memory = ledger.activate(memory)
    notices = [card.notice, _SUPERSEDED_AT_ONCE if memory.status == "superseded" else None]
    card = card.but(scope=memory.scope, notice=" ".join(filter(None, notices)) or None)
    suggestions.save(ledger.tx, card)
    return card


def _undo(ledger: Ledger, card: Card, memory: Memory, reopen: bool) -> Card:
    """What comes back is judged again, so that it yields to anything said since."""
    tx, undone = ledger.tx, ledger.resolve(card, memory, "undone")
    if card.asks_about_existing:
        _reverse_answer(ledger, card, memory)
        if card.status == "applied" or not _all_active(tx, [memory.id, *card.replaces]):
            return undone
        if card.options == CONFLICT:
            ledger.save(memories.get(tx, memory.id).but(rival=card.replaces[0]))
    elif memory.status in ("dismissed", *PENDING):
        details = dict(memory.details)
        for answer in memories.find(tx, id=details.pop("answer", "") if card.wants_text else [], status="active"):
            if len(answer.evidence) == 1:  # Otherwise it has been said at another time too.
                _take_back(ledger, answer)
        ledger.save(memory.but(status="waiting", valid_until=None, details=details))
    else:
        retired = _take_back(ledger, memory)
        if not reopen or card.status == "applied":
            return undone
        ledger.save(retired.but(status="waiting", valid_until=None))
    suggestions.save(tx, reopened := undone.but(status="waiting"))
    return reopened


def _take_back(ledger: Ledger, memory: Memory) -> Memory:
    retired = ledger.close(memory, "retired", ledger.tx.now)
    for old in memories.find(ledger.tx, superseded_by=memory.id, status="superseded", version_of=None):
        ledger.activate(old)
    return retired


def _reverse_answer(ledger: Ledger, card: Card, memory: Memory) -> None:
    answers = {"dismissed": "keep", "answered": card.resolutions[-1].reason}
    if memory.status == "retired" and answers.get(card.status, card.options[0]) == "retire":
        ledger.activate(memory)
    parties = [memory, *memories.find(ledger.tx, id=card.replaces)]
    winners = [party.id for party in parties if party.status == "active"]
    for loser in (party for party in parties if party.superseded_by in winners):
        ledger.save(loser.but(status="active", valid_until=None, superseded_by=None))
