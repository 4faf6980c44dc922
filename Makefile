# Each target does its own set-up. PYTHON names the interpreter: 3.11, 3.12 or 3.13.
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test lint stack

demo: .venv/installed
	$(BIN)/starsieve demo

stack: .venv/installed
	$(BIN)/python -m starsieve_agents.stack

test: .venv/installed-dev
	$(BIN)/python -c 'from starsieve.filtering.engine import warm_up; warm_up(lambda: print("Compiling, once..."))'
	$(BIN)/python -m pytest --numprocesses 3 --dist loadfile $(TESTS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable '.[dev]'
	touch $@ .venv/installed
