PYTHON ?= python3
BIN := .venv/bin

# Tests and benchmarks start hundreds of processes, and each would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint versus platforms

run: .venv/run
	@$(BIN)/solrace

test: .venv/dev
	$(BIN)/pytest -n 4 --dist worksteal

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

versus: .venv/dev
	@$(BIN)/python -m tests.bench.versus

platforms: .venv/dev
	@$(BIN)/python -m tests.platforms.run

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/run: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@ .venv/run
