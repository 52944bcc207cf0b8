# Needs only Python 3.11 or newer. Pass flags on with ARGS: make run ARGS="--host 0.0.0.0"
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
INSTALL := $(PIP) --constraint constraints.txt --editable
# What a build reads. A compiled module hides its source until it is built again.
TYPES := $(shell find engines bots -name '*.pxd')
BUILT_FROM := pyproject.toml constraints.txt hatch_build.py $(TYPES) $(TYPES:.pxd=.py)
PYTEST := -m pytest --numprocesses 3 --dist loadgroup --no-loadscope-reorder

.PHONY: run compile test test-slow bytecode lint manual pictures bench chaos load crowding pins

run: .venv/has-arena
	@exec $(BIN)/arena up $(ARGS)

# Builds again, as after installing a C compiler.
compile: | $(BIN)/python
	$(INSTALL) .
	@$(BIN)/python -c 'from engines.compiled import *; IS_COMPILED or exit(PLAIN_ADVICE)'

test: bytecode
	$(BIN)/python $(PYTEST) -m "not slow" $(ARGS)

# The slow tests, then the compiled modules' tests as plain Python, then the database's on PostgreSQL.
test-slow: bytecode
	$(BIN)/python $(PYTEST) -m "slow and (on_sqlite_too or not database)"
	$(BIN)/python -m tests.plain $(PYTEST) tests/engines tests/bots/analysts -m "not slow"
	$(BIN)/python -m tests.servers $(BIN)/python $(PYTEST) -m database

# The tests start hundreds of processes. Where Python writes no bytecode, each would compile the arena anew.
bytecode: .venv/has-dev
	$(BIN)/python -m compileall -q arena bots engines tournaments

lint: .venv/has-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	ARENA_DATA=.mypy_cache/data $(BIN)/mypy
	$(BIN)/lint-imports

manual: .venv/has-arena
	$(BIN)/python -m manual.reference

pictures: .venv/has-dev
	$(BIN)/python -m manual.pictures

bench: .venv/has-bench .venv/has-dev .venv/peers
	$(BIN)/python -m benchmarks $(ARGS)

chaos: .venv/has-arena
	$(BIN)/python -m benchmarks.chaos $(ARGS)

load: .venv/has-arena
	$(BIN)/python -m benchmarks.load $(ARGS)

crowding: .venv/has-arena
	$(BIN)/python -m benchmarks.crowding

# Keeps the pins that still fit. ARGS=--upgrade renews them all.
pins: | $(BIN)/python
	$(PIP) uv
	$(BIN)/uv pip compile --quiet pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-annotate --custom-compile-command "make pins" --output-file constraints.txt $(ARGS)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("This needs Python 3.11 or newer. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

.venv/peers: | $(BIN)/python
	$(PIP) --target $@.new/kaggle --no-deps kaggle-environments==1.33.3
	$(PIP) --target $@.new/kaggle jsonschema requests
	$(PIP) --target $@.new/release-0.2 --no-deps git+file://$(CURDIR)@d5f1fff
	mv $@.new $@

.venv/has-arena: $(BUILT_FROM) | $(BIN)/python
	$(INSTALL) .
	@touch $@

.venv/has-%: $(BUILT_FROM) | $(BIN)/python
	$(INSTALL) '.[$*]'
	@touch $@ .venv/has-arena
