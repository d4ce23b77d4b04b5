"""Impact."""

from nightschool.workspace import Workspace


class Impact:
    def __init__(self, space: Workspace, scope: str | None) -> None:
        self._space = space
        self._scope = scope
