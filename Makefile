PYTHON ?= python3
UV := .tools/bin/uv
BIN := .venv/bin
PYTEST := $(BIN)/pytest -n 2 --dist loadfile

.PHONY: demo test test-all lint wheel

demo: .venv/.synced
	$(BIN)/callsheet demo

test: .venv/.synced
	$(PYTEST) -m "not browser and not postgres and not slow and not neural and not spark"

test-all: test
	$(PYTEST) -m "(browser or postgres or slow) and not neural and not spark"

lint: .venv/.synced
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel: $(UV)
	$(UV) build --wheel

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet uv

.venv/.synced: pyproject.toml uv.lock | $(UV)
	$(UV) sync --frozen --inexact --extra postgres --compile-bytecode --python $(PYTHON)
	touch $@
