PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-postgres lint llama bench bench-features bench-chart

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

# DATA is a folder of public data sets: see docs/benchmarks.md. QUICK=1 is a short run, ONLY=name,name picks parts,
# and JSON=FILE saves the figures.
BENCH_OPTIONS = $(DATA) $(if $(QUICK),--quick) $(if $(ONLY),--only $(ONLY)) $(if $(JSON),--json $(JSON))

bench: .venv-bench/ready
	.venv-bench/bin/python benchmarks/run.py $(BENCH_OPTIONS)

# POSTGRES=URL also measures that database, which should hold nothing else.
bench-features: .venv-bench/ready
	@.venv-bench/bin/python benchmarks/features.py $(BENCH_OPTIONS) $(if $(POSTGRES),--postgres '$(POSTGRES)')

bench-chart: .venv-bench/ready
	.venv-bench/bin/python benchmarks/chart.py $(JSON) docs/benchmarks.svg

# spaCy's English model, which mem0 needs, is not on PyPI. It comes from conda-forge, through micromamba.
.venv-bench/ready: pyproject.toml benchmarks/requirements.txt
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/pip install --quiet --editable ".[rdf,postgres]" --requirement benchmarks/requirements.txt
	rm -rf .venv-bench/conda
	micromamba create --yes --quiet --no-deps --prefix $(CURDIR)/.venv-bench/conda --override-channels \
		--channel conda-forge spacy-model-en_core_web_sm=3.8.0
	cp -R .venv-bench/conda/en_core_web_sm* .venv-bench/lib/python*/site-packages
	touch $@

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/plain: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
