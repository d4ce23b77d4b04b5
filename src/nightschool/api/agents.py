"""Agents. One is only a name with skills and scopes, kept as two settings of the scope `agent:NAME`."""

from collections.abc import Callable, Sequence

from nightschool.api import supplying
from nightschool.api.settings import SettingsView
from nightschool.api.skills import Skills
from nightschool.model.results import Context
from nightschool.model.skills import SKILL, Agent, Skill
from nightschool.store import memories, settings
from nightschool.workspace import Workspace

_AGENT = "agent:"


class Agents:
    """A name that was never defined is a general agent, and so is `None`, which has no scope of its own either."""

    def __init__(
        self,
        space: Workspace,
        scope: str | None,
        view: SettingsView,
        recall: Callable[..., Context],
        session: str | None = None,
    ) -> None:
        self._space = space
        self._scope = scope
        self._settings = view
        self._skills = Skills(space, scope)
        self._recall = recall
        self._session = session

    def define(self, name: str, *, skills: Sequence[str] = (), scopes: Sequence[str] = ()) -> Agent:
        """With no `skills` it may use them all. It reads `scopes` besides `global` and its own."""
        self._settings.update(scope=f"{_AGENT}{name}", skills=skills, scopes=scopes)
        return self.get(name)

    def get(self, name: str) -> Agent:
        chosen = self._settings.get(scope=f"{_AGENT}{name}")
        return Agent(name=name, skills=chosen.skills, scopes=chosen.scopes)

    def list(self) -> Sequence[Agent]:
        with self._space.transaction() as tx:
            scopes = {scope for scope, _, _ in settings.stored(tx, name=["skills", "scopes"])}
        return [self.get(scope.removeprefix(_AGENT)) for scope in sorted(scopes)]

    def remove(self, name: str) -> None:
        """What it learned stays in its scope, until that is erased."""
        self._settings.update(scope=f"{_AGENT}{name}", skills=None, scopes=None)

    def scopes(self, name: str | None) -> Sequence[str]:
        """What it reads besides `global`: the scope that this handle is bound to, its own, and those it was given."""
        agent = None if name is None else self.get(name)
        return [*filter(None, [self._scope]), *([agent.scope, *agent.scopes] if agent else [])]

    def skill(self, name: str | None, request: str, *, private: bool = True) -> Skill | None:
        """The one of its skills that fits the request."""
        among = () if name is None else self.get(name).skills
        return self._skills.choose(request, among=among, scope=self.scopes(name), private=private)

    def context(
        self,
        name: str | None,
        request: str,
        *,
        max_tokens: int = 800,
        task: str | None = None,
        action: str | None = None,
        private: bool = True,
    ) -> Context:
        """From all that it reads, and the notes on the skill that fits, which counts as supplied too."""
        scopes, skill = self.scopes(name), self.skill(name, request, private=private)
        if skill and (work := supplying.occasion(scopes, self._scope, self._session, task, action)):
            with self._space.transaction() as tx:
                files = memories.ids(tx, scope=skill.scope, key=SKILL + skill.name, status="active")
                supplying.note(self._space, tx, work, files)
        scopes = [*scopes, *([SKILL + skill.name] if skill else [])]
        return self._recall(request, scope=scopes, max_tokens=max_tokens, task=task, action=action, private=private)
