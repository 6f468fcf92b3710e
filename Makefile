# Needs Python 3.11 to 3.14, and nothing else. ARGS goes to the command: make run ARGS="--port 9000".

VENV ?= .venv
PYTHON ?= python3 python3.13 python3.12 python3.11 python3.14 python
BIN := $(VENV)/bin
# An environment that is a link belongs to another checkout, so it is used as it is.
INSTALLED := $(if $(shell test -L $(VENV) && echo linked),,$(VENV)/.installed)

# Packages are installed uncompiled, which is quicker, and Python compiles those it uses.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: help install run demo topology test test-quick test-postgresql lint format drill bench requirements

help: ## List these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1|/p' Makefile | awk -F'|' '{printf "make %-16s %s\n", $$1, $$2}'

install: $(INSTALLED) ## Make the virtual environment, with the kbportal command in it

$(VENV)/.installed: requirements.txt pyproject.toml
	@test -x $(BIN)/pip || { python=$$(sh deploy/find_python.sh $(PYTHON)) && "$$python" -m venv $(VENV); }
	@sh deploy/find_python.sh $(BIN)/python >/dev/null
	@echo "Installing the pinned packages into $(VENV). The first time, this takes a minute or two."
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps --no-compile -r requirements.txt -e .
	@touch $@

run: install ## Serve your data
	@exec $(BIN)/python manage.py serve $(ARGS)

demo: install ## Serve sample content from a temporary folder
	@exec $(BIN)/python manage.py serve --demo $(ARGS)

topology: install ## Try the set-up for several machines, on this one
	@exec $(BIN)/python -m deploy.topology $(ARGS)

test: install ## Run the tests, on SQLite
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

test-quick: ## Run the quick tests: pure functions, and governance through the API
	$(MAKE) test ARGS="-m quick $(ARGS)"

test-postgresql: install ## Run the tests that use the test database, on a private PostgreSQL
	$(BIN)/python -m tests.on_postgresql --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: install ## Check style, types, imports, migrations and pins
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports
	$(BIN)/python .ci/check_pins.py
	scratch=$$(mktemp -d) && trap 'rm -r "$$scratch"' EXIT && export KB_DATA_DIR="$$scratch" && \
		$(BIN)/python manage.py makemigrations --check --dry-run && $(BIN)/mypy

format: install ## Put the code in the project's style
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

drill: install ## Kill every part at random under load, then check that nothing was lost
	$(BIN)/python -m benchmarks.drill $(ARGS)

bench: install ## Measure speed and matching; DATA names the folder of data sets
	$(BIN)/python -m benchmarks.run $(DATA)

requirements: ## Write requirements.txt from pyproject.toml, with uv; ARGS=--upgrade moves the pins on
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 --no-annotate \
		--custom-compile-command "make requirements" --quiet --output-file requirements.txt $(ARGS)
