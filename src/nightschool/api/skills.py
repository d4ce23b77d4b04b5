"""A workspace's skills: loading them, choosing one for a task, and writing them out."""

import os
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from nightschool.language.documents import skill_files
from nightschool.model.errors import InvalidInput, NotFound
from nightschool.model.listing import whole
from nightschool.model.memories import LEARNED, Memory
from nightschool.model.results import Problem
from nightschool.model.scopes import EVERY_SCOPE, GLOBAL, Scopes, visible
from nightschool.model.skills import SKILL, Loaded, Researched, Skill, SkillFile
from nightschool.recall import skills
from nightschool.recall.page import Page
from nightschool.recall.query import read_query
from nightschool.review import owner
from nightschool.store import memories, settings
from nightschool.store.files import replace_file
from nightschool.store.transaction import Transaction
from nightschool.workspace import Workspace

if TYPE_CHECKING:
    from nightschool.learn.research.sources import Search


class Skills:
    """A handle that is bound to a scope sees the skills of `global` and of that scope."""

    def __init__(self, space: Workspace, scope: str | None) -> None:
        self._space = space
        self._scope = scope
        self._view = visible(scope or EVERY_SCOPE)

    def load(self, path: str | os.PathLike[str]) -> Loaded:
        """Read a folder or a file. A changed file is a new version, and a bad one is in `problems`."""
        changed: dict[str, bool] = {}
        problems = []
        for file in skill_files.find_files(Path(path).expanduser()):
            try:
                skill = skill_files.read_file(file)
                if skill.name in changed:
                    raise InvalidInput(f"another file is the skill {skill.name} already")
                changed[skill.name] = self._store(skill)
            except InvalidInput as error:
                problems.append(Problem(file=str(file), message=str(error)))
        return Loaded(
            changed=[self.get(name) for name, is_new in changed.items() if is_new],
            unchanged=[name for name, is_new in changed.items() if not is_new],
            problems=problems,
        )

    def list(self) -> Sequence[Skill]:
        with self._space.transaction() as tx:
            return [skills.versions(tx, memory)[-1] for _, memory in sorted(skills.active(tx, self._view).items())]

    def get(self, name: str) -> Skill:
        return self.versions(name)[-1]

    def versions(self, name: str) -> Sequence[Skill]:
        """The oldest first. `ns.inbox.undo(version.id)` takes one back."""
        with self._space.transaction() as tx:
            return skills.versions(tx, self._find(tx, name))

    def choose(
        self, request: str, *, among: Collection[str] = (), scope: Scopes = None, private: bool = True
    ) -> Skill | None:
        """The skill whose description is nearest in meaning, of all or of those named. None when none fits."""
        scopes = visible(self._scope if scope is None else scope)
        query = read_query(self._space, request, scopes)
        with self._space.transaction() as tx:
            offered = [memory for name, memory in skills.active(tx, scopes).items() if not among or name in among]
            best = skills.choose(
                self._space, tx, query, [memory for memory in offered if private or not memory.private]
            )
            return skills.versions(tx, best)[-1] if best else None

    def instructions(self, name: str, *, max_tokens: int = 800) -> str:
        """For a prompt: the workspace's notes on the skill, within the budget, and then its whole body."""
        with self._space.transaction() as tx:
            body = skills.versions(tx, self._find(tx, name))[-1].body
            now = tx.now.astimezone(settings.read(tx).zone)
            page = Page(now, whole("max_tokens", max_tokens), lambda item: False, name_scopes=False)
            notes = memories.listed(tx, scope=[SKILL + name], status=["active"])
        page.add_memories((note for note in notes if "changes" not in note.details), defaultdict(list))
        return f"{page.context()}\n\n{body}".strip()

    def write(self, folder: str | os.PathLike[str], *names: str) -> Sequence[Path]:
        """Each skill named, or all of them, as `NAME/SKILL.md`. Returns the files."""
        chosen = [self.get(name) for name in names] or self.list()
        files = {Path(folder).expanduser() / skill.name / skill_files.FILE: skill for skill in chosen}
        for file, skill in files.items():
            try:
                replace_file(file, skill_files.render(skill))
            except OSError as error:
                raise InvalidInput(f"cannot write {file}: {error.strerror}") from None
        return list(files)

    def research(
        self, topic: str, *, sources: Sequence[str | os.PathLike[str]] = (), search: "Search | None" = None
    ) -> Researched:
        """Have the language model propose a skill, or changes to one, from these files and URLs.

        With none, it reads recorded documents, and what `search` or the `search_url` setting finds.
        """
        from nightschool.jobs.research import research

        given = [sources] if isinstance(sources, str | os.PathLike) else sources
        return research(self._space, self._scope, topic, given, search)

    def _find(self, tx: Transaction, name: str) -> Memory:
        if memory := skills.active(tx, self._view).get(name):
            return memory
        raise NotFound(f"no skill {name!r} in this workspace")

    def _store(self, skill: SkillFile) -> bool:
        """False for a file that was loaded last time, or that `write` made: neither overrules what came since."""
        with self._space.transaction() as tx:
            lessons = [change.text for change in skills.changes(tx, skill.name, status=list(LEARNED))]
            known = [m for m in memories.find(tx, key=SKILL + skill.name, status=list(LEARNED)) if skills.is_skill(m)]
        skill = skill.but(body=skill_files.without_lessons(skill.body, lessons))
        last = max((memory.details["revision"] for memory in known), default=0)
        for memory in known:
            was_loaded = memory.details["revision"] == last and memory.details["file"] == vars(skill)
            if was_loaded or (memory.status == "active" and skills.file_of(memory) == skill):
                return False
        scope = next((memory.scope for memory in known if memory.status == "active"), GLOBAL)
        note = owner.Note(self._space, skills.summary(skill, last + 1), scope, key=SKILL + skill.name)
        details = {"file": vars(skill), "revision": last + 1}
        owner.remember(self._space, note, "procedure", type="skill", details=details, reason="You loaded this skill.")
        return True
