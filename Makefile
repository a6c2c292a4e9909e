PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-browser lint docs bench

demo: .venv/installed-all
	$(BIN)/hncseg segment sample_images/photos -o hncseg-out
	$(BIN)/hncseg compare sample_images/photos -o hncseg-out
	@echo "The pictures are in $(CURDIR)/hncseg-out"

test: .venv/installed-dev
	$(BIN)/pytest -q

test-browser: .venv/installed-dev
	$(BIN)/pytest -q -m browser tests/web/browser

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/installed-dev
	$(BIN)/python scripts/command_reference.py

bench: .venv/installed-bench
	$(BIN)/python scripts/benchmarks/solver.py
	$(BIN)/python scripts/benchmarks/spectral.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
