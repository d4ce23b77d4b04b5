"""The embedding model: missing, replaced, remote, and never a reason to touch the network."""

import json
import os
import shutil
import subprocess
import sys
import threading
import zlib
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pytest
from conftest import texts
from huggingface_hub import constants, try_to_load_from_cache

from nightschool import Nightschool
from nightschool.language.embedder import DEFAULT_MODEL


def by_letters(text):
    """A 50-dimension model that knows only spelling."""
    vector = np.zeros(50)
    for start in range(len(text) - 2):
        vector[zlib.crc32(text[start : start + 3].lower().encode()) % 50] += 1
    return vector.tolist()


class Letters:
    id = "letters"
    remote = False

    def embed(self, texts):
        return [by_letters(text) for text in texts]


@pytest.fixture
def server():
    """Answers as OpenAI's embeddings endpoint, and 404 to the model hub's requests."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            inputs = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
            httpd.seen += inputs
            rows = [{"index": index, "embedding": by_letters(text)} for index, text in enumerate(inputs)]
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"data": rows[::-1]}).encode())

        def do_HEAD(self):
            self.send_error(404)

        do_GET = do_HEAD

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.seen, httpd.url = [], f"http://127.0.0.1:{httpd.server_port}"
        threading.Thread(target=httpd.serve_forever, args=(0.01,)).start()
        yield httpd
        httpd.shutdown()


def python(code, **environment):
    inherited = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    done = subprocess.run([sys.executable, "-c", code], env=inherited | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_another_model_embeds_again_and_search_works_meanwhile_pitfall_30(ns, say, db):
    say("I keep bees", "The harbour was foggy")
    with Nightschool(db, embedder=Letters()) as other:
        assert texts(other.search("bees")) == ["I keep bees"] * 2
        assert other.search("harbor fog") == []
        assert other.jobs.run("index").counts == {"memories": 1, "events": 2}
        assert other.search("harbor fog")[0].text == "The harbour was foggy"
        other.record.message("I cycle to work")
        assert texts(other.learn().learned) == ["I cycle to work"]
    assert ns.search("mist over the port")[0].text == "The harbour was foggy"


def test_a_remote_model_never_sees_private_text(db, server):
    with Nightschool(db, embedder=f"{server.url}/v1#letters") as ns:
        ns.settings.update(scope="user:bo", privacy="strict")
        ns.record.message("I keep bees")
        ns.record.message("I play the oboe. Use DB_PASSWORD=fake-otter-4471")
        ns.record.message("I am allergic to walnuts", scope="user:bo")
        ns.remember("I take warfarin", scope="user:bo")
        assert ns.learn().errors == []
        assert "I am allergic to walnuts" in texts(ns.context("walnuts", scope="user:bo").items)
        assert ns.search("beekeeper")[0].text == "I keep bees"
    sent = " ".join(server.seen)
    assert "I keep bees" in sent
    assert not any(word in sent for word in ("oboe", "otter", "walnuts", "warfarin"))


def test_with_no_model_recording_and_word_search_work_and_learning_waits(ns, server, tmp_path):
    code = """if True:
        import json, nightschool
        with nightschool.Nightschool() as ns:
            ns.record.message("I keep bees")
            ns.remember("Never use tabs")
            report, status = ns.learn(), ns.status()
            found = len(ns.search("bees")), len(ns.context("x").items)
            print(json.dumps([*found, report.errors, status.unread, status.problems]))
    """
    hits, rules, errors, unread, problems = python(code, HF_HUB_CACHE=str(tmp_path / "empty"), HF_ENDPOINT=server.url)
    assert (hits, rules) == (1, 1)
    assert unread >= 1
    assert "could not be downloaded" in errors[0]
    assert "could not be downloaded" in problems[0]
    assert texts(ns.learn().learned) == ["I keep bees"]
    assert ns.status().problems == []


def test_a_folder_with_the_default_model_needs_no_hub(server, tmp_path):
    shutil.copytree(Path(try_to_load_from_cache(DEFAULT_MODEL, "tokenizer.json")).parent, tmp_path / "model")
    code = """if True:
        import json, nightschool
        with nightschool.Nightschool() as ns:
            ns.record.message("I keep bees")
            print(json.dumps([memory.text for memory in ns.learn().learned]))
    """
    offline = {"HF_HUB_CACHE": str(tmp_path / "empty"), "HF_ENDPOINT": server.url}
    assert python(code, NIGHTSCHOOL_EMBEDDER=str(tmp_path / "model"), **offline) == ["I keep bees"]


@pytest.mark.skipif(sys.platform != "linux", reason="counts threads and handles in /proc")
def test_opening_200_times_touches_no_network_and_leaks_nothing_pitfall_31(tmp_path):
    code = """if True:
        import json, os, sys
        attempts, usage = [], []
        sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and attempts.append(event))
        import nightschool
        for number in range(200):
            with nightschool.Nightschool() as ns:
                ns.record.message(f"parcel {number}")
                assert ns.search("parcel") and not ns.learn().errors
            usage.append([len(os.listdir(f"/proc/self/{what}")) for what in ("task", "fd")])
        print(json.dumps([attempts, usage[5], usage[-1]]))
    """
    home = tmp_path / "home"
    home.mkdir()
    attempts, early, late = python(code, HOME=str(home), XDG_CACHE_HOME=str(home), HF_HUB_CACHE=constants.HF_HUB_CACHE)
    assert (attempts, late) == ([], early)
    assert list(home.iterdir()) == []  # onnxruntime's telemetry, which Python cannot see, would keep a device id here.
