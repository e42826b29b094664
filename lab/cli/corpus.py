"""`lab corpus`."""

import os
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from lab.cli.connection import connect
from lab.cli.rendering import printable
from lab.service.catalog.corpora import CorpusRequest, everyday
from lab.service.catalog.names import check_name
from lab.service.jobs.reports import CorpusInfo
from lab.subjects.hotspot import recording
from lab.subjects.hotspot.jdk import Jdk
from lab.wording.numbers import count

_WARNINGS = 20

Name = Annotated[str, typer.Argument(help="A name used again makes a new version.")]
Osr = Annotated[bool, typer.Option("--osr", help="Make each loop entry a case too.")]
JdkOrOwn = Annotated[Path | None, typer.Option(metavar="FOLDER", help="[default: that of java on the PATH]")]
Nightly = Annotated[bool, typer.Option("--nightly", help="Measure it every night.")]

app = typer.Typer(no_args_is_help=True)


@app.command()
def add(
    name: Name,
    path: Annotated[str, typer.Argument(help="A class file, a folder, a jar, or a class path of several.")],
    classpath: Annotated[
        str, typer.Option(metavar="PATH", help="Dependencies, which are not measured.")
    ] = "",
    main: Annotated[
        list[str] | None,
        typer.Option(metavar="CLASS", help="A program to profile and run. 'p.Main 1000' gives it arguments."),
    ] = None,
    profile: Annotated[Path | None, typer.Option(metavar="FILE", help="A recorded profile.")] = None,
    files: Annotated[
        bool, typer.Option("--files", help="PATH is a folder of any files, for a subject that reads those.")
    ] = False,
    jdk: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Store this JDK's class library, and run on it.")
    ] = None,
    osr: Osr = False,
    nightly: Nightly = False,
) -> None:
    """Store a corpus."""
    request = CorpusRequest(
        name, _split(path), _split(classpath), main or [], profile, osr, files, jdk and jdk.expanduser()
    )
    _print(connect().add_corpus(request, nightly=nightly))


@app.command()
def add_everyday(jdk: JdkOrOwn = None, nightly: Nightly = False) -> None:
    """Store the bundled corpus `everyday`, whose programs run on a JDK's class library."""
    _print(connect().add_corpus(everyday((Jdk.at(jdk) if jdk else Jdk.on_path()).home), nightly=nightly))


@app.command()
def record(
    name: Name,
    command: Annotated[list[str], typer.Argument(help="After --: java, or a JDK's tool, and its arguments.")],
    osr: Osr = False,
    nightly: Nightly = False,
) -> None:
    """Run a program on a real JDK, and store the classes that it loaded with their profiles."""
    check_name(name, "corpus")
    lab = connect()
    with tempfile.TemporaryDirectory(prefix="lab-record-") as folder:
        made = recording.record(command, Path(folder))
        if made.unstored:
            some = printable(", ".join(made.unstored[:3]))
            typer.echo(
                f"Left out, since no file holds them: {count(len(made.unstored), 'class')} such as {some}.",
                err=True,
            )
        _print(
            lab.add_corpus(CorpusRequest(name, [made.jar], profile=made.profile, osr=osr), nightly=nightly)
        )


@app.command()
def add_jdk(
    name: Name,
    module: Annotated[str, typer.Argument(help="Such as java.base or jdk.compiler.")],
    jdk: JdkOrOwn = None,
    osr: Osr = False,
    nightly: Nightly = False,
) -> None:
    """Store a module of a JDK, with java.base as its dependency."""
    check_name(name, "corpus")
    chosen = Jdk.at(jdk) if jdk else Jdk.on_path()
    with tempfile.TemporaryDirectory(prefix="lab-module-") as folder:
        classes, *base = (chosen.module(each, Path(folder)) for each in dict.fromkeys([module, "java.base"]))
        _print(connect().add_corpus(CorpusRequest(name, [classes], base, osr=osr), nightly=nightly))


def _print(corpus: CorpusInfo) -> None:
    for warning in corpus.skipped[:_WARNINGS]:
        typer.echo(f"Skipped {printable(warning)}", err=True)
    if len(corpus.skipped) > _WARNINGS:
        typer.echo(f"Skipped {len(corpus.skipped) - _WARNINGS:,} more.", err=True)
    cases, programs = count(corpus.case_count, "case"), count(len(corpus.programs), "program")
    # Only a subject can tell which files are cases or programs.
    held = count(corpus.case_count, "file") if corpus.is_files else f"{cases}, {programs}"
    typer.echo(f"{corpus.name} v{corpus.version}: {held}")


def _split(class_path: str) -> list[Path]:
    return [Path(part).expanduser() for part in class_path.split(os.pathsep) if part]
