"""`lab import`."""

from pathlib import Path
from typing import Annotated

import typer

from lab.cli.compare import exit_code
from lab.cli.connection import connect
from lab.cli.rendering import Format, print_report, printable
from lab.service.jobs.imports import CORPUS, ImportRequest
from lab.subjects import imported
from lab.subjects.corpus.classpath import read_file


def import_results(
    file: Annotated[Path, typer.Argument(help="JMH's JSON, an LNT report, or lit's results.json.")],
    subject: Annotated[str, typer.Option(metavar="NAME", help="What was measured.")],
    rev: Annotated[str, typer.Option("--rev", metavar="REV", help="Which version of it.")],
    base: Annotated[
        str | None, typer.Option(metavar="REV", help="Compare with this.  [default: the import before]")
    ] = None,
    before: Annotated[
        str | None, typer.Option(metavar="REV", help="For an older revision: the one that it precedes.")
    ] = None,
    corpus: Annotated[str, typer.Option(metavar="NAME", help="A name for the suite of benchmarks.")] = CORPUS,
    gate: Annotated[
        bool, typer.Option("--gate", help="Exit as lab compare does: 1 on a regression.")
    ] = False,
    output: Annotated[Format, typer.Option("--format")] = Format.TEXT,
) -> None:
    """Store another tool's results as a run, and compare it with the one before."""
    data = read_file(file, imported.MAX_BYTES)
    request = ImportRequest(subject=subject, rev=rev, base=base, before=before, corpus=corpus)
    report, is_new = connect().import_results(request, file.name, data)
    typer.echo(f"Stored as job {report.job}" if is_new else f"Already stored, as job {report.job}", err=True)
    if output is Format.JSON:  # The other formats show them.
        for notice in report.notices:
            typer.echo(f"Warning: {printable(notice)}", err=True)
    print_report(report, output)
    if gate:
        raise typer.Exit(exit_code(report))
