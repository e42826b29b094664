import subprocess
import sys


def test_help_imports_neither_the_database_nor_the_compiler():
    command = [sys.executable, "-X", "importtime", "-m", "lab.cli", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "compare" in done.stdout
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"sqlalchemy", "celery", "pydantic", "flask", "lab.compiler"}
