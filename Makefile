PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-postgres lint llama bench

# Learns from a week of chats and work in a scratch database, then asks for context.
demo: .venv/plain
	@scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && export NIGHTSCHOOL_DB="$$scratch/demo.db" && \
	$(BIN)/python examples/work.py && $(BIN)/nightschool learn examples/week.jsonl && \
	for request in "Tell a new lead when the intro class is" "Export the attendance report for August"; do \
		printf '\nContext for "%s":\n' "$$request" && $(BIN)/nightschool context "$$request" || exit; \
	done

test: .venv/dev
	$(BIN)/pytest -q -n auto --maxprocesses 4

# The tests that use a database, on PostgreSQL servers that they start on 127.0.0.1. It needs micromamba.
test-postgres: .venv/dev
	tests/postgres/install
	$(BIN)/pytest -q -n auto --maxprocesses 4 --postgres

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Installs what tests/llama needs, once. Without it, `make test` skips that test.
llama: .venv/dev
	tests/llama/install

# DATA is a folder of public data sets: see docs/benchmarks.md.
bench: .venv-bench/ready
	for script in search_quality search_speed learning edits playbook server inference; do \
		.venv-bench/bin/python benchmarks/$$script.py $(DATA) || exit; \
	done

.venv-bench/ready: pyproject.toml benchmarks/requirements.txt
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/pip install --quiet --editable ".[rdf]" --requirement benchmarks/requirements.txt
	touch $@

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/plain: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
