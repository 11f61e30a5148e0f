VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
BIN := .venv/bin
PARALLEL := --numprocesses 2 --dist loadfile
PIN := uv pip compile pyproject.toml --universal --python-version $(VERSION) --no-header --no-annotate --quiet
# Numba has no wheels for these, and pip would start to compile LLVM's bindings.
NO_INTEL_MAC := import platform, sys; \
  (platform.system(), platform.machine()) == ("Darwin", "x86_64") and sys.exit( \
  "bookrec cannot be installed with an Intel Python on macOS, for which Numba has no wheels.\n" \
  "On an Intel Mac, run the container: see docs/hosting.md. On Apple silicon, use an arm64 Python.")

.PHONY: install install-dev demo test lint pins

install: .venv/installed
install-dev: .venv/installed-dev

.venv/installed: requirements.txt pyproject.toml
	@$(PYTHON) --version >/dev/null || { echo 'Python $(VERSION) is needed. Name it: make PYTHON=/path/to/python'; exit 1; }
	@$(PYTHON) -c '$(NO_INTEL_MAC)'
	$(PYTHON) -m venv --clear .venv
	$(BIN)/python -m pip install --quiet --requirement requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	@touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(BIN)/python -m pip install --quiet --requirement requirements-dev.txt
	@touch $@

demo: install
	$(BIN)/bookrec serve --demo

# Once on SQLite and the embedded broker, and once on PostgreSQL and Redis.
test: install-dev
	$(BIN)/pytest $(PARALLEL)
	BOOKREC_TEST_SERVICES=1 $(BIN)/pytest $(PARALLEL) -m database

# The checks load the settings, which must not touch a real site's data.
lint: export BOOKREC_DATA_DIR := .venv/lint-data
lint: export DATABASE_URL :=
lint: install-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/bookrec makemigrations --check --dry-run
	$(BIN)/bookrec spectacular --validate --fail-on-warn --file /dev/null

# After changing the dependencies in pyproject.toml. It needs uv, and keeps the pins that still fit.
pins:
	$(PIN) --output-file requirements.txt
	$(PIN) --extra dev --constraint requirements.txt --output-file requirements-dev.txt
