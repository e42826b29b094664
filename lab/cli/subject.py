"""`lab subject`."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from lab.cli.connection import connect
from lab.service.builds import HOTSPOT, BuildRequest

app = typer.Typer(no_args_is_help=True)


@app.command()
def add_jdk(
    build: Annotated[str, typer.Argument(help="Its name, which --rev and --base take.")],
    folder: Annotated[Path, typer.Argument(help="The JDK's folder, which has bin/java.")],
) -> None:
    """Register a JDK as a build of the subject hotspot. For admins."""
    _register(BuildRequest(subject=HOTSPOT, name=build, folder=str(folder.expanduser().absolute())))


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
    """Print each build, and the workers that have it."""
    for build in connect().builds():
        place = build.folder or " ".join(build.command)
        typer.echo(f"{build.subject}\t{build.name}\t{place}\t{', '.join(build.workers) or 'no worker'}")


@app.command()
def remove(subject: str, build: str) -> None:
    """Forget a build, and keep what it measured. For admins."""
    connect().remove_build(subject, build)
    typer.echo(f"Removed {subject}/{build}")


def _register(request: BuildRequest) -> None:
    connect().register_build(request)
    typer.echo(f"Registered {request.subject}/{request.name}")
    if not Path(place := request.folder or request.command[0]).exists():
        typer.echo(f"This machine has no {place}. Only workers that do will take its jobs.", err=True)


def _absolute(word: str) -> str:
    """A subject starts in an empty folder of its own."""
    return str(Path(word).absolute()) if len(word) < 256 and Path(word).is_file() else word
