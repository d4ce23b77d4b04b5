"""A real PostgreSQL server of the tests' own, on a free loopback port. `install` provides the programs."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import psycopg
from psycopg.pq import PGconn, Ping

from nightschool import Nightschool

IS_ROOT = os.geteuid() == 0
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
BIN = (Path("/opt") if IS_ROOT else CACHE) / "nightschool-postgres" / "bin"

# Its order of text is not SQLite's, like most servers'. Nothing waits for the disk: the machine outlives the tests.
INITDB = "--username=tester --auth=scram-sha-256 --encoding=UTF8 --locale=C --locale-provider=icu --icu-locale=en-US"
SETTINGS = "listen_addresses=127.0.0.1 unix_socket_directories= fsync=off full_page_writes=off scram_iterations=1"


class Server:
    def __init__(self, folder):
        self.folder, self.password, self._process = folder, f"fake-{secrets.token_hex(8)}", None
        self._numbers = count()
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        (folder / "password").write_text(self.password)
        for path in (folder, folder / "password") if IS_ROOT else ():
            shutil.chown(path, "nobody")
        settings = [f"--set={setting}" for setting in (*SETTINGS.split(), f"port={self.port}")]
        initdb = self._run("initdb", "--pgdata=data", "--pwfile=password", "--no-sync", *INITDB.split(), *settings)
        assert initdb.wait() == 0, (folder / "log").read_text()

    def start(self):
        """As a child, and not through pg_ctl, so that it ends with a run that is interrupted."""
        if self._process is None or self._process.poll() is not None:
            self._process = self._run("postgres", "-D", "data")
            while PGconn.ping(self.url("postgres").encode()) != Ping.OK:
                assert self._process.poll() is None, (self.folder / "log").read_text()
                time.sleep(0.02)

    def stop(self, mode="fast"):
        """With "immediate" it quits as in a crash, and recovers from its WAL at the next start."""
        if self._process:
            self._process.send_signal({"fast": signal.SIGINT, "immediate": signal.SIGQUIT}[mode])
            self._process.wait()

    def restart(self, mode="fast"):
        self.stop(mode)
        self.start()

    def url(self, name):
        return f"postgresql://tester:{self.password}@127.0.0.1:{self.port}/{name}"

    def administer(self, statement):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    @contextmanager
    def database(self, options="TEMPLATE migrated"):
        """Yields a new database's URL. With "TEMPLATE template0" it has neither our tables nor pgvector."""
        name = f"test_{next(self._numbers)}"
        self.administer(f"CREATE DATABASE {name} {options}")
        try:
            yield self.url(name)
        finally:
            self.start()
            self.administer(f"DROP DATABASE {name} (FORCE)")

    def _run(self, program, *arguments):
        as_nobody = {"user": "nobody", "group": 65534, "extra_groups": []} if IS_ROOT else {}
        with (self.folder / "log").open("a") as log:
            return subprocess.Popen([BIN / program, *arguments], cwd=self.folder, stdout=log, stderr=log, **as_nobody)


@contextmanager
def running_server():
    with tempfile.TemporaryDirectory(prefix="nightschool-postgres-", dir="/tmp") as folder:  # `nobody` can reach it.
        server = Server(Path(folder))
        try:
            server.start()
            server.administer("CREATE DATABASE migrated")
            Nightschool(server.url("migrated")).close()
            yield server
        finally:
            server.stop("immediate")
