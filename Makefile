PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
# pip compiles what it copies, but not an editable project, and containers often forbid Python to do it later.
COMPILE = $(BIN)/python -m compileall -q pipelines search monitor

.PHONY: run demo test lint

run: $(VENV)/.installed
	$(BIN)/litwatch run

demo: $(VENV)/.installed
	$(BIN)/litwatch demo --serve

test: $(VENV)/.installed-test
	$(BIN)/pytest

lint: $(VENV)/.installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "litwatch needs Python 3.11 or newer: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --editable .
	$(COMPILE)
	touch $@

$(VENV)/.installed-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	$(COMPILE)
	touch $@
