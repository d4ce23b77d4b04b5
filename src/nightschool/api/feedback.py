"""The owner's view of feedback."""

from nightschool.model.feedback import FeedbackGroup
from nightschool.model.listing import page
from nightschool.model.scopes import EVERY_SCOPE, check_scope
from nightschool.recall import complaints
from nightschool.store import feedback
from nightschool.workspace import Workspace


class Feedback:
    def __init__(self, space: Workspace, scope: str | None) -> None:
        self._space = space
        self._scope = scope

    def list(self, *, scope: str | None = None, limit: int | None = None, offset: int = 0) -> list[FeedbackGroup]:
        """The latest rejections and edits by meaning, the largest group first: in the workspace, or the scope named.

        A group that has not been seen for 90 days is left out.
        """
        scope = self._scope if scope is None else scope
        within = EVERY_SCOPE if scope is None or scope == EVERY_SCOPE else check_scope(scope)
        limit, offset = page(limit, offset)
        with self._space.transaction() as tx:
            remarks = feedback.complaints(tx, [within], complaints.LATEST, private=True)
        return complaints.grouped(self._space, remarks, tx.now)[offset:][:limit]
