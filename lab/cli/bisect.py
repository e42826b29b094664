"""`lab bisect`."""

import json
import time
from contextlib import suppress
from typing import Annotated

import typer

from lab.cli import ERROR, checkout
from lab.cli.compare import wait
from lab.cli.connection import Lab, connect, workers
from lab.cli.rendering import TextOrJson, printable
from lab.errors import LabError
from lab.service.jobs.reports import BisectionReport
from lab.service.nightly.bisections import BisectRequest
from lab.subjects.kinds import DEFAULT_SUBJECT

_POLL_SECONDS = 0.5


def bisect(
    good: Annotated[str, typer.Option(metavar="REV", help="A revision from before the regression.")],
    bad: Annotated[str, typer.Option(metavar="REV", help="A later one that has it.")],
    subject: Annotated[str, typer.Option(metavar="NAME")] = DEFAULT_SUBJECT,
    corpus: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Repeatable.  [default: programs]")
    ] = None,
    method: Annotated[str | None, typer.Option(metavar="GLOB", help="Only these cases.")] = None,
    flag: Annotated[list[str] | None, typer.Option(metavar="F", help="For every commit. Repeatable.")] = None,
    output: Annotated[TextOrJson, typer.Option("--format")] = TextOrJson.TEXT,
) -> None:
    """Find the commit behind a regression. Exits 0 with an answer, and 2 without one."""
    lab = connect()
    kind = checkout.kind_of(lab, subject)
    good, bad = checkout.commit_of(kind, good), checkout.commit_of(kind, bad)
    job = lab.bisect(
        BisectRequest(
            subject=subject, corpora=corpus or [], method=method, flags=flag or [], good=good, bad=bad
        )
    )
    with workers(lab):
        ends = wait(lab, lab.report(job))
        lines = filter(None, [ends.headline, ends.checks.line, ends.error])
        typer.echo(printable("\n".join(lines)), err=True)
        found = _wait_for_answer(lab, job)
    if output is TextOrJson.JSON:
        answer = {"job": job, "headline": ends.headline, **found.model_dump(exclude={"step"})}
        typer.echo(json.dumps(answer, indent=2))
    else:
        typer.echo(printable("\n".join([found.cause, *(f"  {part.text}" for part in found.parts)])))
    raise typer.Exit(0 if found.culprits or found.parts else ERROR)


def _wait_for_answer(lab: Lab, job: int) -> BisectionReport:
    told, found = None, None
    try:
        while (found := lab.report(job).bisection) and found.culprits is None:
            if found.cause != told:
                typer.echo(told := found.cause, err=True)
            time.sleep(_POLL_SECONDS)
    except KeyboardInterrupt:
        with suppress(LabError):  # It may have ended just now.
            lab.cancel((found and found.step) or job)
        raise
    assert found
    return found
