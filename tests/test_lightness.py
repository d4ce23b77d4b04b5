"""What a process pays for: the libraries that a read loads, and the garbage collector after a large write."""

import gc
import subprocess
import sys

import pytest

from nightschool import InvalidInput

HEAVY = {"alembic", "dateparser", "fastapi", "httpx", "httpx2", "mcp", "scipy", "textual", "nightschool.jobs.learning"}
ASK_AND_LIST_MODULES = """
import sys
from nightschool.cli.app import app
app(["context", "--db", sys.argv[1], "What do I drink?"], standalone_mode=False)
print(*sys.modules, file=sys.stderr)
"""


def test_the_context_command_loads_no_learner_and_no_heavy_library(ns, db):
    ns.remember("I drink green tea.")

    run = subprocess.run([sys.executable, "-c", ASK_AND_LIST_MODULES, db], capture_output=True, text=True, check=True)

    assert "green tea" in run.stdout
    assert "onnxruntime" in run.stderr.split()
    assert not HEAVY.intersection(run.stderr.split())


def test_a_handle_does_not_use_the_parts_that_its_origin_made_earlier(ns):
    ns.record.message("Hello")

    assert ns.bind("user:ana").record.message("Hello").scope == "user:ana"
    assert ns.record.message("Hello").scope == "global"


@pytest.mark.parametrize("collecting", [True, False])
def test_a_large_batch_that_fails_leaves_the_garbage_collector_as_it_was(ns, collecting):
    (gc.enable if collecting else gc.disable)()
    try:
        with pytest.raises(InvalidInput):
            ns.record.messages([{}] * 10_000)
        assert gc.isenabled() is collecting
    finally:
        gc.enable()
