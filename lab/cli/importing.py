"""`lab import`."""

from pathlib import Path
from typing import Annotated

import typer

from lab.cli.compare import Format, print_report
from lab.cli.connection import connect
from lab.cli.rendering import printable
from lab.service.imports import CORPUS, ImportRequest
from lab.subjects import imported
from lab.subjects.classpath import read_file


def import_results(
    file: Annotated[Path, typer.Argument(help="JMH's JSON, or an LNT report of version 1 or 2.")],
    subject: Annotated[str, typer.Option(metavar="NAME", help="What was measured.")],
    rev: Annotated[str, typer.Option("--rev", metavar="REV", help="Which version of it.")],
    base: Annotated[
        str | None, typer.Option(metavar="REV", help="Compare with this.  [default: the import before]")
    ] = None,
    corpus: Annotated[str, typer.Option(metavar="NAME", help="A name for the suite of benchmarks.")] = CORPUS,
    output: Annotated[Format, typer.Option("--format")] = Format.TEXT,
) -> None:
    """Store another tool's results as a run, and compare it with the one before."""
    data = read_file(file, imported.MAX_BYTES)
    request = ImportRequest(subject=subject, rev=rev, base=base, corpus=corpus)
    report, is_new = connect().import_results(request, file.name, data)
    typer.echo(f"Stored as job {report.job}" if is_new else f"Already stored, as job {report.job}", err=True)
    if output is Format.JSON:  # The other formats show them.
        for notice in report.notices:
            typer.echo(f"Warning: {printable(notice)}", err=True)
    print_report(report, output)
