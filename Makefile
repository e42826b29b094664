PYTHON ?= python3
UV := $(shell command -v uv || echo .tools/uv)
SYNC := "$(UV)" sync --locked --inexact --compile-bytecode --quiet

.PHONY: serve test test-all bench lint uv
.DELETE_ON_ERROR:

# Options go in ARGS: make serve ARGS="--port 9000"
serve: uv
	$(SYNC) --no-dev
	.venv/bin/lab serve $(ARGS)

# Four processes even on two cores, since many tests wait for servers.
# Hundreds of processes import the lab, and PYTHONDONTWRITEBYTECODE would have each compile it.
CHOICE = -m "not slow"
test-all: CHOICE =
test test-all: uv
	$(SYNC)
	.venv/bin/python -m compileall -q lab workers migrations
	.venv/bin/pytest --numprocesses=4 --dist=worksteal $(CHOICE) $(ARGS)

bench: uv
	$(SYNC)
	.venv/bin/python -m benchmarks $(ARGS)

lint: uv
	$(SYNC)
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	.venv/bin/lint-imports

uv: $(filter .tools/uv,$(UV))

.tools/uv:
	$(PYTHON) scripts/install_uv.py $@
