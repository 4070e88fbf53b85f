PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
INSTALL = $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: run test lint bench notebooks

run: $(VENV)/.run
	$(BIN)/simulate --games 1e6 --bots greedy,leader-hunter

test: $(VENV)/.dev
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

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

$(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[dev]'
	touch $@ $(VENV)/.run

$(VENV)/.cuda: $(VENV)/.dev
	$(INSTALL) '.[cuda]'
	touch $@
