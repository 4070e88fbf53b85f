PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
INSTALL = $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

PYTEST = -m pytest --numprocesses auto --maxprocesses 4
# What another Python, or other versions of the libraries, can break: users' bots and the main job.
PORTABLE = tests/bots tests/jit tests/engine/test_checks.py tests/runs/test_release.py tests/studies/test_simulate.py
NEWEST ?= python3.14

.PHONY: run play test test-newest test-lowest test-webkit test-windows test-arm lint bench notebooks

run: $(VENV)/.run
	$(BIN)/simulate --games 1e6 --bots greedy,leader-hunter

play: $(VENV)/.play
	$(BIN)/dosrollos play $(ARGS)

test: $(VENV)/.dev
	$(BIN)/python $(PYTEST)

# The newest Python on which every extra installs.
test-newest:
	$(MAKE) PYTHON=$(NEWEST) VENV=build/newest build/newest/.cuda
	build/newest/bin/python $(PYTEST) $(PORTABLE)

# The lowest version of each dependency that pyproject.toml accepts.
test-lowest:
	$(PYTHON) -m venv build/lowest
	sed -nE '/^dependencies/,/^]/s/ *"(.*)>=([0-9.]*).*/\1==\2/p' pyproject.toml > build/lowest/constraints.txt
	build/lowest/bin/python -m pip install --quiet --constraint build/lowest/constraints.txt --editable '.[test]'
	build/lowest/bin/python $(PYTEST) $(PORTABLE) tests/reading tests/studies/test_decisions.py

# Needs Debian's webkit2gtk-driver, xvfb and xauth.
test-webkit: $(VENV)/.dev
	$(INSTALL) '.[webkit]'
	xvfb-run --auto-servernum $(BIN)/python -m pytest tests/webkit/whole_games.py

# The main jobs under Wine and QEMU; .ci/emulate says what they need.
test-windows test-arm: $(VENV)/.dev
	.ci/emulate $(@:test-%=%)

lint: $(VENV)/.dev .ci/node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	.ci/node_modules/.bin/eslint --config .ci/eslint.config.mjs dosrollos_sim/play/static
	.ci/node_modules/.bin/tsc --project .ci
	.ci/node_modules/.bin/prettier --print-width 120 --check "dosrollos_sim/play/static/*.{js,ts,css}"

bench: $(VENV)/.dev
	$(BIN)/python benchmarks/run.py

# Runs the notebooks at full size, and stores their outputs in them.
notebooks: $(VENV)/.dev
	PATH="$(abspath $(BIN)):$$PATH" jupyter execute --inplace notebooks/*.ipynb

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

$(VENV)/.play: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[play]'
	touch $@ $(VENV)/.run

.ci/node_modules: .ci/package.json
	npm install --prefix .ci --no-package-lock --no-audit --no-fund
	touch $@

$(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[dev]'
	touch $@ $(VENV)/.run $(VENV)/.play

$(VENV)/.cuda: $(VENV)/.dev
	$(INSTALL) '.[cuda]'
	touch $@
