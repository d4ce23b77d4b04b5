"""Follows a conversation through the requests sent to a model: which session it is, and which messages are new.

Hosts trim, summarise and reword the history that they send, and above all the replies. So the two are lined up on
the last thing that the model was told, and only the end of a history is read.
"""

from collections.abc import Sequence
from functools import cached_property

from nightschool.model.base import new_id
from nightschool.model.events import Draft
from nightschool.model.scopes import GLOBAL
from nightschool.record import alignment, marks
from nightschool.record.cleaning import clean
from nightschool.record.log import record
from nightschool.store import conversations, events
from nightschool.store.events import Turn
from nightschool.store.transaction import Transaction

_UNNAMED = "chat-"
_LOOK_BACK = 4  # Messages to the model before its last reply.
_STORED = 64  # Messages read from the end of a session.


def new_session() -> str:
    return _UNNAMED + new_id()


class History:
    """The messages of one request. System prompts are the host's words, and are left out."""

    def __init__(self, drafts: Sequence[Draft], scope: str | None) -> None:
        self._all = [draft for draft in drafts if draft.role != "system"]
        self._scope = scope
        replies = [at for at, draft in enumerate(self._all) if draft.role == "assistant"]
        told = [at for at in range(max(replies, default=0)) if self._all[at].role != "assistant"]
        self._first = told[-_LOOK_BACK] if len(told) > _LOOK_BACK else 0
        self._unanswered = max(replies, default=-1) + 1 - self._first  # A place in `_end`.

    @cached_property
    def _end(self) -> list[Draft]:
        return [clean(draft) for draft in self._all[self._first :]]

    def recognise(self, tx: Transaction) -> str | None:
        """The unnamed session that this goes on from. A lone message always opens a conversation."""
        scope, scores = self._scope or GLOBAL, {}
        texts = [draft.text for draft in self._end[:-1] if draft.text][-_STORED:]
        for session in conversations.saying(tx, scope, _UNNAMED, texts) if texts else ():
            stored, offered = events.last_turns(tx, scope, session, _STORED), self._digests(session)
            only_reply = self._end[0].role == "assistant" and offered[0] == stored[-1].digest
            if only_reply or self._anchor(stored, offered) is not None:
                scores[session] = len(alignment.common([turn.digest for turn in stored], offered))
        return max(scores, key=scores.__getitem__, default=None)

    def record(self, tx: Transaction, session: str, reply: Sequence[Draft], response: str | None, again: bool) -> None:
        """Store what the session lacks, and the reply. `again` says that all but the reply is stored."""
        stored = events.last_turns(tx, self._scope or GLOBAL, session, _STORED)
        whole = not (again or stored or session.startswith(_UNNAMED))
        new = [] if again else list(map(clean, self._all)) if whole else self._end[self._start(stored, session) :]
        place = {"scope": self._scope, "session": session}
        metadata = {conversations.RESPONSE: response} if response else {}
        record(tx, [draft.but(**place, metadata=metadata) for draft in (*new, *map(clean, reply))], history=whole)

    def _start(self, stored: Sequence[Turn], session: str) -> int:
        """Where the new part begins."""
        if not stored:  # Earlier turns that were never seen may be examples, or may have been erased.
            return max(self._unanswered - 1, 0)
        if (anchor := self._anchor(stored, self._digests(session))) is None:
            return self._unanswered
        start = anchor + 1
        while stored[-1].role == "assistant" and start < len(self._end) and self._end[start].role == "assistant":
            start += 1
        return start

    def _anchor(self, stored: Sequence[Turn], offered: Sequence[int]) -> int | None:
        """The place here of the last stored message that is no reply."""
        last = next((turn.digest for turn in reversed(stored) if turn.role != "assistant"), None)
        told = [at for at, draft in enumerate(self._end) if draft.role != "assistant"]
        same = [at for at in told if offered[at] == last] if len(told) > 1 else []  # Alone, it is a second "yes".
        answered = [at for at in told if at < self._unanswered]
        return answered[-1] if answered and answered[-1] in same else max(same, default=None)

    def _digests(self, session: str) -> list[int]:
        return [marks.digest(draft.but(scope=self._scope or GLOBAL, session=session)) for draft in self._end]
