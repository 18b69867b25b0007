PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
DEMO := WHYSO_HOME=.demo $(BIN)/whyso
TRACKER := whyso/evals/sample/corpora/fictional-parcel.json
RECORDS := whyso/evals/sample/decisions

.PHONY: demo chat test check docs

demo: $(INSTALLED)
	$(DEMO) add $(TRACKER)
	$(DEMO) ask --quick "Why was the payload limit raised to 256 KB?"
	$(DEMO) add $(RECORDS)
	$(DEMO) ask "Why was Postgres chosen?"

chat: $(INSTALLED)
	$(DEMO) add $(TRACKER)
	$(DEMO) mine
	$(DEMO) chat

test: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

check: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(INSTALLED)
	$(BIN)/typer whyso.ui.cli utils docs --name whyso --title Commands --output docs/commands.md

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
