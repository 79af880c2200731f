PYTHON ?= python3
BIN := .venv/bin
PACKAGES := analysis cli cluster engine study sweeps

.PHONY: lock setup run test test-slow test-hosts test-newest lint bench

# Bytecode halves a command's start, and Python writes none by itself where PYTHONDONTWRITEBYTECODE is set.
setup: .venv/.ready
	@$(BIN)/python -m compileall -q $(PACKAGES)

.venv/.ready: pyproject.toml uv.lock
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	test -x $(BIN)/uv || $(BIN)/python -m pip install --quiet uv
	$(BIN)/uv sync --quiet --frozen --inexact --compile-bytecode --python $(BIN)/python
	touch $@

# The nodes of a cluster get the lock's versions, from its export.
lock: setup
	$(BIN)/uv lock --quiet
	$(BIN)/uv export --quiet --frozen --no-dev --group aws --no-emit-project --no-hashes --no-annotate --no-header \
		--output-file cluster/constraints.txt

run: setup
	$(BIN)/leaguesweep run paper

test: setup
	$(BIN)/pytest --numprocesses 2 --dist worksteal

test-slow: setup
	$(BIN)/pytest --numprocesses 2 -m slow

# Needs root, and the programs that .ci/run installs.
test-hosts: setup
	$(BIN)/pytest -m hosts

# NEWEST is the newest Python that pyproject.toml allows.
NEWEST ?= python3.14
test-newest: setup
	UV_PROJECT_ENVIRONMENT=.venv/newest $(BIN)/uv sync --quiet --frozen --no-dev --python $(NEWEST)
	rm -rf .venv/newest/results
	.venv/newest/bin/leaguesweep run quick --out .venv/newest/results/threads
	.venv/newest/bin/leaguesweep run quick --seasons 500000 --out .venv/newest/results/ray

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONPATH=.typecheck $(BIN)/lint-imports --no-cache

# B is speed (the default), scale, s3, honesty, fits, forecasts or reading, and may name a part: make bench B="speed engine"
bench: setup
	UV_PROJECT_ENVIRONMENT=.venv/bench $(BIN)/uv sync --quiet --frozen --python $(BIN)/python --group bench
	PYTHONPATH=tests .venv/bench/bin/python -m benchmarks.$(or $(B),speed)
