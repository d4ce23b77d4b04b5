"""The parts of a `Nightschool`. Each is imported when it is first used, so that a read starts without the rest."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from nightschool.jobs.registry import Registry
from nightschool.model.results import Context
from nightschool.workspace import Workspace

if TYPE_CHECKING:
    from nightschool.api.agents import Agents
    from nightschool.api.desk import Desk
    from nightschool.api.feedback import Feedback
    from nightschool.api.goals import Goals
    from nightschool.api.graph import Graph
    from nightschool.api.impact import Impact
    from nightschool.api.jobs import Jobs
    from nightschool.api.memories import Commitments, Memories
    from nightschool.api.onboarding import Onboarding
    from nightschool.api.playbook import Playbook
    from nightschool.api.settings import Scopes, SettingsView
    from nightschool.api.skills import Skills
    from nightschool.api.tokens import Tokens
    from nightschool.api.voice import Voice
    from nightschool.record.recorder import Recorder
    from nightschool.review.inbox import Inbox


class Parts:
    _registry: Registry
    context: Callable[..., Context]

    def _point_at(self, space: Workspace, scope: str | None, session: str | None) -> None:
        self._space, self._scope, self._session = space, scope, session
        for part in vars(self).keys() & vars(Parts).keys():  # A copy comes with those of its origin.
            delattr(self, part)

    @cached_property
    def record(self) -> "Recorder":
        from nightschool.record.recorder import Recorder

        return Recorder(self._space, self._scope, self._session)

    @cached_property
    def memories(self) -> "Memories":
        from nightschool.api.memories import Memories

        return Memories(self._space, self._scope)

    @cached_property
    def commitments(self) -> "Commitments":
        from nightschool.api.memories import Commitments

        return Commitments(self._space, self._scope)

    @cached_property
    def desk(self) -> "Desk":
        from nightschool.api.desk import Desk

        return Desk(self._space)

    @cached_property
    def inbox(self) -> "Inbox":
        from nightschool.review.inbox import Inbox

        return Inbox(self._space, self._scope)

    @cached_property
    def onboarding(self) -> "Onboarding":
        from nightschool.api.onboarding import Onboarding

        return Onboarding(self._space, self._scope)

    @cached_property
    def playbook(self) -> "Playbook":
        from nightschool.api.playbook import Playbook

        return Playbook(self._space, self._scope)

    @cached_property
    def voice(self) -> "Voice":
        from nightschool.api.voice import Voice

        return Voice(self._space, self._scope)

    @cached_property
    def feedback(self) -> "Feedback":
        from nightschool.api.feedback import Feedback

        return Feedback(self._space, self._scope)

    @cached_property
    def jobs(self) -> "Jobs":
        from nightschool.api.jobs import Jobs

        return Jobs(self._space, self._registry)

    @cached_property
    def settings(self) -> "SettingsView":
        from nightschool.api.settings import SettingsView

        return SettingsView(self._space, self._scope, self._registry)

    @cached_property
    def scopes(self) -> "Scopes":
        from nightschool.api.settings import Scopes

        return Scopes(self._space, self.settings)

    @cached_property
    def skills(self) -> "Skills":
        from nightschool.api.skills import Skills

        return Skills(self._space, self._scope)

    @cached_property
    def graph(self) -> "Graph":
        from nightschool.api.graph import Graph

        return Graph(self._space, self._scope, self._session)

    @cached_property
    def goals(self) -> "Goals":
        from nightschool.api.goals import Goals

        return Goals(self._space, self._scope)

    @cached_property
    def impact(self) -> "Impact":
        from nightschool.api.impact import Impact

        return Impact(self._space, self._scope)

    @cached_property
    def tokens(self) -> "Tokens":
        from nightschool.api.tokens import Tokens

        return Tokens(self._space, self._scope)

    @cached_property
    def agents(self) -> "Agents":
        from nightschool.api.agents import Agents

        return Agents(self._space, self._scope, self.settings, self.context, self._session)
