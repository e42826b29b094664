"""Importing runs of 5,000 cases with four metrics, and showing the last one's comparison."""

import json
import os
import random
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from subprocess import PIPE

from benchmarks.counts import RELEASE
from benchmarks.harness import empty_lab, row, timed
from lab.service.jobs import imports
from lab.store.database import migrate, transaction
from lab.web.app import create_app

CASES = 5000
RUNS = 20
GROWN_A_RUN = 10


def reports() -> Iterator[bytes]:
    """In LNT's format. In each, a few cases have 10% more code, and every time has 0.1% of noise."""
    chance = random.Random(1)
    cases = [
        {
            "name": f"java/pkg{n // 250}/Class{n // 10}.method{n}",
            "freq_accuracy": round(chance.uniform(0.6, 1), 4),
            "pruning_rate": round(chance.uniform(0.05, 0.5), 4),
            "code_size": chance.randint(64, 8000),
            "verify_time": chance.uniform(1, 50),
        }
        for n in range(CASES)
    ]
    for _ in range(RUNS):
        noisy = [c | {"verify_time": round(c["verify_time"] * chance.gauss(1, 0.001), 4)} for c in cases]
        yield json.dumps({"format_version": "2", "tests": noisy}).encode()
        for case in chance.sample(cases, GROWN_A_RUN):
            case["code_size"] = round(case["code_size"] * 1.1)


@contextmanager
def released_lab(scratch: Path) -> Iterator[Callable[[bytes], float]]:
    """Yields what stores a report in it, and returns the CPU seconds."""
    (tree := scratch / "tree").mkdir(parents=True)
    here = Path(__file__).parent
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=here.parent)
    subprocess.run(["tar", "-x", "-C", tree], input=archive, check=True)
    with empty_lab(scratch / "lab"):
        variables = os.environ | {"PYTHONPATH": str(tree)}
    command = [sys.executable, "-P", str(here / "released_storing.py")]
    with subprocess.Popen(command, cwd=tree, env=variables, stdin=PIPE, stdout=PIPE) as lab:

        def store(report: bytes) -> float:
            assert lab.stdin and lab.stdout
            lab.stdin.write(report + b"\n")
            lab.stdin.flush()
            return float(lab.stdout.readline())

        yield store


def store_and_show(scratch: Path) -> None:
    """The two labs take turns, so that both meet the same machine."""
    with released_lab(scratch / "released") as store_in_release, empty_lab(scratch / "lab"):
        migrate()
        browser = create_app().test_client()
        released, storing, showing = [], [], []
        for number, report in enumerate(reports()):
            released.append(store_in_release(report))
            request = imports.ImportRequest(subject="other", rev=str(number))
            with timed() as seconds, transaction() as session:
                job, _ = imports.store(session, request, "report.json", report)
            storing.append(seconds.cpu)
        for _ in range(6):
            with timed() as seconds:
                page = browser.get(f"/jobs/{job.id}")
            showing.append(seconds.cpu)
    assert f"{GROWN_A_RUN} of {CASES:,} cases changed" in page.text, job.headline
    new, old = median(storing), median(released)
    beside = f"{new:.3f} CPU s; {RELEASE} took {old:.3f}. LNT, quoted: 4.1 s"
    row("Storing and comparing a run", new / old, "times the release's", most=0.5, beside=beside)
    beside = f"LNT, quoted: 3.5 s. A process's first page, which compiles the templates: {showing[0]:.2f} s"
    row(f"Its comparison page after {RUNS} runs", median(showing[1:]), "CPU s", most=0.1, beside=beside)
    row("That page's HTML", len(page.data) / 1000, "KB", most=200, beside="LNT, quoted: 12 MB")
