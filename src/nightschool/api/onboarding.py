"""Fills a new workspace from a file of notes or a short interview."""

import os
from collections.abc import Mapping
from pathlib import Path

from nightschool.language.documents.interview import QUESTIONS, Question
from nightschool.model.errors import InvalidInput
from nightschool.model.scopes import check_scope
from nightschool.model.suggestions import Suggestion
from nightschool.review.onboarding import MAX_LENGTH, interview, onboard
from nightschool.workspace import Workspace


class Onboarding:
    """All that it finds waits in the inbox, under every policy. Each call returns the suggestions that are new."""

    questions: tuple[Question, ...] = QUESTIONS

    def __init__(self, space: Workspace, scope: str | None) -> None:
        self._space = space
        self._scope = scope

    def read(self, path: str | os.PathLike[str], *, scope: str | None = None) -> list[Suggestion]:
        """From a `CLAUDE.md`, an `AGENTS.md` or any other notes, in Markdown or plain text."""
        file = Path(path).expanduser()
        try:
            with file.open(encoding="utf-8") as stream:
                text = stream.read(MAX_LENGTH + 1)
        except OSError as error:
            raise InvalidInput(f"cannot read {path}: {error.strerror}") from None
        except UnicodeDecodeError:
            raise InvalidInput(f"cannot read {path}: it is not UTF-8 text") from None
        return onboard(self._space, text, title=file.name, scope=self._checked(scope))

    def answer(self, answers: Mapping[str, str], *, scope: str | None = None) -> list[Suggestion]:
        """From answers to any of the `questions`, by id. A word will do, or whole sentences."""
        return interview(self._space, answers, scope=self._checked(scope))

    def _checked(self, scope: str | None) -> str | None:
        return self._scope if scope is None else check_scope(scope)
