"""How often pairs are wrong on a busy machine: alerts with no slowdown, and slowdowns of 10% that are missed.

The runs are measured once. Each trial is then what a worker does for them: the same processes, statistics
and budget, with another seed.
"""

import difflib
import os
import secrets
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from unittest import mock

from benchmarks.harness import empty_lab, row, trials
from lab.analysis import experiment, run_times
from lab.analysis.experiment import Findings, Plan
from lab.analysis.verdicts import Verdict
from lab.service.catalog import builds, corpora, repositories
from lab.service.measure.stages import timing
from lab.service.ops import startup
from lab.settings import settings
from lab.store.database import get, transaction
from lab.store.models import Comparison, Job
from lab.subjects.kinds import jit
from lab.subjects.sandbox import cpu
from lab.subjects.source.tree import FOLDER
from lab.wording.numbers import show_timing
from tests.java import compile_java
from tests.jdks import default_jdk
from tests.scripted.fixtures import Checkout, ScriptedLab

LAB = ScriptedLab()

VERIFIER = "opt/verifier.py"
CLOCK = "self.seconds += process_time() - started"
# Real work, for a tenth as long as the checks took.
SLOWER_CLOCK = """

def _dawdle(started: float) -> float:
    until = started + 1.1 * (process_time() - started)
    while (now := process_time()) < until:
        pass
    return now - started
"""

# The compiler's flags say how long it runs, and what it holds that it never uses.
PROGRAM = """
int unused = UNUSED;
static unsigned table[1 << 14];
int main(void) {
    unsigned at = 1;
    for (long turn = 0; turn < PERCENT * 150000L; turn++) table[(at = at * 1664525 + 1013904223) >> 18] += at;
    return !table[1];
}
"""
CONFIG = """
build = "true"
sources = ["*.c"]
programs = ["*"]
compile = "gcc -O1 -w -DPERCENT=100 -DUNUSED=1 {flags} -c {source} -o {output}"
link = "gcc {object} -o {output}"
"""
VECTORS = """public class Vec {
    static void add(float[] to, float[] from) { for (int i = 0; i < to.length; i++) to[i] += from[i]; }
    public static void main(String[] words) {
        float[] to = new float[1024], from = new float[1024];
        for (int i = Integer.parseInt(words[0]); i > 0; i--) add(to, from);
    }
}"""


def programs(scratch: Path) -> None:
    """Of a compiler from git."""
    same, slower = trials(50, 10)
    (root := scratch / "compiler").mkdir()
    (root / "main.c").write_text(PROGRAM)
    Checkout(root).git("init", "--quiet")
    Checkout(root).commit("Start")
    with _lab(scratch):
        LAB.call(corpora.add, corpora.CorpusRequest("c", [root], files=True))
        LAB.call(
            repositories.register,
            repositories.RepositoryRequest(name="cc", repository=str(root), config=CONFIG),
        )
        jobs = [_measured(subject="cc", corpora=["c"], flags=[it]) for it in ("-DUNUSED=2", "-DPERCENT=110")]
        caught = sum(_alerts(_time_programs(jobs[1])) for _ in range(slower))
        row("Programs 10% slower that were caught", caught, f"of {slower}", least=0.9 * slower)
        false = sum(_alerts(_time_programs(jobs[0])) for _ in range(same))
        row("False alerts on other code that is as fast", false, f"of {same}", most=same / 50)


def vectors(scratch: Path) -> None:
    with _lab(scratch):
        LAB.call(corpora.add, corpora.CorpusRequest("vec", [compile_java(VECTORS)], mains=["Vec 20000"]))
        LAB.call(
            builds.register,
            builds.BuildRequest(subject="hotspot", name="own", folder=str(default_jdk().home)),
        )
        job = _measured(
            subject="hotspot", corpora=["vec"], flags=["-XX:-UseSuperWord", "-XX:LoopUnrollLimit=0"]
        )
        row("HotSpot without vectors is a regression", _alerts(_time_programs(job)), "of 1", least=1)


def verifier(scratch: Path) -> None:
    """Where nothing can count. Even the harmless patch changes the text, or it would not be timed."""
    same, slower = trials(50, 10)
    old = jit.checkout("HEAD").source("HEAD").files[VERIFIER].decode()
    assert CLOCK in old, "The verifier has changed, and this benchmark must follow."

    def alerts(new: str, count: int) -> int:
        paths = (f"{side}/{FOLDER}/{VERIFIER}" for side in "ab")
        job = _measured(
            diff="".join(difflib.unified_diff(old.splitlines(True), new.splitlines(True), *paths))
        )
        plan, _ = timing.prepare(job)
        time_pair, budget = (
            timing.stopwatch_of(job, plan.metrics, lambda: None).time_pair,
            settings().timing_seconds,
        )
        plans = (replace(plan, seed=secrets.token_hex()) for _ in range(count))
        return sum(_alerts(experiment.conduct(each, time_pair, budget, cpu.identity())) for each in plans)

    with _lab(scratch):
        caught = alerts(old.replace(CLOCK, "self.seconds += _dawdle(started)") + SLOWER_CLOCK, slower)
        row("Verifiers 10% slower that were caught", caught, f"of {slower}", least=0.9 * slower)
        row("False alerts on a comment", alerts(f"{old}# Same.\n", same), f"of {same}", most=same / 50)


@contextmanager
def _lab(scratch: Path) -> Iterator[None]:
    """On a busy machine: where other work leaves a core idle, a loop takes it."""
    with empty_lab(scratch / "lab", checks="none"), ExitStack() as stack:
        startup.prepare()
        for _ in range((os.cpu_count() or 1) - int(os.getloadavg()[0])):
            loop = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
            stack.callback(loop.kill)
        yield


def _measured(**request: object) -> int:
    """The comparison of a job that was not timed."""
    with mock.patch.dict(os.environ, LAB_TIMING_SECONDS="0"):
        report = LAB.compare(**request)
    assert report.cases.compared, report.error
    with transaction() as session:
        return get(session, Job, report.job).comparisons[0].id


def _time_programs(comparison_id: int) -> Findings:
    base, candidate = timing.both_runs(comparison_id)
    with transaction() as session:
        comparison = get(session, Comparison, comparison_id)
        metrics = [each.metric for each in timing.timed(comparison, "pairs")]
        tests = timing.number_of_tests(comparison.job)
    long, short = run_times.choose(base, candidate, metrics)
    assert long, "The program is too short on this machine."
    plan = Plan(secrets.token_hex(), metrics, tests, long, [], candidate)
    with (stopwatch := timing.stopwatch_of(comparison_id, metrics, lambda: None)).keeping_its_subjects():
        return run_times.conduct(plan, short, stopwatch.time_pair, settings().timing_seconds, cpu.identity())


def _alerts(found: Findings) -> bool:
    for each in found.metrics:
        print(
            f"  {each.metric.name} {show_timing(each.timing)}: {each.verdict} after {each.timing.pairs}",
            flush=True,
        )
    return any(each.verdict is Verdict.REGRESSION for each in found.metrics)
