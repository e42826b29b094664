"""A job's report, for a terminal or for a pull request."""

import re
from collections.abc import Sequence
from enum import StrEnum

import typer
from rich.console import Console
from rich.text import Text

from lab.analysis.cases import OK
from lab.analysis.metrics import Metric
from lab.analysis.verdicts import Verdict
from lab.service.jobs.reports import ChangeReport, Report
from lab.settings import settings
from lab.wording import timings
from lab.wording.numbers import count, show, show_change, show_timing
from lab.wording.reasons import gist, without_cache_paths

_TEXT_CHANGES = 20
_GAPS = 10
_COMMENT_CHARACTERS = 60_000  # GitHub takes 65,536.
_MARKDOWN_CHANGES = 40
_CELL_CHARACTERS = 300
_ERROR_CHARACTERS = 10_000

_METRIC_HEADINGS = ("Metric", "Better", "Baseline", "Patch", "Change", "Verdict")
_COLOURS = {Verdict.REGRESSION: "red", Verdict.ERROR: "red", Verdict.IMPROVEMENT: "green"}


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"


class TextOrJson(StrEnum):
    TEXT = "text"
    JSON = "json"


def printable(text: str) -> str:
    """Names and reasons come from class files and patches, and must not steer a terminal."""
    return "".join(each if each.isprintable() or each == "\n" else ascii(each)[1:-1] for each in text)


def print_report(report: Report, output: Format) -> None:
    match output:
        case Format.TEXT:
            print_text(report)
        case Format.JSON:
            typer.echo(report.model_dump_json(indent=2, exclude={"progress"}))
        case Format.MARKDOWN:
            typer.echo(markdown(report))


def print_text(report: Report) -> None:
    console = Console(soft_wrap=True)

    def say(text: str = "", verdict: Verdict | None = None) -> None:
        console.print(Text(printable(text), _COLOURS.get(verdict, "") if verdict else ""))

    say(report.headline or "", report.verdict)
    if report.checks.line:
        say(report.checks.line)
    if report.error:
        say(without_cache_paths(report.error))
    say()
    for name, value in _facts(report):
        say(f"{name + ':':10}{value}")
    if report.metrics:
        say()
        verdicts = [None, *(metric.verdict for metric in report.metrics.values())]
        for line, verdict in zip(_aligned([_METRIC_HEADINGS, *_metric_rows(report)]), verdicts, strict=True):
            say(line, verdict)
    if shown := report.changes[:_TEXT_CHANGES]:
        say()
        say(_changes_heading(report, len(shown)))
        for change in shown:
            say(f"  {_case(report, change)}")
            say(f"      {_what_changed(report, change)}", change.verdict)


def markdown(report: Report) -> str:
    blocks = [
        f"<!-- jitlab {report.subject} -->",
        f"### {_escaped(report.headline or '', _ERROR_CHARACTERS)}",
    ]
    if report.checks.line:
        blocks.append(_escaped(report.checks.line, _ERROR_CHARACTERS))
    if url := settings().url:
        blocks.append(f"[Job {report.job} in the lab](<{url}/jobs/{report.job}>)")
    if report.error:
        lines = printable(without_cache_paths(report.error))[-_ERROR_CHARACTERS:].splitlines()
        blocks.append("\n".join(f"    {line}" for line in lines))
    blocks.append("\n".join(f"- **{name}:** {_escaped(value)}" for name, value in _facts(report)))
    if report.metrics:
        blocks.append(_table(_METRIC_HEADINGS, [[*map(_escaped, row)] for row in _metric_rows(report)]))
    if shown := report.changes[:_MARKDOWN_CHANGES]:
        rows = [(_code(_case(report, change)), _code(_what_changed(report, change))) for change in shown]
        blocks += [_changes_heading(report, len(shown)), _table(("Case", "Difference"), rows)]
    if len(comment := "\n\n".join(blocks)) <= _COMMENT_CHARACTERS:
        return comment
    whole_lines = comment[:_COMMENT_CHARACTERS].rpartition("\n")[0]
    return f"{whole_lines}\n\nThe rest does not fit a comment."


