"""`lab corpus`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from lab.analysis.comparison import count
from lab.cli.connection import connect
from lab.cli.rendering import printable
from lab.service.corpora import CorpusRequest

_WARNINGS = 20

app = typer.Typer(no_args_is_help=True)


@app.command()
def add(
    name: Annotated[str, typer.Argument(help="A name used again makes a new version.")],
    path: Annotated[str, typer.Argument(help="A class file, a folder, a jar, or a class path of several.")],
    classpath: Annotated[
        str, typer.Option(metavar="PATH", help="Dependencies, which are not measured.")
    ] = "",
    main: Annotated[
        list[str] | None, typer.Option(metavar="CLASS", help="A program to profile and run.")
    ] = None,
    profile: Annotated[Path | None, typer.Option(metavar="FILE", help="A recorded profile.")] = None,
    osr: Annotated[bool, typer.Option("--osr", help="Make each loop entry a case too.")] = False,
    nightly: Annotated[bool, typer.Option("--nightly", help="Measure it every night.")] = False,
) -> None:
    """Store a corpus."""
    request = CorpusRequest(name, _split(path), _split(classpath), main or [], profile, osr)
    corpus = connect().add_corpus(request, nightly=nightly)
    for warning in corpus.skipped[:_WARNINGS]:
        typer.echo(f"Skipped {printable(warning)}", err=True)
    if len(corpus.skipped) > _WARNINGS:
        typer.echo(f"Skipped {len(corpus.skipped) - _WARNINGS:,} more.", err=True)
    cases, programs = count(corpus.case_count, "case"), count(len(corpus.programs), "program")
    typer.echo(f"{corpus.name} v{corpus.version}: {cases}, {programs}")


def _split(class_path: str) -> list[Path]:
    return [Path(part).expanduser() for part in class_path.split(os.pathsep) if part]
