"""`lab reproduce`."""

from typing import Annotated

import typer

from lab.cli.connection import connect
from lab.cli.rendering import printable
from lab.errors import LabError
from lab.service.measure import reproduction


def reproduce(
    run: Annotated[int, typer.Argument(metavar="RUN", help="Its number, from the case's page.")],
    case: Annotated[str, typer.Argument(metavar="CASE", help="In full: 'p/C.m(I)V'.")],
    phase: Annotated[str | None, typer.Option(metavar="NAME", help="Print the IR after it.")] = None,
    worktree: Annotated[bool, typer.Option("--worktree", help="Use the compiler in your checkout.")] = False,
) -> None:
    """Compile one case here, with a run's compiler, flags, classes and profiles, and print its code."""
    made = reproduction.compile_from(connect().kit(run, case), worktree=worktree)
    if phase is not None and phase not in made.dumps:
        raise LabError(f"There is no phase {phase!r}. It has: {', '.join(made.dumps) or 'none'}.")
    typer.echo(printable(made.dumps[phase] if phase else made.disassembly), nl=False)
    typer.echo(f"This is {'' if made.same_code else 'not '}the code that run {run} measured.", err=True)
