import signal
import sys

import pytest

from lab.cli import main


@pytest.fixture
def run_lab(monkeypatch, capfd):
    """Runs `lab` in this process, and gives its exit code, output and errors, with its workers'."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["lab", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit_:
            main()
        return exit_.value.code, *capfd.readouterr()

    on_interrupt = signal.getsignal(signal.SIGINT)
    yield run
    signal.signal(signal.SIGINT, on_interrupt)


@pytest.fixture
def command(lab_environment, run_lab):
    """For a command that needs a lab."""
    return run_lab


@pytest.fixture
def jit(run_lab):
    return lambda *arguments: run_lab("jit", *arguments)
