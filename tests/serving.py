"""Runs the real server on a free loopback port."""

import threading
import time
from contextlib import contextmanager

import httpx2

from nightschool.server.app import create_app, listen, make_server


@contextmanager
def served(ns, **options):
    """Yields the base URL. `options` are those of `create_app`: with `jobs=False`, nothing is learned unasked."""
    server = make_server(create_app(ns, **options))
    with listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            while not server.started:
                assert thread.is_alive()
                time.sleep(0.01)
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def client(base_url, token=None):
    """It goes straight to the server, whatever proxy the environment names."""
    headers = {"Authorization": f"Bearer {token.secret}"} if token else {}
    return httpx2.Client(base_url=base_url, headers=headers, trust_env=False, timeout=60)
