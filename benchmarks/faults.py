"""Faults at random moments of a job: `python -m benchmarks.faults [COUNT [SEED]]`. Harm makes it exit 1.

The lab and the faults are those of tests/faults: real PostgreSQL, Redis, workers, beat and dashboard.
"""

import random
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from itertools import cycle, islice
from pathlib import Path

from tests.faults.faults import FAULTS, kill_the_compiler
from tests.faults.labs import LEASE_SECONDS, team_lab


def strike(lab, fault, moment):
    """Submit a job, and cause the fault that long after. None if the job was over by then."""
    job = lab.submit()
    time.sleep(moment)
    while not lab.has_ended(job):
        worker = max(lab.workers, key=lambda each: len(each.compilers()))
        if fault is not kill_the_compiler or worker.compilers():
            fault(lab, worker)
            return job
    return None


def main(count=30, seed=1):
    chance = random.Random(seed)
    faults = list(islice(cycle(FAULTS), count))
    chance.shuffle(faults)
    seconds, harmed = defaultdict(list), 0
    with tempfile.TemporaryDirectory() as folder, team_lab(Path(folder)) as lab:
        expected = lab.outcome(lab.submit())
        started = time.monotonic()
        assert lab.outcome(lab.submit()) == expected and expected["alerts"] == 1
        undisturbed = time.monotonic() - started
        for fault in faults:
            job = None
            while job is None:
                started, moment = time.monotonic(), chance.uniform(0, undisturbed)
                job = strike(lab, fault, moment)
            outcome = lab.outcome(job)
            seconds[fault.__name__].append(time.monotonic() - started)
            differing = [part for part in expected if outcome[part] != expected[part]]
            harmed += bool(differing)
            print(f"{fault.__name__:32} at {moment:4.1f} s: {differing or 'same'}", flush=True)
    print(f"\nUndisturbed: {undisturbed:.1f} s, with a lease of {LEASE_SECONDS} s.")
    for name, times in sorted(seconds.items()):
        median, most = statistics.median(times), max(times)
        print(f"{name:32} {len(times)} times, median {median:.1f} s, at most {most:.1f} s")
    print(f"{count - harmed} of {count} jobs ended with the same exact results and one alert.")
    return 1 if harmed else 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
