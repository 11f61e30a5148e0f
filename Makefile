PYTHON ?= python3
BIN := .venv/bin
PARALLEL := --numprocesses 2 --dist loadfile

.PHONY: install demo test lint

install: .venv/installed

.venv/installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed. Name it: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --requirement requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	@touch $@

demo: install
	$(BIN)/bookrec serve --demo

# Once on SQLite and the embedded broker, and once on PostgreSQL and Redis.
test: install
	$(BIN)/pytest $(PARALLEL)
	BOOKREC_TEST_SERVICES=1 $(BIN)/pytest $(PARALLEL) -m database

# The checks load the settings, which must not touch a real site's data.
lint: export BOOKREC_DATA_DIR := .venv/lint-data
lint: export DATABASE_URL :=
lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/bookrec makemigrations --check --dry-run
	$(BIN)/bookrec spectacular --validate --fail-on-warn --file /dev/null
