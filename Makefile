PYTHON ?= python3
UV := $(shell command -v uv || echo .tools/uv)
SYNC := "$(UV)" sync --locked --inexact --compile-bytecode --quiet

.PHONY: serve test bench lint uv
.DELETE_ON_ERROR:

# Options go in ARGS: make serve ARGS="--port 9000"
serve: uv
	$(SYNC) --no-dev
	.venv/bin/lab serve $(ARGS)

# Four processes even on two cores, since many tests wait for servers.
test: uv
	$(SYNC)
	.venv/bin/pytest --numprocesses=4 --dist=worksteal $(ARGS)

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
