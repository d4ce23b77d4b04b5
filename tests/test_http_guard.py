"""Signing in, cookies, the Host check, the limits, the log, and `nightschool serve` itself."""

import logging
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
import serving
import uvicorn
from serving import client, served
from typer.testing import CliRunner

from nightschool import Nightschool
from nightschool.cli.app import app
from nightschool.server import guard
from nightschool.server.app import listen


@pytest.fixture
def url(ns):
    with served(ns, jobs=False, hosts=["learn.example.com"], max_body=2000) as url:
        yield url


@pytest.fixture
def http(url):
    with client(url) as http:
        yield http


def is_signed_in(http):
    return http.get("/improvements").status_code == 200


def test_health_and_static_files_are_open(http):
    assert (http.get("/health").json(), http.get("/static/app.css").status_code) == ({"status": "ok"}, 200)


def test_a_link_survives_a_mail_scanner_and_leaves_the_address_bar(ns, url, http):
    link = ns.inbox.link(url)
    with client(url) as scanner:
        scanner.head(link)
        scanner.get(link, follow_redirects=True)
    reply = http.get(link, follow_redirects=True)
    assert reply.status_code == 200 and "ns_" not in str(reply.url) + reply.text
    first = reply.history[0].headers
    assert (first["referrer-policy"], first["cache-control"]) == ("no-referrer", "no-store")
    assert "HttpOnly" in first["set-cookie"] and "SameSite=lax" in first["set-cookie"]
    assert link.partition("=")[2] not in first["set-cookie"]


def test_a_link_expires_before_the_browser_that_it_signed_in(ns, url, http, clock):
    http.get(link := ns.inbox.link(url, hours=1))
    clock.advance(hours=1)
    with client(url) as late:
        reply = late.get(link, follow_redirects=True)
    assert (reply.status_code, "expired" in reply.text, "ns_" in str(reply.url)) == (401, True, False)
    assert is_signed_in(http)
    clock.advance(days=14)
    assert not is_signed_in(http)


def test_revoking_a_token_signs_out_its_browser(ns, http):
    token = ns.tokens.create("owner")
    http.get("/sign-in", params={"token": token.secret})
    assert is_signed_in(http)
    ns.tokens.revoke(token.id)
    assert not is_signed_in(http)


@pytest.mark.parametrize("way", ["data", "headers"])
def test_signing_out_needs_this_browsers_csrf_value_and_ends_the_cookie_on_the_server(ns, url, http, way):
    def csrf_of(browser):
        page = browser.get(ns.inbox.link(url), follow_redirects=True).text
        return {way: {"csrf" if way == "data" else "X-CSRF-Token": re.search(r"\b[0-9a-f]{64}\b", page)[0]}}

    with client(url) as other:
        own, cookie = csrf_of(http), http.cookies["nightschool"]
        assert http.post("/sign-out", **csrf_of(other)).status_code == 403
        assert http.post("/sign-out", **own).status_code == 303
        http.cookies.set("nightschool", cookie)
        assert (is_signed_in(http), is_signed_in(other)) == (False, True)


@pytest.mark.parametrize(
    ("headers", "secure"), [({}, False), ({"Host": "learn.example.com"}, True), ({"X-Forwarded-Proto": "https"}, True)]
)
def test_the_cookie_is_secure_except_over_plain_loopback(ns, url, http, headers, secure):
    assert ("; Secure" in http.get(ns.inbox.link(url), headers=headers).headers["set-cookie"]) == secure


def test_only_known_host_names_are_answered(http):
    known = ["localhost:1", "[::1]:80", "[::1]", "LEARN.example.com"]
    unknown = ["other.example.com", "localhost.example.com", "localhost:1@example.com", ""]
    assert [http.get("/health", headers={"Host": host}).status_code for host in known + unknown] == [200] * 4 + [
        400
    ] * 4


@pytest.mark.parametrize("path", ["/health", "/", "/nowhere", "/api/v1/status", "/static/app.css"])
def test_every_reply_has_the_content_security_policy(http, path):
    headers = http.get(path).headers
    policy = headers["content-security-policy"]
    assert "script-src 'self';" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
    assert headers["x-content-type-options"] == "nosniff"


@pytest.mark.parametrize("declared", [True, False])
def test_a_large_body_is_refused(ns, url, declared):
    body = b'{"type": "message", "text": "' + b"a" * 2000 + b'"}'
    with client(url, ns.tokens.create("host")) as host:
        content = body if declared else iter([body])
        reply = host.post("/api/v1/events", content=content, headers={"Content-Type": "application/json"})
    assert (reply.status_code, reply.json()["error"]["code"], ns.status().events) == (413, "too_large", 0)


