PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint llama bench

# Learns from a week of chats in a scratch database, then asks for context.
demo: .venv/plain
	@scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && export NIGHTSCHOOL_DB="$$scratch/demo.db" && \
	$(BIN)/nightschool learn examples/week.jsonl && \
	printf '\nContext for "Tell a new lead when the intro class is":\n' && \
	$(BIN)/nightschool context "Tell a new lead when the intro class is"

test: .venv/dev
	$(BIN)/pytest -q

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Installs what tests/llama needs, once. Without it, `make test` skips that test.
llama: .venv/dev
	tests/llama/install

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/plain: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
