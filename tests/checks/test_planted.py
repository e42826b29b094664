"""A whole job on the real compiler, with two of the planted miscompiles at once."""

import shutil
from pathlib import Path

from lab.service.catalog import corpora
from lab.service.ops import startup
from lab.service.triage import alerts
from lab.store.database import engine
from tests.compiler.sessions import needs_x86
from tests.java import compile_java
from tests.scripted.fixtures import ScriptedLab, only_sqlite

PLANTED = Path(__file__).parents[1] / "compiler/planted"
SOURCE = """
public class Sums {
    static int product(int x, int y) { return x * y; }
    static int hash(int x) { return product(x, 31); }
    static int twice(int x) { return x + x; }
    public static void main(String[] args) {
        int sum = 0;
        for (int i = 0; i < 400; i++) sum += hash(i) + twice(i);
        System.out.println(sum);
    }
}
"""


@needs_x86
@only_sqlite
def test_a_job_catches_them_and_names_the_method(lab_environment, real_checkout, tmp_path, monkeypatch):
    monkeypatch.setenv("LAB_CHECKS", "classes calls naming")
    classes = Path(shutil.copytree(compile_java(SOURCE), tmp_path / "classes"))
    (classes / "Sums.expected").write_text(f"{33 * sum(range(400))}\n")
    diff = "".join(
        (PLANTED / f"{name}.diff").read_text() for name in ("arrays-are-invariant", "times-31-is-33")
    )
    lab = ScriptedLab()
    startup.prepare()
    lab.call(corpora.add, corpora.CorpusRequest("sums", [classes]))
    report = lab.compare(diff=diff, corpora=["sums"])
    [alert] = lab.call(alerts.unresolved)
    engine().dispose()

    program = report.changes[0]
    assert (program.case, program.status) == ("Sums", "wrong")
    assert program.reason.startswith(
        "Sums.hash(I)I is miscompiled, with Sums.product(II)I inlined (right with -XX:-Inline): line 1"
    )
    assert alert.headline == report.headline
    assert ". Miscompiled: Sums.hash(I)I." in report.headline
    failures = {each.families[0]: each for each in report.checks.failures}
    store, call = failures["stores of references"], failures["the corpus's methods"]
    assert (store.expected, store.actual) == ("ArrayStoreException", "no exception")
    assert (call.source, int(call.actual) * 31) == ("Sums.hash(I)I", int(call.expected) * 33)
    assert (report.cases.failed, report.checks.inherited) == (1 + len(report.checks.failures), [])
