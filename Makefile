# Each target does its own set-up. PYTHON names the interpreter: 3.11, 3.12 or 3.13.
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt

LIBRARY_TESTS := tests/library tests/accuracy tests/text tests/query tests/mfrc tests/windows
QUICK_LIBRARY_TESTS := tests/library/test_filter.py tests/library/test_kernels.py tests/accuracy tests/text tests/windows
SLOW_TESTS := tests/worker/test_recovery.py tests/worker/test_inputs.py tests/worker/test_two_workers.py \
	tests/ops/test_security.py tests/service/test_serve.py
TEST_TOOLS := pytest hypothesis scikit-learn tantivy
LOWEST := $(CURDIR)/.venv/lowest.txt

.PHONY: demo test test-install test-3.13 test-lowest test-firefox test-long lint stack

demo: .venv/installed
	$(BIN)/starsieve demo

stack: .venv/installed
	$(BIN)/python -m starsieve_agents.stack

test: .venv/installed-dev
	$(BIN)/python -c 'from starsieve.filtering.engine import warm_up; warm_up(lambda: print("Compiling, once..."))'
	$(BIN)/python -m pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder $(SLOW_TESTS:%=--ignore %) $(TESTS)

# Both ends of what is allowed at once: the newest Python, and the lowest versions that have wheels for it.
test-install: .venv/installed-dev
	$(BIN)/uv pip compile --quiet --python python3.13 --resolution lowest-direct --only-binary :all: pyproject.toml \
		> $(LOWEST)
	CONSTRAINTS=$(LOWEST) TEST_TOOLS='$(TEST_TOOLS)' scripts/check_install.sh python3.13 $(QUICK_LIBRARY_TESTS)

test-3.13: .venv/installed-dev
	$(BIN)/uv venv --quiet --clear --python 3.13 .venv-3.13
	$(BIN)/uv pip install --quiet --python .venv-3.13 --constraint constraints.txt --editable . $(TEST_TOOLS)
	.venv-3.13/bin/python -m pytest shared $(LIBRARY_TESTS)

# At the lowest versions that pyproject.toml allows.
test-lowest: .venv/installed-dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv-lowest
	$(BIN)/uv pip install --quiet --python .venv-lowest --resolution lowest-direct --requirement pyproject.toml --editable .
	$(BIN)/uv pip install --quiet --python .venv-lowest $(TEST_TOOLS)
	NUMBA_CACHE_DIR=.venv-lowest/kernels .venv-lowest/bin/python -m pytest shared $(LIBRARY_TESTS)

# Needs Firefox on PATH. Later versions of Playwright send a command that Firefox 157 does not know.
test-firefox: .venv/installed-dev
	$(BIN)/python -m pip install --quiet --upgrade --target .venv/playwright-for-firefox playwright==1.64.1
	BROWSER_UNDER_TEST=firefox PYTHONPATH=.venv/playwright-for-firefox $(BIN)/python -m pytest tests/dashboard

# What takes too long for every change: about an hour.
test-long: test-3.13 test-lowest
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile $(SLOW_TESTS)
	$(BIN)/mypy --platform win32
	.venv-3.13/bin/python tests/ops/image_steps.py
	cd tests && ../$(BIN)/python -m worker.faults --faults 200

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable '.[dev]'
	touch $@ .venv/installed
