PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.installed
TOOLS := $(VENV)/.installed-dev
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: demo test lint install pin

demo: $(READY)
	$(BIN)/sushisweep run sweeps/quick.toml

test: $(TOOLS)
	$(BIN)/python -m pytest

lint: $(TOOLS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict

install: $(READY)

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: try make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(INSTALL) -e .
	@touch $@

# Apart, so that the demo does not wait for tools that it never uses.
$(TOOLS): $(READY)
	$(INSTALL) -e '.[dev]'
	@touch $@

# Records the versions now in the environment, after an upgrade has passed the tests.
pin:
	echo '# The tested versions, as written by `make pin`.' > constraints.txt
	$(BIN)/python -m pip freeze --exclude-editable --exclude sushisweep >> constraints.txt
