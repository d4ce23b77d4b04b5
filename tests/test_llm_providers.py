"""The OpenAI and Anthropic protocols, against a server on this machine."""

import asyncio
import json
import logging
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from conftest import texts
from scripted import Scripted, answer, fact

from nightschool import Nightschool
from nightschool.language import providers

HOME = "Ich wohne in Bremen."
SAYS = answer(fact(HOME))
BODIES = {
    "/v1/models": {"object": "list", "data": [], "has_more": False},
    "/v1/chat/completions": {
        "id": "c1", "object": "chat.completion", "created": 1, "model": "m",
        "choices": [{"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": SAYS}}],
        "usage": {"prompt_tokens": 900, "completion_tokens": 77, "total_tokens": 977},
    },
    "/v1/messages": {
        "id": "m1", "type": "message", "role": "assistant", "model": "m", "stop_reason": "end_turn",
        "content": [{"type": "text", "text": SAYS}], "usage": {"input_tokens": 900, "output_tokens": 77},
    },
}  # fmt: skip
OPENAI, ANTHROPIC = "openai:gpt-6.1-terra", "anthropic:claude-haiku-4-5"
both = pytest.mark.parametrize("llm", [OPENAI, ANTHROPIC])


class Provider(BaseHTTPRequestHandler):
    def do_GET(self):
        self.reply(self.server.listing)

    def do_POST(self):
        self.server.posts.append((self.headers, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
        if self.server.status:
            self.reply(self.server.status)
        else:
            self.rfile.read()  # Until the client gives up.

    def reply(self, status):
        body = json.dumps(BODIES[self.path.partition("?")[0]] if status == 200 else {"error": {"message": HOME}})
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(own_environment, monkeypatch):
    """Stands in for both providers' own addresses too, so that no test here can reach them."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as server:
        server.posts, server.listing, server.status = [], 200, 200
        server.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "provider-key")
        monkeypatch.setenv("ANTHROPIC_API_KEY", "provider-key")
        monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "provider-key")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def learn(db):
    def learn(llm=None, **settings):
        with Nightschool(db, llm=llm) as ns:
            ns.settings.update(**settings)
            ns.record.message(HOME)
            return ns.learn(), ns.status()

    return learn


def test_openai_gets_one_bounded_request_with_a_strict_schema(server, learn):
    report, status = learn(OPENAI)
    [(headers, body)] = server.posts
    assert (texts(report.learned), status.budget.tokens, status.llm) == ([HOME], 977, OPENAI)
    assert headers["Authorization"] == "Bearer provider-key"
    assert (body["model"], body["max_completion_tokens"]) == ("gpt-6.1-terra", 6000)
    assert body["response_format"]["json_schema"]["strict"] is True
    assert [HOME in message["content"] for message in body["messages"]] == [False, True]


def test_anthropic_gets_one_bounded_request_with_a_schema(server, learn):
    report, status = learn(ANTHROPIC)
    [(headers, body)] = server.posts
    assert (texts(report.learned), status.budget.tokens) == ([HOME], 977)
    assert "provider-key" in str(headers)
    assert (body["model"], body["max_tokens"]) == ("claude-haiku-4-5", 6000)
    assert body["output_config"]["format"]["type"] == "json_schema"
    assert HOME in str(body["messages"]) and HOME not in str(body["system"])


@pytest.mark.parametrize(
    ("llm", "url"),
    [("{}/v1#qwen3:8b", None), ("qwen3:8b", "{}/v1"), ("ollama:qwen3:8b", "{}/v1"), ("anthropic:qwen3:8b", "{}")],
)
def test_a_server_named_in_the_settings_never_gets_the_providers_key(server, learn, ns, llm, url):
    ns.settings.update(llm=llm.format(server.url), llm_url=url and url.format(server.url))
    assert texts(learn()[0].learned) == [HOME]
    [(headers, body)] = server.posts
    assert body["model"] == "qwen3:8b"
    assert "provider-key" not in str(headers)


def test_such_a_server_gets_its_own_key(server, learn, monkeypatch):
    monkeypatch.setenv("NIGHTSCHOOL_LLM_KEY", "own-key")
    learn(f"{server.url}/v1#small")
    assert server.posts[0][0]["Authorization"] == "Bearer own-key"


def test_the_argument_comes_before_the_environment_and_that_before_the_setting(ns, db, monkeypatch):
    def name(**given):
        with Nightschool(db, **given) as opened:
            return opened.status().llm

    ns.settings.update(llm="openai:setting")
    assert name() == "openai:setting"
    monkeypatch.setenv("NIGHTSCHOOL_LLM", "openai:environment")
    assert (name(), name(llm="openai:argument"), name(llm=Scripted())) == (
        "openai:environment",
        "openai:argument",
        "Scripted",
    )


@both
@pytest.mark.parametrize("status", [429, 500])
def test_an_error_is_not_retried_behind_the_budgets_back(server, learn, llm, status):
    server.status = status
    assert learn(llm)[0].errors == [f"the language model failed (HTTP {status})"]
    assert len(server.posts) == 1


@both
def test_a_server_that_never_answers_times_out(server, learn, llm, monkeypatch):
    monkeypatch.setattr(providers, "TIMEOUT_SECONDS", 0.5)
    server.status = None
    report, status = learn(llm)
    assert report.errors[0].startswith("the language model failed")
    assert (status.budget.calls, status.unread) == (1, 1)


@both
@pytest.mark.parametrize(("listing", "calls"), [(503, 0), (401, 0), (404, 1)])
def test_the_health_check_comes_first(server, learn, llm, listing, calls):
    server.listing = listing
    report, status = learn(llm)
    assert len(server.posts) == status.budget.calls == calls
    assert report.errors == ([] if calls else [f"the language model is down (HTTP {listing})"])


@both
def test_it_works_inside_a_running_event_loop(learn, llm):
    async def host():
        return learn(llm)

    assert texts(asyncio.run(host())[0].learned) == [HOME]


@both
@pytest.mark.parametrize("status", [200, 500])
def test_the_providers_libraries_log_and_print_nothing_of_ours(server, learn, llm, status, caplog, capfd):
    caplog.set_level(logging.DEBUG)
    server.status = status
    learn(llm)
    logging.getLogger("anthropic._base_client").debug("the host's own request")
    assert "the host's own request" in caplog.text
    assert [word for word in ("Bremen", "127.0.0.1", "provider-key") if word in caplog.text] == []
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(("llm", "extra"), [(OPENAI, "openai"), (ANTHROPIC, "anthropic")])
def test_a_missing_extra_names_its_install_command(learn, monkeypatch, llm, extra):
    monkeypatch.setitem(sys.modules, extra, None)
    assert f'pip install ".[{extra}]"' in learn(llm)[0].errors[0]


def test_a_missing_key_or_provider_is_named(learn, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    assert "set OPENAI_API_KEY" in learn(OPENAI)[0].errors[0]
    assert "openai:NAME" in learn("gpt-6.1-terra")[0].errors[0]


def test_the_providers_libraries_load_only_when_there_is_something_to_ask():
    script = f"""
import sys, nightschool
with nightschool.Nightschool(llm="{OPENAI}") as ns:
    ns.learn(), ns.status()
print(sorted({{"pydantic_ai", "openai", "anthropic"}} & set(sys.modules)))
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"
