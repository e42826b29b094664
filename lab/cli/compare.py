"""`lab compare`."""

import sys
import time
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.text import Text

from lab.analysis.verdicts import Verdict
from lab.cli import ERROR, checkout
from lab.cli.connection import Lab, connect, workers
from lab.cli.rendering import Format, print_report, printable
from lab.errors import LabError
from lab.service.jobs.reports import Report
from lab.service.jobs.submission import JobRequest
from lab.subjects.corpus.classpath import read_file
from lab.subjects.kinds import DEFAULT_SUBJECT
from lab.subjects.source.diffs import MAX_DIFF_BYTES

_POLL_SECONDS = 0.2
_SLOWEST_POLL_SECONDS = 1.0  # Each takes CPU time from the workers.
_EXIT_CODES = {Verdict.REGRESSION: 1, Verdict.ERROR: ERROR}


def compare(
    subject: Annotated[
        str, typer.Option(metavar="NAME", help="For registered builds, --rev and --base name those.")
    ] = DEFAULT_SUBJECT,
    corpus: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Repeatable.  [default: programs]")
    ] = None,
    method: Annotated[str | None, typer.Option(metavar="GLOB", help="Only these cases: 'p/C.*'.")] = None,
    rev: Annotated[
        str | None, typer.Option("--rev", metavar="REV", help="A git revision.  [default: HEAD]")
    ] = None,
    diff: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A diff on top; - is standard input.")
    ] = None,
    worktree: Annotated[bool, typer.Option("--worktree", help="Uncommitted work, new files too.")] = False,
    flag: Annotated[
        list[str] | None, typer.Option(metavar="F", help="Repeatable: --flag=-XX:-Inline.")
    ] = None,
    base: Annotated[str | None, typer.Option(metavar="REV", help="The baseline's revision.")] = None,
    base_diff: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A diff on top of the baseline.")
    ] = None,
    base_flag: Annotated[list[str] | None, typer.Option(metavar="F", help="A flag of the baseline.")] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Use no stored result.")] = False,
    output: Annotated[Format, typer.Option("--format")] = Format.TEXT,
) -> None:
    """Measure a patch against its baseline. Exits 0 with no regression, 1 with one, and 2 on an error."""
    if worktree and (diff or rev):
        raise LabError("--worktree is a diff on HEAD, so it goes with neither --diff nor --rev.")
    lab = connect()
    kind = checkout.kind_of(lab, subject)
    diff_text = title = None
    if worktree:
        rev, diff_text = kind.uncommitted_work()
        title = "Uncommitted work"
    elif diff:
        diff_text = read_text(diff, "The diff", MAX_DIFF_BYTES)
    request = JobRequest(
        subject=subject,
        corpora=corpus or [],
        method=method,
        rev=rev,
        diff=diff_text,
        flags=flag or [],
        base=base,
        base_diff=read_text(base_diff, "The baseline's diff", MAX_DIFF_BYTES) if base_diff else None,
        base_flags=base_flag or [],
        title=title,
        fresh=fresh,
    )
    report = lab.report(lab.submit(checkout.pinned(kind, request)))
    with nullcontext() if report.ended else workers(lab):
        report = wait(lab, report)
    print_report(report, output)
    raise typer.Exit(exit_code(report))


def exit_code(report: Report) -> int:
    return _EXIT_CODES.get(report.verdict or Verdict.ERROR, 0)


def read_text(path: Path, what: str, limit: int) -> str:
    data = sys.stdin.buffer.read(limit + 1) if path == Path("-") else read_file(path, limit)
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise LabError(f"{what} {path} is not UTF-8 text.") from None
    if not text.strip():
        raise LabError(f"{what} {path} is empty.")
    return text


def wait(lab: Lab, report: Report) -> Report:
    console = Console(stderr=True)
    console.print(f"Job {report.job}", highlight=False)
    columns = TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(
        *columns, console=console, transient=True, auto_refresh=False, disable=not console.is_terminal
    ) as bar:
        task, told, warned = bar.add_task(""), False, False
        pause = _POLL_SECONDS
        try:
            while not (report := lab.report(report.job)).ended:
                if report.headline and not told:
                    stage = report.progress.activity.partition(",")[0]
                    console.print(Text(printable(f"{report.headline} {stage} comes next.")), soft_wrap=True)
                    told = True
                now = report.progress
                if now.waiting_for and not warned:  # A log has no progress bar to say it.
                    console.print(f"{now.activity}.", highlight=False, markup=False, soft_wrap=True)
                    warned = True
                doing = f"{now.activity} ({now.outlook})" if now.outlook else now.activity
                bar.update(task, description=doing, completed=now.done, total=now.total, refresh=True)
                time.sleep(pause := min(1.05 * pause, _SLOWEST_POLL_SECONDS))
        except KeyboardInterrupt:
            with suppress(LabError):  # It may have ended just now.
                lab.cancel(report.job)
            raise
    return report