def _facts(report: Report) -> list[tuple[str, str]]:
    corpora = ", ".join(f"{corpus.name} v{corpus.version}" for corpus in report.corpora)
    facts = [("Patch", report.patch), ("Baseline", report.baseline), ("Corpora", corpora)]
    cases = report.cases
    others = {
        "fixed": cases.fixed,
        "failing on both sides": cases.still_failing,
        "only in the baseline": cases.only_base,
        "only in the patch": cases.only_candidate,
    }
    if report.corpora and all(corpus.verdict for corpus in report.corpora):
        tally = [
            f"{cases.compared:,} compared",
            f"{cases.changed:,} of them changed",
            f"{cases.failed:,} newly failed",
        ]
        facts.append(("Cases", ", ".join(tally + [f"{n:,} {what}" for what, n in others.items() if n])))
    facts += [("Left out", gap.text) for gap in report.gaps[:_GAPS]]
    if len(report.gaps) > _GAPS:
        facts.append(
            ("Left out", f"{len(report.gaps) - _GAPS:,} more, which the job's page and the JSON list.")
        )
    timed = {metric.title: metric.timing for metric in report.metrics.values()}
    facts += [("Timing", line) for line in timings.methods(timed)]
    return facts + [("Note", notice) for notice in report.notices]


def _metric(report: Report, name: str) -> Metric:
    return Metric(name, report.metrics[name].title, report.metrics[name].unit, kind=report.metrics[name].kind)


def _metric_rows(report: Report) -> list[Sequence[str]]:
    rows: list[Sequence[str]] = []
    for name, each in report.metrics.items():
        metric, change = _metric(report, name), show_change(each.base, each.candidate)
        if each.kind == "timed":  # Two runs' times are never compared, and may be from different CPUs.
            change = show_timing(each.timing) if each.timing else ""
        rows.append(
            (name, each.better, show(metric, each.base), show(metric, each.candidate), change, each.verdict)
        )
    return rows


def _changes_heading(report: Report, shown: int) -> str:
    differences = f"{count(report.change_count, 'difference')} (one for each metric that moved in a case)"
    return (
        f"The worst {shown} of {differences}:"
        if shown < report.change_count
        else f"{differences}, worst first:"
    )


def _case(report: Report, change: ChangeReport) -> str:
    return f"{change.corpus}: {change.case}" if len(report.corpora) > 1 else change.case


def _what_changed(report: Report, change: ChangeReport) -> str:
    if change.metric is None:
        reason = gist(change.reason)
        return reason if change.status == OK else f"{change.status}: {reason}"
    metric = _metric(report, change.metric)
    note = "within tolerance" if change.verdict is Verdict.UNCHANGED else change.verdict
    size = show_change(change.base, change.candidate)
    return f"{change.metric} {show(metric, change.base)} → {show(metric, change.candidate)} ({size}, {note})"


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Never wrapped or cut, whatever the terminal's width, since logs are searched."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    layout = "  ".join(f"{{:{side}{width}}}" for side, width in zip("<<>>><", widths, strict=True))
    return [layout.format(*row).rstrip() for row in rows]


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [headings, ["---"] * len(headings), *rows])


def _one_line(text: str, limit: int) -> str:
    line = printable(text).replace("\n", " ")
    return line if len(line) <= limit else f"{line[: limit - 1]}…"


def _escaped(text: str, limit: int = _CELL_CHARACTERS) -> str:
    return re.sub(r"[\\`*\[\]<>|&~$#@]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", _one_line(text, limit))


def _code(text: str) -> str:
    """In a code span nothing is markup, a link or a mention. Only its own end and the cell's need care."""
    return "`" + _one_line(text, _CELL_CHARACTERS).replace("`", "'").replace("|", "\\|") + "`"
