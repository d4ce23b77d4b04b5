PYTHON ?= python3
BIN := .venv/bin

.PHONY: test lint llama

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

.venv/dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
