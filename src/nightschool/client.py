"""The front door. Everything that the CLI or an integration does is a call on `Nightschool`."""

import os
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from copy import copy
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar, Unpack, get_args

from platformdirs import user_data_path

from nightschool.api.backup import destination
from nightschool.api.parts import Parts
from nightschool.api.supplying import occasion, supply
from nightschool.jobs.daemon import Sink, run_daemon
from nightschool.jobs.registry import Registry
from nightschool.jobs.scheduler import Scheduler
from nightschool.language.embedder import DEFAULT_MODEL, Embedder, Encoder
from nightschool.language.llm import LanguageModel
from nightschool.model import scopes
from nightschool.model.base import Clock, Progress, indexable, moment, storable
from nightschool.model.daemon import SLOW_THREADS, THREADS, DaemonConfig
from nightschool.model.errors import InvalidInput
from nightschool.model.events import Event
from nightschool.model.health import Checkup
from nightschool.model.listing import one_of, whole
from nightschool.model.memories import Kind, Memory
from nightschool.model.results import Context, Erased, Hit, Imported, Overview, Profile, Report
from nightschool.model.scopes import EVERY_SCOPE, check_scope
from nightschool.model.tools import Tool
from nightschool.recall.context import build_context
from nightschool.recall.page import Skip
from nightschool.recall.profile import build_profile
from nightschool.recall.query import read_query
from nightschool.recall.search import Filter, Within, search
from nightschool.record.cleaning import clean_name
from nightschool.record.recorder import Place
from nightschool.store import settings
from nightschool.store.database import Database
from nightschool.store.files import write_atomically
from nightschool.store.progress import last_read
from nightschool.workspace import Cache, Workspace

if TYPE_CHECKING:
    from nightschool.api.task import Task

PathLike = str | os.PathLike[str]
Client = TypeVar("Client")


