VERSION := $(shell cat .python-version)
PYTHON := python$(VERSION)
BIN := .venv/bin

version_of = $(shell $(1) -c 'import sys; print(*sys.version_info[:2], sep=".")' 2>/dev/null)
NO_PYTHON := $(PYTHON) is missing or is not Python $(VERSION): get it from python.org or with \
	"uv python install $(VERSION)", or name it with "make PYTHON=PATH"

.PHONY: demo test test-browser test-models lint docs bench

demo: .venv/installed-all
	$(BIN)/hncseg segment sample_images/photos -o hncseg-out
	$(BIN)/hncseg compare sample_images/photos -o hncseg-out
	@echo "The pictures are in $(CURDIR)/hncseg-out"

test: .venv/installed-dev
	$(BIN)/pytest -q

test-browser: .venv/installed-dev
	$(BIN)/pytest -q -m browser tests/web/browser

test-models: .venv/installed-dev .venv/installed-models
	$(BIN)/pytest -q -m models tests/models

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

# An environment of another Python, or of one that has gone, is made anew.
ifneq ($(call version_of,$(BIN)/python),$(VERSION))
.PHONY: .venv/pyvenv.cfg
endif

.venv/pyvenv.cfg:
	$(if $(filter $(VERSION),$(call version_of,$(PYTHON))),,$(error $(NO_PYTHON)))
	$(PYTHON) -m venv --clear .venv || { rm -rf .venv; false; }

# hnccorr asks for scikit-learn by its old name, which pip builds only when told to.
.venv/installed-bench: export SKLEARN_ALLOW_DEPRECATED_SKLEARN_PACKAGE_INSTALL = True

.venv/installed-%: pyproject.toml .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
