"""Schemathesis sends good and bad requests to every route, from the OpenAPI document."""

import subprocess
import sys
from pathlib import Path

from serving import served

_CHECKS = "not_a_server_error,status_code_conformance,response_schema_conformance"


def test_schemathesis_finds_no_server_error(ns, say, tmp_path):
    say("I keep bees.", "Never mention pricing.")
    ns.tools()[0].call({"content": "Always sign as Dr. Vale."})
    token = ns.tokens.create("owner")
    # These two could revoke the token, and all that followed would get 401.
    (tmp_path / "schemathesis.toml").write_text(
        '[parameters]\n"body.workspace" = false\n'
        '[[operations]]\ninclude-operation-id = "revoke_token"\nparameters = { id = "none" }\n'
    )
    with served(ns, jobs=False) as url:
        command = [Path(sys.executable).with_name("schemathesis"), "run", f"{url}/api/v1/openapi.json"]
        command += ["--header", f"Authorization: Bearer {token.secret}", "--checks", _CHECKS, "--seed", "1"]
        command += ["--phases", "fuzzing", "--max-examples", "30", "--no-shrink", "--suppress-health-check", "all"]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    assert ns.tokens.identify(token.secret)
