"""Graph."""

from nightschool.workspace import Workspace


class Graph:
    def __init__(self, space: Workspace, scope: str | None) -> None:
        self._space = space
        self._scope = scope
