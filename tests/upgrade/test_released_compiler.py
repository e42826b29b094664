"""The released JIT reports neither a run time nor a cost, and may be either side of a comparison."""

import pytest

from lab.analysis.experiment import Findings
from lab.service.catalog import corpora
from lab.service.ops import startup
from lab.store.database import engine
from lab.subjects.source.tree import Source
from tests.compiler.sessions import needs_x86
from tests.java import compile_java
from tests.scripted.fixtures import ScriptedLab, only_sqlite
from tests.upgrade.test_released import released  # noqa: F401

HASH = """
public class Hash {
    public static void main(String[] words) {
        int hash = 0;
        for (int i = 0; i < 5000; i++) hash = hash * 31 + i;
        System.out.println(hash);
    }
}
"""
pytestmark = [needs_x86, only_sqlite]


@pytest.fixture
def lab(lab_environment, real_checkout, monkeypatch):
    monkeypatch.setenv("LAB_TIMING_SECONDS", "300")
    monkeypatch.setattr("lab.service.measure.stages.timing.Timing.judge", lambda *_: Findings([], []))
    startup.prepare()
    ScriptedLab().call(corpora.add, corpora.CorpusRequest("hash", [compile_java(HASH)], mains=["Hash"]))
    yield ScriptedLab()
    engine().dispose()


def test_shifts_in_place_of_a_multiplication_are_judged_by_their_cost(lab, request):
    diff = request.config.rootpath / "tests/compiler/planted/multiply-by-shifts.diff"
    report = lab.compare(corpora=["hash"], diff=diff.read_text())
    size, instructions = report.metrics["code_size"], report.metrics["instructions"]
    assert (size.candidate > size.base, instructions.candidate > 1.1 * instructions.base) == (True, True)
    assert size.verdict == instructions.verdict == "unchanged"
    assert report.metrics["estimated_cost"].verdict == report.metrics["run_time"].verdict == "improvement"


def test_either_side_may_be_the_release(lab, real_checkout, released, monkeypatch):  # noqa: F811
    real_checkout.git("rm", "-rq", "lab")
    Source.read(released / "lab/compiler").write(real_checkout.root)
    real_checkout.commit("Go back to the release")
    back = lab.compare(corpora=["hash"], rev="HEAD", base="HEAD~1")
    run_time = back.metrics["run_time"]
    assert (run_time.verdict, run_time.timing.pairs) == ("regression", 0), "the release unrolls no loop"
    monkeypatch.setenv("LAB_TIMING_SECONDS", "0")  # A fall in instructions would go on to pairs.
    forth = lab.compare(corpora=["hash"], rev="HEAD~1", base="HEAD")
    for report, gap in (back, "lost_metric"), (forth, "new_metric"):
        assert (report.cases.failed, "metric lost" in report.headline) == (0, False)
        assert report.metrics["run_time"].base > 0
        assert [(each.kind, each.metric) for each in report.gaps] == [(gap, "estimated_cost")]
