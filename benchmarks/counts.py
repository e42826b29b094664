"""How often counts are wrong on the default job: alerts on neutral patches, and misses of 2% more work."""

import ast
import compileall
import difflib
import os
import random
import re
import subprocess
import sys
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

from benchmarks.harness import empty_lab, row, timed, trials
from lab.service.jobs import reports, submission
from lab.service.jobs.reports import Report
from lab.service.ops import startup, worker
from lab.store.database import transaction
from lab.subjects.kinds import jit
from lab.subjects.source.tree import FOLDER

RELEASE = "3662a9b"
METRICS = "compile_time", "verify_time"
# Where each metric's work is added: a file, and a line that runs a few times for each method.
PLACES = {
    "compile_time": ("driver/pipeline.py", "        self.verifier.phase = self.phase\n"),
    "verify_time": ("opt/verifier.py", "        started, graph = process_time(), self._graph\n"),
}
PROBE = 20  # Turns of a loop, to learn what one costs.


def comment(text: str, chance: random.Random) -> str:
    lines, at = text.splitlines(True), chance.choice(ast.parse(text).body).end_lineno
    return "".join([*lines[:at], f"# {'A remark. ' * chance.randint(1, 9)}\n", *lines[at:]])


def rename(text: str, chance: random.Random) -> str:
    names = [each.name for each in _private_functions(text)]
    return re.sub(rf"(?<![\w.]){chance.choice(names)}\b", r"\g<0>_renamed", text) if names else text


def move(text: str, chance: random.Random) -> str:
    """A function changes places with the one after it."""
    body, lines, own = (
        ast.parse(text).body,
        text.splitlines(True),
        {it.lineno for it in _private_functions(text)},
    )
    pairs = [(a, b) for a, b in pairwise(body) if {a.lineno, b.lineno} <= own]
    if not pairs:
        return text
    one, other = (slice(it.lineno - 1, it.end_lineno) for it in chance.choice(pairs))
    return "".join([*lines[: one.start], *lines[other], "\n\n", *lines[one], *lines[other.stop :]])


def _private_functions(text: str) -> list[ast.FunctionDef]:
    functions = (each for each in ast.parse(text).body if isinstance(each, ast.FunctionDef))
    return [each for each in functions if each.name.startswith("_") and not each.decorator_list]


def judged(files: dict[str, bytes], name: str, edit: Callable[[str], str]) -> Report | None:
    old, path = files[name].decode(), f"{FOLDER}/{name}"
    if (new := edit(old)) == old:
        return None
    diff = "".join(difflib.unified_diff(old.splitlines(True), new.splitlines(True), f"a/{path}", f"b/{path}"))
    started = time.monotonic()
    with transaction() as session:
        job = submission.submit(session, submission.JobRequest(diff=diff)).id
    while worker.work_once("benchmark"):
        pass
    with transaction() as session:
        report = reports.report(session, job)
    changes = (f"{it} {timing.change:+.3%}" for it in METRICS if (timing := report.metrics[it].timing))
    print(
        f"  {time.monotonic() - started:3.0f} s  {name}: {', '.join(changes)}. {report.headline}", flush=True
    )
    return report


def with_loop(files: dict[str, bytes], metric: str, turns: int, remark: str = "") -> Report:
    name, line = PLACES[metric]
    loop = f"{line.removesuffix(line.lstrip())}for _ in [0] * {turns}: pass{remark}\n"
    report = judged(files, name, lambda text: text.replace(line, line + loop))
    assert report, "The compiler has changed, and this benchmark must follow."
    return report


def false_and_missed(scratch: Path) -> None:
    neutral_trials, slower_trials = trials(100, 20)
    files, chance = jit.checkout("HEAD").source("HEAD").files, random.Random(0)
    sources = [name for name in sorted(files) if re.fullmatch(r"(frontend|ir|opt|backend)/.*[^_]\.py", name)]
    with empty_lab(scratch, checks="none"):
        startup.prepare()
        neutral: list[Report] = []
        while len(neutral) < neutral_trials:
            edit = (comment, rename, move)[len(neutral) % 3]
            neutral += filter(None, [judged(files, chance.choice(sources), lambda it: edit(it, chance))])  # noqa: B023
        unchanged = sum(all(it.metrics[name].verdict == "unchanged" for name in METRICS) for it in neutral)
        row(
            "Neutral patches with both metrics unchanged",
            unchanged,
            f"of {neutral_trials}",
            least=neutral_trials,
        )

        caught = 0
        for metric in METRICS if slower_trials else ():
            few, many = (with_loop(files, metric, it).metrics[metric].timing for it in (PROBE, 50 * PROBE))
            assert few and many
            turns = PROBE + 49 * PROBE * (0.02 - few.change) / (many.change - few.change)
            for trial in range(slower_trials // 2):
                report = with_loop(files, metric, max(1, round(turns)), f"  # {'Trial. ' * trial}")
                caught += report.metrics[metric].verdict == "regression"
        row(
            "Patches with 2% more instructions that were caught",
            caught,
            f"of {slower_trials}",
            least=0.95 * slower_trials,
        )


def whole_job(scratch: Path) -> None:
    """A comment, under the released lab and under this one, each with its own baseline stored."""
    _, old = _comments(scratch / RELEASE, RELEASE, ["all", "all"])
    first, new, bare = _comments(scratch / "now", "HEAD", ["all", "all", "none"])
    beside = f"{new:.0f} s, and {first:.0f} s in a new lab; {RELEASE} took {old:.0f} s"
    row("The whole job for a comment", new / old, "times the release's", most=1, beside=beside)
    row("What checks add to it", new - bare, "s", most=20)


def _comments(folder: Path, revision: str, checks: list[str]) -> list[float]:
    """One job for each value of LAB_CHECKS, in one lab, and its seconds by the clock."""
    own, clone, times = jit.checkout(revision), folder / "clone", []
    subprocess.run(["git", "clone", "--quiet", "--no-checkout", own.root, clone], check=True)
    subprocess.run(["git", "checkout", "--quiet", "--detach", own.resolve(revision)], cwd=clone, check=True)
    compileall.compile_dir(clone / "lab", quiet=1)
    command = [sys.executable, "-m", "lab.cli", "compare", "--worktree"]
    with empty_lab(folder / "lab", repository=clone):
        for chosen in checks:
            with (clone / FOLDER / "opt/igvn.py").open("a") as file:
                file.write("# A remark.\n")
            variables = os.environ | {"PYTHONPATH": str(clone), "LAB_CHECKS": chosen}
            with timed() as seconds:
                subprocess.run(command, cwd=clone, env=variables, check=True, capture_output=True)
            times.append(seconds.wall)
    return times
