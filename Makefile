PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
INSTALLED_FROM := pyproject.toml setup.py constraints.txt modeling/runtime/layers.c

.PHONY: demo test lint

demo: .venv/.installed
	$(BIN)/tropes analyze apps/web/assets/sample.txt

# Much of the time goes on starting processes, so two workers of one thread each nearly halve it.
test: .venv/.installed-dev
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2 --dist loadfile

# mypy cannot follow setup.py's mapping of folders to packages, so it reads them through links.
lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build/types && mkdir -p build/types/tropes
	cd build/types && ln -s ../../apps tropes_apps && cd tropes && ln -s ../../../modeling/* ../../../eval ../../../train ../../../hub_configs .
	MYPYPATH=build/types $(BIN)/mypy -p tropes -p tropes_apps

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: $(INSTALLED_FROM) | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/.installed-dev: $(INSTALLED_FROM) | $(BIN)/python
	$(INSTALL) ".[dev]"
	touch $@ .venv/.installed