class Nightschool(Parts):
    """Records what happens, learns from it, and gives the lessons back. Safe to share between threads."""

    def __init__(
        self,
        db: PathLike | None = None,
        *,
        workspace: str = "default",
        llm: LanguageModel | str | None = None,
        embedder: Embedder | PathLike | None = None,
        clock: Clock | None = None,
    ) -> None:
        """`db` is a path or a `postgresql://` URL. It defaults to `NIGHTSCHOOL_DB`, else the user's data folder.

        `llm` is `"openai:NAME"`, `"anthropic:NAME"`, `"ollama:NAME"`, `"http://host/v1#NAME"` or a model of your own.
        It defaults to `NIGHTSCHOOL_LLM`, else each workspace's `llm` setting.
        """
        llm = llm or os.environ.get("NIGHTSCHOOL_LLM") or None
        if not isinstance(llm, str | None) and not hasattr(llm, "complete"):
            raise InvalidInput("llm is a name such as 'openai:gpt-6.1-terra', or an object with a `complete` method")
        name = _workspace_name(workspace)
        encoder = Encoder(embedder or os.environ.get("NIGHTSCHOOL_EMBEDDER") or DEFAULT_MODEL)
        reader = encoder if encoder.id == DEFAULT_MODEL else Encoder(DEFAULT_MODEL)
        default = os.environ.get("NIGHTSCHOOL_DB") or user_data_path("nightschool", False) / "nightschool.db"
        database = Database(default if db is None else db)
        space = Workspace(name, database, clock or (lambda: datetime.now(UTC)), encoder, reader, Cache(), llm)
        self._registry = Registry()
        self._scheduler = Scheduler(space, self._registry)
        self._is_root = True
        self._unfinished = ExitStack()  # What `close` waits for first.
        self._point_at(space, None, None)

    def _handle(self, space: Workspace, scope: str | None, session: str | None) -> Self:
        handle = copy(self)
        handle._is_root = False
        handle._point_at(space, scope, session)
        return handle

    def workspace(self, name: str) -> Self:
        """Another workspace, on the same connections and models."""
        return self._handle(replace(self._space, name=_workspace_name(name)), None, None)

    def bind(self, scope: str | None = None, session: str | None = None) -> Self:
        """A cheap handle with these filled in."""
        return self._handle(self._space, self._scope if scope is None else check_scope(scope), session or self._session)

    def task(self, request: str | None = None, **place: Unpack[Place]) -> "Task":
        """Start a task, or reopen one by its `id`. As a `with` block it finishes itself."""
        from nightschool.api.task import Task

        return Task(self.record.opening(request, place), self.record, self.context)

    def tools(self, agent: str | None = None, *, private: bool = True) -> list[Tool]:
        """Tools to give an agent. They act in this handle's workspace, scope and session, and in no other."""
        from nightschool.api.tools import make_tools
        from nightschool.review.agent import Caller

        caller = Caller(self._space, self._scope, self._session, None if agent is None else self.agents.get(agent))
        return make_tools(caller, self.agents, self.search, private)

    def reply(self, said: Event, *, agent: str | None = None) -> str | None:
        """The language model's answer to a recorded message, recorded too. None with no model, or if it is private."""
        from nightschool.api import conversation

        handle = self.bind(said.scope, said.session)
        text = conversation.reply(self._space, handle.agents, agent, handle.tools(agent, private=False), said)
        return text and handle.record.message(text, role="assistant").text

    def wrap(self, client: Client, *, max_tokens: int = 800, learn: bool = True) -> Client:
        """A copy of an OpenAI or Anthropic client that records each turn and adds context. It also calls `start`."""
        from nightschool.integrations.clients import wrap

        return wrap(self, client, max_tokens=max_tokens, learn=learn)

    def learn(
        self, *, since: datetime | str | None = None, llm: bool = True, progress: Progress = lambda done, total: None
    ) -> Report:
        """Embed and learn from all that is unread. What fails is in the report's `errors`, and waits for next time.

        A language model starts with what was recorded in the last 24 hours. `since` has it reach further back,
        and `llm=False` leaves its part for later.
        """
        from nightschool.api import jobs

        return jobs.learn(self._space, self._registry, progress, since, llm)

    def start(self) -> Self:
        """Run the jobs of every workspace on a background thread, until `stop` or `close`."""
        self._scheduler.start()
        return self

    def daemon(self, config: DaemonConfig | None = None, *, sink: Sink = print) -> None:
        """Run the same jobs until Ctrl+C, `stop` or the cycle limit, giving `sink` a line of counts for each run."""
        config = config or DaemonConfig()
        if config.fresh:
            self.goals.reset()
        run_daemon(self._space, self._registry, self._scheduler, config, sink)

    def worker(self, *, threads: int = THREADS, slow_threads: int = SLOW_THREADS) -> None:
        """Share every workspace's jobs with the other workers on PostgreSQL, until Ctrl+C, SIGTERM or `stop`."""
        from nightschool.jobs.worker import run_worker

        run_worker(self._space, self._registry, self._scheduler, threads, slow_threads)

    def stop(self) -> None:
        self._scheduler.stop()

    def remember(
        self,
        text: str,
        *,
        kind: Kind | None = None,
        scope: str | None = None,
        at: datetime | str | None = None,
        key: str | None = None,
    ) -> Memory:
        """Keep this, under any policy. It replaces what it contradicts, and any memory with the same `key`."""
        from nightschool.review import owner

        note = owner.Note(self._space, text, self._scope if scope is None else scope, at=at, key=key)
        return owner.remember(self._space, note, kind)

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        scope: scopes.Scopes = None,
        within: Within = "all",
        as_of: datetime | str | None = None,
        where: Mapping[str, Any] | None = None,
    ) -> list[Hit]:
        """By words and by meaning, in `global` and the scopes named. The scope `"*"` is the whole workspace."""
        one_of("within", within, get_args(Within))
        visible = self._visible(scope)
        asked = read_query(self._space, query, visible, sees_private=True)
        if not whole("limit", limit):
            return []
        with self._space.transaction() as tx:
            zone = settings.read(tx, visible[0]).zone
            only = Filter(visible, tx.now.astimezone(zone), moment(as_of, zone, "as_of") if as_of else None, where)
            return search(self._space, tx, asked, only, within, limit)

    def context(
        self,
        query: str,
        *,
        scope: scopes.Scopes = None,
        max_tokens: int = 800,
        session: str | None = None,
        task: str | None = None,
        action: str | None = None,
        private: bool = True,
        skip: Skip = lambda item: False,
    ) -> Context:
        """What the agent should know for this request.

        `private=False` leaves out private text, and `skip` any item that the agent has already. With a `session`,
        `task` or `action`, it notes what it supplied, for `ns.impact`.
        """
        visible = self._visible(scope)
        asked = read_query(self._space, query, visible, sees_private=private)
        work = occasion(scope, self._scope, session or self._session, task, action)
        session = clean_name(session or self._session or (task and f"task:{task}"))
        with self._space.transaction() as tx:
            only = Filter(visible, tx.now.astimezone(settings.read(tx, visible[0]).zone), private=private)
            lay_out = partial(build_context, self._space, tx, asked, only, session, whole("max_tokens", max_tokens))
            return supply(self._space, tx, work, lay_out, skip)

    def profile(self, scope: scopes.Scopes = None) -> Profile:
        with self._space.transaction() as tx:
            return build_profile(tx, self._visible(scope))

    def status(self) -> Overview:
        """Counts, the last run of each job, and why anything is stuck."""
        from nightschool.api import jobs

        return jobs.overview(self._space, self._registry)

    def erase(self, *, scope: str | None = None, session: str | None = None, workspace: bool = False) -> Erased:
        """Remove a scope, a session or the whole workspace for good, with all that was learned only from it."""
        from nightschool.review import erasing

        if workspace == (scope is not None or session is not None) or session == "":
            raise InvalidInput("name what to erase: a scope, a session, or the workspace")
        scope = EVERY_SCOPE if workspace else self._scope if scope is None else check_scope(scope)
        self._space.outbox.flush()
        return erasing.erase_events(self._space, scope, clean_name(session))

    def export(self, path: PathLike, scope: str | None = None) -> None:
        """Write the workspace, or one scope, to a file that `import_` reads. Private text is included."""
        from nightschool.importers.archive import export_lines

        self._space.outbox.flush()
        scope = self._scope if scope is None else check_scope(scope)
        with destination(self._space.database, path) as target, self._space.transaction() as tx:
            write_atomically(target, export_lines(tx, scope or EVERY_SCOPE, last_read(tx, self._registry.readers())))

    def backup(self, path: PathLike) -> None:
        """Copy the whole database, with every workspace, while others go on using it."""
        with destination(self._space.database, path) as target:
            self._space.database.backup(target)

    def doctor(self, *, rebuild: bool = False) -> Checkup:
        """Check the database, the models and this workspace's jobs. `rebuild` first makes the indexes again."""
        from nightschool.api.doctor import examine

        return examine(self._space, self._registry, rebuild=rebuild)

    def import_(
        self,
        path: PathLike | Iterable[PathLike],
        *,
        scope: str | None = None,
        dry_run: bool = False,
        progress: Progress = lambda done, total: None,
    ) -> Imported:
        """Record the chats, transcripts, documents or exports in files and folders. Bad ones are in `problems`."""
        from nightschool.importers.run import import_paths

        paths = [Path(one).expanduser() for one in ([path] if isinstance(path, str | os.PathLike) else path)]
        return import_paths(self._space, paths, self._scope if scope is None else check_scope(scope), dry_run, progress)

    def close(self) -> None:
        """Stop the jobs and close the database. A handle from `workspace` or `bind` leaves that to its origin."""
        if self._is_root:
            self._unfinished.close()
            self.stop()
            self._space.outbox.close()
            self._space.callbacks.close()
            self._space.cache.clear()
            self._space.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _visible(self, scope: scopes.Scopes) -> tuple[str, ...]:
        return scopes.visible(self._scope if scope is None else scope)


def _workspace_name(name: str) -> str:
    if not isinstance(name, str) or not 0 < len(name) <= 256 or clean_name(name) != name or storable(name) != name:
        raise InvalidInput("a workspace's name has 1 to 256 characters, and holds no secret")
    return indexable(name, 512)
