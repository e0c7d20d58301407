PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo lab test test-long test-wide test-lowest lint accuracy notebooks screenshots

demo: .venv/installed
	$(BIN)/boneyard demo

lab: .venv/installed
	$(BIN)/boneyard learn

test: .venv/installed-test
	$(BIN)/python -m pytest -n auto -m "not long and not wide"

test-long: .venv/installed-test
	$(BIN)/python -m pytest -n auto -m "long and not wide"

test-wide: .venv/installed-test
	$(BIN)/python -m pytest -n auto -m wide

test-lowest:
	$(PYTHON) -m venv .venv-lowest
	$(PYTHON) tools/lowest_versions.py > .venv-lowest/lowest.txt
	.venv-lowest/bin/python -m pip install --quiet -c .venv-lowest/lowest.txt -e '.[test]'
	.venv-lowest/bin/python -m pytest -n auto -m "not long and not wide"

lint: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

accuracy: .venv/installed-test
	$(BIN)/python -m tests.accuracy

notebooks: .venv/installed
	$(BIN)/python tools/record_checks.py
	$(BIN)/python tools/refresh_notebooks.py

screenshots: .venv/installed-test
	$(BIN)/python -m tools.screenshots

.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c constraints.txt -e .
	touch $@

.venv/installed-test: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c constraints.txt -e '.[test]'
	touch .venv/installed $@
