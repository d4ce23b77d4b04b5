"""The chat's screen. Whatever touches the database or a model runs off the event loop, so typing never lags."""

import asyncio
import time
from collections.abc import Callable, Iterable
from itertools import count
from typing import ClassVar, TypeVar

from anyio import to_thread
from rich.text import Text
from textual import events, work
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.suggester import SuggestFromList
from textual.widgets import Input, Static

from nightschool.language.sanitise import printable
from nightschool.model.errors import NightschoolError
from nightschool.tui.chat import Chat, Line

T = TypeVar("T")

_TICK_SECONDS = 0.1
_QUIET_SECONDS = 0.5  # Since the last key. The gaps within a typed word are not idleness.
_STATUS_TICKS = 20  # Another process may fill the inbox, so its count is read this often.
_LINES_KEPT = 1000


class Entry(Input):
    def on_key(self, event: events.Key) -> None:
        """A binding for Enter acts a moment late, and would join the line with what is typed next."""
        if event.key == "enter":
            event.stop()
            self.post_message(Input.Submitted(self, self.value))
            self.clear()


class ChatApp(App[None]):
    TITLE = "Nightschool"
    ENABLE_COMMAND_PALETTE = False
    CSS = """
    #log { padding: 0 1; scrollbar-size-vertical: 1; }
    #log > .user { margin-top: 1; text-style: bold; color: $text-primary; }
    #log > .quiet { color: $text-muted; }
    #log > .learned { color: $text-success; }
    #log > .waiting { color: $text-warning; }
    #log > .error { color: $text-error; }
    #status { height: 1; padding: 0 1; background: $panel; color: $text-muted; text-wrap: nowrap; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+c,ctrl+d", "quit", priority=True),
        Binding("pageup", "turn_page(-1)", priority=True),
        Binding("pagedown", "turn_page(1)", priority=True),
    ]

    def __init__(self, chat: Chat) -> None:
        super().__init__()
        self._chat = chat
        self._log_view = VerticalScroll(id="log", can_focus=False)
        self._status = Static(id="status")
        self._answering = asyncio.Lock()  # Messages are answered in the order typed.
        self._queued: list[str] = []
        self._last_key = 0.0
        self._counts = self._remark = ""

    def compose(self) -> ComposeResult:
        yield self._log_view
        yield self._status
        yield Entry(placeholder="Say something, or /help", suggester=SuggestFromList(self._chat.commands))

    def on_mount(self) -> None:
        self._log_view.anchor()
        self._answer("/status")
        self._run_idle_jobs()

    def on_unmount(self) -> None:
        self._chat.close(self._queued)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste):
            self._last_key = time.monotonic()
        await super().on_event(event)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if typed := event.value.strip():
            self._show([Line(f"> {typed}", "user")])
            self._answer(typed)

    def action_turn_page(self, pages: int) -> None:
        self._log_view.scroll_relative(y=pages * self._log_view.size.height, animate=False)

    @work
    async def _answer(self, typed: str) -> None:
        self._queued.append(typed)
        async with self._answering:
            if typed.lower() in ("/quit", "/exit"):
                self.exit()
                return
            await self._refresh_status("thinking…")
            self._queued.remove(typed)
            self._show(await self._attempt(lambda: self._chat.respond(typed)) or ())
            await self._refresh_status("")

    @work
    async def _run_idle_jobs(self) -> None:
        """One job at a time, and none while a key is being pressed or a message answered."""
        for tick in count(1):
            await asyncio.sleep(_TICK_SECONDS)
            if self._answering.locked() or time.monotonic() - self._last_key < _QUIET_SECONDS:
                continue
            notice = await self._attempt(self._chat.idler.step, quietly=True)
            if notice and notice.text and not notice.job.on_change:  # What the learners find is told with each answer.
                line = f"[idle:{notice.job.name}] {notice.text}"
                self._show([Line(line, "quiet")] if notice.changed else ())
                await self._refresh_status(line)
            elif not tick % _STATUS_TICKS:
                await self._refresh_status(self._remark)

    async def _attempt(self, call: Callable[[], T], *, quietly: bool = False) -> T | None:
        try:
            return await to_thread.run_sync(call, abandon_on_cancel=True)
        except NightschoolError as error:
            self._remark = str(error)
            self._show([] if quietly else [Line(f"Error: {error}", "error")])
            return None

    async def _refresh_status(self, remark: str) -> None:
        self._remark = remark
        self._counts = await self._attempt(self._chat.counts, quietly=True) or self._counts
        self._status.update(_shown(" · ".join(filter(None, (self._counts, self._remark)))))

    def _show(self, lines: Iterable[Line]) -> None:
        self._log_view.mount_all(Static(_shown(line.text), classes=line.look) for line in lines)
        self._log_view.remove_children(self._log_view.children[:-_LINES_KEPT])


def _shown(text: str) -> Text:
    """Never markup, and with its indent, which a proof or a piece of code needs."""
    return Text(" " * (len(text) - len(text.lstrip(" "))) + printable(text))
