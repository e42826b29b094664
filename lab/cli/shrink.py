"""`lab shrink` and `lab repeat`."""

import json
import shlex
import time
from pathlib import Path
from typing import Annotated

import typer

from lab.cli.connection import Lab, connect, workers
from lab.cli.rendering import TextOrJson, printable
from lab.errors import LabError
from lab.service.measure.shrinking import kits
from lab.service.results.shrinks import ShrinkReport, ShrinkRequest

_POLL_SECONDS = 0.5


def shrink(
    job: Annotated[int, typer.Argument(metavar="JOB", help="Its number.")],
    case: Annotated[str, typer.Argument(metavar="CASE", help="As the job lists it.")],
    folder: Annotated[Path, typer.Option("--output", metavar="DIR", help="Where the test goes.")],
    corpus: Annotated[str | None, typer.Option(metavar="NAME", help="If several have that case.")] = None,
    output: Annotated[TextOrJson, typer.Option("--format")] = TextOrJson.TEXT,
) -> None:
    """Cut a case down to the smallest class files that still fail. Ctrl-C keeps the best so far."""
    lab, wanted = connect(), ShrinkRequest(name=case, corpus=corpus)
    report = lab.shrink(job, wanted)
    if report.is_active:
        with workers(lab):
            report = _wait(lab, report, wanted)
    if not (best := report.best):
        raise LabError(report.sentence)
    kits.unpack(lab.shrunk_kit(job, wanted), folder)
    command = shlex.join(["lab", "repeat", str(folder)])
    if output is TextOrJson.JSON:
        about = report.model_dump(mode="json", exclude={"best", "tries"})
        typer.echo(json.dumps(about | best.model_dump() | {"command": command}, indent=2))
    else:
        typer.echo(printable(f"{report.sentence}\n\n{best.listing}\nRepeat it with: {command}"))


def repeat(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="What `lab shrink` wrote.")],
    worktree: Annotated[
        bool, typer.Option("--worktree", help="The compiler in your checkout is the patch.")
    ] = False,
) -> None:
    """Run a shrunk test here. Exits 1 if it fails under the patch, 0 if it passes, and 2 on an error."""
    failure = kits.repeat(folder, worktree=worktree)
    said = f"It passes under the baseline. Under the patch, {failure.account}" if failure else "It passes."
    typer.echo(printable(said))
    raise typer.Exit(1 if failure else 0)


def _wait(lab: Lab, report: ShrinkReport, wanted: ShrinkRequest) -> ShrinkReport:
    told = None
    try:
        while (report := lab.shrink_report(report.job, wanted)).is_active:
            if (state := (report.status, report.best and report.best.bytecode_after)) != told:
                typer.echo(printable(report.sentence), err=True)
                told = state
            time.sleep(_POLL_SECONDS)
    except KeyboardInterrupt:
        return lab.cancel_shrink(report.job, wanted)
    return report