def test_the_rate_limit_holds_for_a_minute_and_for_one_caller(ns, monkeypatch):
    time = SimpleNamespace(monotonic=lambda: 45, perf_counter=guard.time.perf_counter)
    monkeypatch.setattr(guard, "time", time)
    with served(ns, jobs=False, rate=2) as url:
        for token, status in ((None, 401), (ns.tokens.create("owner"), 200), (ns.tokens.create("owner"), 200)):
            with client(url, token) as http:
                replies = [http.get("/api/v1/status") for _ in range(3)]
            assert [reply.status_code for reply in replies] == [status, status, 429]
            assert replies[-1].headers["retry-after"] == "15"
        time.monotonic = lambda: 60
        with client(url, token) as http:
            assert http.get("/api/v1/status").status_code == 200


def test_the_log_holds_no_query_token_or_message_of_an_exception(ns, caplog, monkeypatch):
    caplog.set_level(logging.INFO, "nightschool")
    monkeypatch.setattr(Nightschool, "profile", lambda self, scope: {}[scope])
    token = ns.tokens.create("owner")
    with served(ns, jobs=False) as url, client(url, token) as http:
        http.get(ns.inbox.link(url))
        http.post("/api/v1/search", json={"query": "otter"})
        for path in ("/memory?q=otter", "/otter", "/api/v1/memories/otter", "/api/v1/profile?scope=user:otter"):
            reply = http.get(path)
    assert (reply.status_code, reply.json()["error"]["code"]) == (500, "internal_server_error")
    assert "POST search 200" in caplog.text and f"token={token.id}" in caplog.text and "KeyError" in caplog.text
    assert "otter" not in caplog.text + reply.text and "ns_" not in caplog.text


def test_clients_at_once_lose_nothing_while_the_jobs_run(ns):
    with served(ns) as url, client(url, ns.tokens.create("host")) as host, ThreadPoolExecutor(16) as pool:

        def work(number):
            place = {"scope": f"user:{number % 4}"}
            sent = host.post("/api/v1/events", json={"type": "message", "text": f"I keep {number} bees."} | place)
            return sent.status_code, host.post("/api/v1/context", json={"query": "bees"} | place).status_code

        assert set(pool.map(work, range(64))) == {(200, 200)}
    assert ns.status().events == 64
    assert [thread for thread in threading.enumerate() if thread.name == "nightschool"] == []


@pytest.mark.sqlite
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_serve_prints_a_link_learns_by_itself_and_stops_cleanly(db, stop):
    secret = CliRunner().invoke(app, ["token", "create", "--role", "host"]).stdout.strip()
    command = [sys.executable, "-m", "nightschool", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert "127.0.0.1" in process.stdout.readline()
            link = process.stdout.readline().split()[-1]
            with client(link.partition("/sign-in")[0], SimpleNamespace(secret=secret)) as http:
                assert http.get(link, follow_redirects=True).status_code == 200
                http.post("/api/v1/events", json={"type": "message", "text": "I keep bees."})
                assert any("statements took" in line for line in process.stderr)
        finally:
            process.send_signal(stop)
        assert (process.wait(), "Traceback" in process.stderr.read()) == (0, False)
    assert [file.name for file in db.parent.iterdir()] == [db.name]  # Closing the database removes its WAL.


def test_serve_says_in_one_line_that_its_port_is_taken():
    with listen("127.0.0.1", 0) as taken:
        result = CliRunner().invoke(app, ["serve", "--port", str(taken.getsockname()[1])])
    assert (result.exit_code, result.stderr.count("\n"), "--port" in result.stderr) == (1, 1, True)


def test_uvicorns_own_access_log_gets_no_query_either(ns, caplog, monkeypatch):
    caplog.set_level(logging.INFO, "uvicorn.access")
    monkeypatch.setattr(logging.getLogger("uvicorn.access"), "propagate", True)
    monkeypatch.setattr(serving, "make_server", lambda app: uvicorn.Server(uvicorn.Config(app, log_config=None)))
    with served(ns, jobs=False) as url, client(url) as http:
        http.get(ns.inbox.link(url))
    assert "GET /sign-in HTTP" in caplog.text and "ns_" not in caplog.text
