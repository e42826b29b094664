"""`lab subject`."""

import os
import shutil
from pathlib import Path
from typing import Annotated

import typer

from lab.cli.compare import read_text
from lab.cli.connection import connect
from lab.service.catalog.builds import BuildRequest
from lab.service.catalog.repositories import RepositoryRequest
from lab.subjects.kinds import JDK_SUBJECT
from lab.subjects.kinds.recipe import MAX_CHARACTERS

app = typer.Typer(no_args_is_help=True)


@app.command()
def add_git(
    name: Annotated[str, typer.Argument(help="What --subject calls it.")],
    repository: Annotated[str, typer.Argument(help="A path or a URL.")],
    config: Annotated[Path, typer.Option(metavar="FILE", help="How to build and run it, in TOML.")],
) -> None:
    """Register a compiler that the lab builds from git. For admins."""
    if os.path.isdir(path := Path(repository).expanduser()):  # noqa: PTH112
        repository = str(path.resolve())
    text = read_text(config, "The configuration", MAX_CHARACTERS)
    connect().register_repository(RepositoryRequest(name=name, repository=repository, config=text))
    typer.echo(f"Registered {name}")


@app.command()
def add_jdk(
    build: Annotated[str, typer.Argument(help="Its name, which --rev and --base take.")],
    folder: Annotated[Path, typer.Argument(help="The JDK's folder, which has bin/java.")],
) -> None:
    """Register a JDK as a build of the subject hotspot. For admins."""
    _register(BuildRequest(subject=JDK_SUBJECT, name=build, folder=str(folder.expanduser().absolute())))


@app.command()
def add(
    subject: str,
    command: Annotated[
        list[str], typer.Argument(help="After --: a program that speaks the subject protocol.")
    ],
    build: Annotated[str, typer.Option(metavar="NAME", help="What --rev and --base call it.")] = "default",
) -> None:
    """Register a build of any other compiler. For admins."""
    program, *arguments = command
    words = [_absolute(shutil.which(program) or program), *map(_absolute, arguments)]
    _register(BuildRequest(subject=subject, name=build, command=words))


@app.command("list")
def list_builds() -> None:
    """Print each repository, and each build with the workers that have it."""
    lab = connect()
    for each in lab.repositories():
        typer.echo(f"{each.name}\tgit\t{each.repository}\tany worker")
    for build in lab.builds():
        place = build.folder or " ".join(build.command)
        typer.echo(f"{build.subject}\t{build.name}\t{place}\t{', '.join(build.workers) or 'no worker'}")


@app.command()
def remove(subject: str, build: Annotated[str | None, typer.Argument()] = None) -> None:
    """Forget a build, or with none a repository, and keep what was measured. For admins."""
    if build is None:
        connect().remove_repository(subject)
    else:
        connect().remove_build(subject, build)
    typer.echo(f"Removed {subject}/{build}" if build else f"Removed {subject}")


def _register(request: BuildRequest) -> None:
    connect().register_build(request)
    typer.echo(f"Registered {request.subject}/{request.name}")
    if not Path(place := request.folder or request.command[0]).exists():
        typer.echo(f"This machine has no {place}. Only workers that do will take its jobs.", err=True)


def _absolute(word: str) -> str:
    """A subject starts in an empty folder of its own."""
    return str(Path(word).absolute()) if len(word) < 256 and Path(word).is_file() else word
