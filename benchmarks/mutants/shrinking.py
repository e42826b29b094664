"""How small, and how soon, the first failure of each planted fault is shrunk. MUTANTS chooses the faults."""

import os
import tempfile
from pathlib import Path

from benchmarks.harness import row, timed
from benchmarks.mutants import jobs
from benchmarks.mutants.faults import chosen
from benchmarks.mutants.score import LIKELIEST
from lab.analysis.cases import OK
from lab.service.jobs.reports import Report
from lab.service.measure.shrinking import kits
from lab.service.ops.worker import work_once
from lab.service.results import shrinks
from lab.service.results.shrinks import ShrinkReport, ShrinkRequest
from tests.scripted.fixtures import ScriptedLab
from tests.shrinking.verifier import assert_folder_verified

_MOST_BYTES, _MOST_SECONDS = 100, 300
_LAB = ScriptedLab()


def planted_faults(scratch: Path) -> None:
    met = []
    with jobs.lab_of_the_installed_compiler(scratch):
        for fault in chosen(os.environ.get("MUTANTS", "").split()):
            report = jobs.until_a_failure(LIKELIEST[fault.area], diff=fault.diff(), title=fault.name)
            if report.cases.failed:
                with timed() as seconds:
                    shrunk = _shrink(report)
                best = shrunk.best
                met.append(
                    bool(best and best.bytecode_after <= _MOST_BYTES and seconds.wall <= _MOST_SECONDS)
                )
                print(f"{fault.name:44} {seconds.wall:4.0f} s  {shrunk.sentence}", flush=True)
    if met:
        what = f"Failures shrunk to {_MOST_BYTES} bytes within {_MOST_SECONDS} s"
        row(what, 100 * sum(met) / len(met), "%", least=90, beside=f"{sum(met)} of {len(met)}")


def _shrink(report: Report) -> ShrinkReport:
    """The real JVM must accept what comes of it."""
    wanted = ShrinkRequest(name=next(each.case for each in report.changes if each.status != OK))
    _LAB.call(jobs.cancel_all)
    _LAB.call(shrinks.start, report.job, wanted)
    while (shrunk := _LAB.call(shrinks.report, report.job, wanted)).is_active:
        work_once("mutants")
    if shrunk.best:
        with tempfile.TemporaryDirectory() as name:
            kits.unpack(_LAB.call(shrinks.kit, report.job, wanted), folder := Path(name))
            assert_folder_verified(folder)
    return shrunk
