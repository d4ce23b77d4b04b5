"""The private line from a hook to a running process of the same database. It loads only the standard library.

Each process listens on a socket in a folder of its own, and leaves a card beside the database that only its user can
read. The card holds the address and a key, which both ends prove that they know before anything else is sent.
"""

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Connection, Listener, answer_challenge, deliver_challenge
from pathlib import Path
from threading import Event, Thread

GONE = (OSError, EOFError, AuthenticationError)

_ANSWERS_WITHIN = 0.6  # Seconds. A process that was suspended with Ctrl+Z accepts a call and says nothing.
_PASSWORD = re.compile(r":[^/@]*@|password=[^&]*")


def connect(db: str | None) -> Connection | None:
    """To the process that started last, if any answers."""
    stem = _stem(db)
    with suppress(OSError):
        cards = [path for path in stem.parent.iterdir() if path.name.startswith(stem.name)]
        for card in sorted(cards, key=lambda card: -card.stat().st_mtime):
            lines: list[Connection] = []
            caller = Thread(target=_call, args=(card, lines), daemon=True)
            caller.start()
            caller.join(_ANSWERS_WITHIN)
            if lines:
                return lines[0]
            if caller.is_alive():
                os.utime(card, (0, 0))  # The next hook tries the others first.
                break
    return None


def _call(card: Path, lines: list[Connection]) -> None:
    with suppress(*GONE, ValueError, TypeError, AssertionError):
        if card.stat().st_uid == getattr(os, "getuid", int)():  # On Windows both are 0.
            address, key = json.loads(card.read_bytes())
            try:
                lines.append(Client(str(address), authkey=bytes.fromhex(key)))
            except (FileNotFoundError, ConnectionRefusedError):  # Its process was killed.
                card.unlink()


@contextmanager
def listening(db: str | None, serve: Callable[[Connection], None]) -> Iterator[None]:
    """Calls `serve`, on a thread, for each hook that knows the key. Leaving waits for those in hand."""
    from concurrent.futures import ThreadPoolExecutor

    from nightschool.store.files import write_atomically

    card, key, closing = Path(f"{_stem(db)}{os.getpid()}"), os.urandom(32), Event()

    def greet(line: Connection) -> None:
        with line, suppress(*GONE):
            deliver_challenge(line, key)
            answer_challenge(line, key)
            serve(line)

    def accept() -> None:
        with suppress(OSError):
            while (line := listener.accept()) and not closing.is_set():
                workers.submit(greet, line)
            line.close()

    with Listener(backlog=64) as listener, ThreadPoolExecutor(thread_name_prefix="nightschool-hook") as workers:
        card.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(card, [json.dumps([listener.address, key.hex()])])
        Thread(target=accept, name="nightschool-hook", daemon=True).start()
        try:
            yield
        finally:
            card.unlink(missing_ok=True)
            closing.set()
            with suppress(OSError):
                Client(listener.address).close()  # Nothing else wakes `accept`.


def _stem(db: str | None) -> Path:
    """A card's path, less its process id. A database with no file has its cards in the user's data folder."""
    location = db or os.environ.get("NIGHTSCHOOL_DB")
    if location and "://" not in location:
        return Path(f"{Path(location).expanduser().resolve()}-hook-")

    from platformdirs import user_data_path

    name = hashlib.sha256(_PASSWORD.sub("", location).encode()).hexdigest()[:16] if location else "nightschool.db"
    return Path(f"{(user_data_path('nightschool', False) / name).resolve()}-hook-")
