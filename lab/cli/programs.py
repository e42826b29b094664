"""The command lines of the dashboard, the scheduler and a worker."""

import os
import socket
import sys
from pathlib import Path

from lab.cli.supervisor import Program

DEFAULT_SLOTS = min(os.cpu_count() or 1, 8)

# The folder that holds this package. It goes first on the path, so that the current folder's `lab` does not.
_IMPORT_ROOT = Path(__file__).resolve().parents[2]


def dashboard(listener: socket.socket) -> Program:
    options = [f"--bind=fd://{listener.fileno()}", f"--pythonpath={_IMPORT_ROOT}", "--log-level=warning"]
    gunicorn = [sys.executable, "-P", "-m", "gunicorn", "--config=python:lab.web.gunicorn_config", *options]
    return Program("dashboard", gunicorn, [listener.fileno()])


def scheduler() -> Program:
    return Program("scheduler", _celery("beat", "--max-interval=1"))  # It stops only when it wakes.


def worker(slots: int) -> Program:
    return Program("worker", _celery("worker", f"--concurrency={slots}", f"--hostname={worker_name()}"))


def worker_name() -> str:
    """Two commands on one machine may each have a worker."""
    return f"{os.getpid()}@{socket.gethostname()}"


def _celery(*arguments: str) -> list[str]:
    return [sys.executable, "-P", "-m", "workers", "--quiet", *arguments, "--loglevel=WARNING"]
