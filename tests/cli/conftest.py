import sys

import pytest

from lab.cli import main


@pytest.fixture
def command(lab_environment, monkeypatch, capfd):
    """Runs `lab` in this process, and gives its exit code, output and errors, with its workers'."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["lab", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit_:
            main()
        return exit_.value.code, *capfd.readouterr()

    return run
