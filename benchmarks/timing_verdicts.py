"""How often timed verdicts are wrong: false alerts on a patch against itself, and slowdowns that are missed.

Each trial is what a worker does for one comparison of the bundled programs: the same sample, processes,
statistics and budget. The runs and their profiles are measured once, in a lab of its own.
"""

import argparse
import difflib
import os
import secrets
import tempfile
import time
from collections import Counter
from dataclasses import replace
from statistics import median

from lab.analysis import experiment
from lab.analysis.verdicts import Verdict
from lab.service.jobs import submission
from lab.service.measure.stages import timing
from lab.service.ops import startup, worker
from lab.service.results import comparisons
from lab.store.database import get, transaction
from lab.store.models import Job
from lab.subjects.kinds import jit
from lab.subjects.sandbox import cpu
from lab.subjects.source.tree import FOLDER, Source
from lab.wording.numbers import show_timing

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


def diff(source: Source, *, slower: bool) -> str:
    """Even the harmless one changes the text, since the lab does not time a source against itself."""
    old = source.files[VERIFIER].decode()
    assert CLOCK in old, "The verifier has changed, and this benchmark must follow."
    new = (
        old.replace(CLOCK, "self.seconds += _dawdle(started)") + SLOWER_CLOCK if slower else f"{old}# Same.\n"
    )
    path = f"{FOLDER}/{VERIFIER}"
    return "".join(difflib.unified_diff(old.splitlines(True), new.splitlines(True), f"a/{path}", f"b/{path}"))


def measure_runs(head: Source, *, slower: bool) -> int:
    with transaction() as session:
        job = submission.submit(session, submission.JobRequest(diff=diff(head, slower=slower)))
    while worker.work_once("benchmark"):
        pass
    return job.id


def trials(job_id: int, count: int, budget: float) -> Counter[str]:
    with transaction() as session:
        [comparison] = get(session, Job, job_id).comparisons
        exact = comparisons.summary(comparison)
        assert exact and exact.cases.compared and not exact.cases.changed, "Only the time may differ."
    plan, stopwatch = timing.prepare(comparison.id)
    tally, durations = Counter[str](), []
    for _ in range(count):
        started = time.monotonic()
        trial = replace(plan, seed=secrets.token_hex())
        found = experiment.conduct(trial, stopwatch.time_pair, budget, cpu.identity()).metrics
        durations.append(time.monotonic() - started)
        tally.update(each.metric.name for each in found if each.verdict is Verdict.REGRESSION)
        tally["alerts"] += any(each.verdict is Verdict.REGRESSION for each in found)
        results = (
            f"{each.metric.name} {show_timing(each.timing)} {each.verdict} after {each.timing.pairs}"
            for each in found
            if each.timing
        )
        print(f"  {durations[-1]:3.0f} s  {'; '.join(results)}", flush=True)
    print(f"  {len(plan.sample)} cases in the sample; the median trial took {median(durations):.0f} s")
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--same", type=int, default=50, help="comparisons of a patch with itself")
    parser.add_argument("--slower", type=int, default=10, help="comparisons with a verifier 10%% slower")
    parser.add_argument("--budget", type=float, default=40, help="seconds for each, as LAB_TIMING_SECONDS")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        for name in [name for name in os.environ if name.startswith("LAB_")]:
            del os.environ[name]
        os.environ.update(LAB_HOME=f"{home}/lab", LAB_TIMING_SECONDS="0", LAB_CHECKS="none")
        startup.prepare()
        head = jit.checkout("HEAD").source("HEAD")
        print(cpu.identity())
        if options.slower:
            found = trials(measure_runs(head, slower=True), options.slower, options.budget)
            print(f"A verifier 10% slower: caught in {found['verify_time']} of {options.slower}")
        if options.same:
            found = trials(measure_runs(head, slower=False), options.same, options.budget)
            print(f"A patch against itself: {found['alerts']} false alerts in {options.same}")


if __name__ == "__main__":
    main()
