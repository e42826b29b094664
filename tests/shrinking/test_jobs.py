"""From a job on the real compiler to a small test. One patch has four kinds of fault."""

import json
import shutil

import pytest
from typer.testing import CliRunner

from lab.checks import modes
from lab.cli import application
from lab.cli import shrink as command
from lab.errors import LabError
from lab.service.catalog import corpora
from lab.service.measure.shrinking import kits, search
from lab.service.ops import startup
from lab.service.results import shrinks
from lab.service.results.shrinks import ShrinkRequest
from lab.store.database import engine
from lab.subjects.source import tree
from lab.web.app import create_app
from tests.checks.test_planted import PLANTED
from tests.compiler.sessions import needs_x86
from tests.java import compile_java, run_java
from tests.jdks import default_jdk
from tests.scripted.fixtures import Checkout, ScriptedLab
from tests.shrinking.verifier import assert_folder_verified

pytestmark = needs_x86

SOURCE = """
public class Sums {
    interface Shape { int area(); }
    record Square(int side) implements Shape { public int area() { return side * side; } }
    static int hash(int x, int y) {
        int h = y > 7 ? x ^ y : x + 3;
        for (int i = 0; i < 3; i++) h = h * 31 + i;
        return h - (y >> 2);
    }
    static int rare(int x) {
        int h = x + 1;
        if (x % 16 == 9) h = h * 31 + new Square(x).area();
        return h / 3;
    }
    static long crashes(long x, Shape shape) {
        long sum = shape.area();
        for (int i = 0; i < 3; i++) sum += i % 2 == 0 ? (int) x * 77 : x - i;
        return sum;
    }
    static int unlinked(int x, int[] more) {
        for (int each : more) x += each > 3 ? each * 55 : x / each;
        return x;
    }
    static int grows(int x, int[] more) {
        try { return x * 9 + more[0]; } catch (RuntimeException e) { return -x; }
    }
    public static void main(String[] args) {
        int sum = 0;
        for (int i = 0; i < 400; i++) sum += rare(i) + grows(i, new int[1]);
        System.out.println(sum);
    }
}
"""
HASH, CRASHES, GROWS = "Sums.hash(II)I", "Sums.crashes(JLSums$Shape;)J", "Sums.grows(I[I)I"


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shrinking")
    checkout = Checkout.scripted(folder / "checkout")
    shutil.rmtree(checkout.root / "lab")
    tree.Source.installed().write(checkout.root)
    checkout.commit("Take the real compiler")
    checkout.git("apply", PLANTED / "times-31-is-33.diff")
    test = "        if factor and factor > 2"
    faults = "assert factor != 77", "if factor == 55: self.inputs[0].uses[self] = 2"
    diff = checkout.diff(test, "".join(f"        {each}\n" for each in faults) + test, "ir/integers.py")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LAB_HOME", str(folder / "home"))
        patch.setenv("LAB_REPOSITORY", str(checkout.root))
        patch.setenv("LAB_CHECKS", "calls")
        lab = ScriptedLab()
        startup.prepare()
        lab.call(corpora.add, corpora.CorpusRequest("sums", [compile_java(SOURCE)], mains=["Sums"], osr=True))
        report = lab.compare(diff=diff, corpora=["sums"])
        yield lab, report, checkout
        engine().dispose()


def shrunk(measured, case, folder):
    lab, report, _ = measured
    wanted = ShrinkRequest(name=case)
    lab.call(shrinks.start, report.job, wanted)
    lab.work()
    found = lab.call(shrinks.report, report.job, wanted)
    assert (found.status, found.error) == ("done", None)
    assert found.best.is_smallest
    kits.unpack(lab.call(shrinks.kit, report.job, wanted), folder)
    assert_folder_verified(folder)
    return found.best


def run(*words):
    return CliRunner().invoke(application(words[0]), [*map(str, words)])


def test_a_failed_call_keeps_only_the_wrong_rewrite(measured, tmp_path):
    best = shrunk(measured, f"checks:calls/{HASH}", tmp_path)
    assert (best.method, best.bytecode_before > 40, best.bytecode_after) == (HASH, True, 5)
    assert "iconst 31" in best.listing
    assert [it.name for it in tmp_path.glob("*.class")] == ["Sums.class"]

    failing, mended = run("repeat", tmp_path), run("repeat", tmp_path, "--worktree")
    assert (failing.exit_code, mended.exit_code) == (1, 0)
    assert best.failure in failing.stdout
    assert json.loads((tmp_path / kits.MANIFEST).read_text())["probe"]["calls"]
    (tmp_path / "Sums.class").write_bytes(b"")
    with pytest.raises(LabError, match="The test could not be run"):
        kits.repeat(tmp_path)


@pytest.mark.slow
def test_a_program_that_no_invented_call_shows_wrong_still_runs_on_java(measured, tmp_path):
    best = shrunk(measured, "Sums", tmp_path)
    assert (best.method, best.bytecode_after <= 20 < best.bytecode_before) == ("Sums.rare(I)I", True)
    assert best.failure.endswith(f"not {run_java([tmp_path], 'Sums').stdout!r}")

    manifest = json.loads((tmp_path / kits.MANIFEST).read_text())
    manifest["probe"]["flags"] += modes.NEVER_COMPILED
    (tmp_path / kits.MANIFEST).write_text(json.dumps(manifest))
    with pytest.raises(LabError, match="did not run compiled"):
        kits.repeat(tmp_path)


def test_a_crash_at_a_loop_entry_follows_its_loop(measured, tmp_path):
    [case] = (row.case for row in measured[1].changes if row.case.startswith(f"{CRASHES}@"))
    best = shrunk(measured, case, tmp_path)
    assert (best.method, best.bytecode_after <= 25) == (CRASHES, True)
    assert "AssertionError" in best.failure
    assert not best.listing.startswith(f"Compile {case}.")


def test_a_fault_that_the_verifier_finds_keeps_only_its_rewrite(measured, tmp_path):
    best = shrunk(measured, "Sums.unlinked(I[I)I", tmp_path)
    assert "wrong multiplicity" in best.failure
    assert ("iconst 55" in best.listing, best.bytecode_after <= 25) == (True, True)


def test_a_regression_is_shrunk_with_its_profile(measured, tmp_path, monkeypatch):
    monkeypatch.setattr(command, "workers", lambda _: pytest.fail("it was shrunk twice"))
    best = shrunk(measured, GROWS, tmp_path)
    assert best.failure.startswith("its code size is")
    assert GROWS in json.loads((tmp_path / "profile-0.json").read_text())["methods"]

    answer = json.loads(
        run("shrink", measured[1].job, GROWS, "--output", tmp_path, "--format", "json").stdout
    )
    assert (answer["method"], answer["bytecode_after"]) == (GROWS, best.bytecode_after)
    assert answer["bytecode_after"] <= 5 < answer["bytecode_before"]
    (other := tmp_path / "other").mkdir()
    (other / "Sums.class").write_text("mine")
    assert "Sums.class is in the way" in str(
        run("shrink", measured[1].job, GROWS, "--output", other).exception
    )


def test_cancelling_keeps_the_best_so_far_and_shrinking_again_goes_on(measured, tmp_path, monkeypatch):
    lab, report, _ = measured
    wanted, save = ShrinkRequest(name=CRASHES), search.Search._report

    def save_and_cancel(*arguments, **options):
        save(*arguments, **options)
        if (best := lab.call(shrinks.report, report.job, wanted).best).bytecode_after < best.bytecode_before:
            lab.call(shrinks.cancel, report.job, wanted)

    with monkeypatch.context() as patch:
        patch.setattr(search, "_SAVE_SECONDS", 0)
        patch.setattr(search.Search, "_report", save_and_cancel)
        assert [lab.call(shrinks.start, report.job, wanted).status for _ in range(2)] == ["queued"] * 2
        assert lab.work() == 1
    early = lab.call(shrinks.report, report.job, wanted)
    assert (early.status, early.best.is_smallest) == ("cancelled", False)
    page = create_app().test_client().get(f"/jobs/{report.job}/shrink", query_string={"name": CRASHES}).text
    assert "The best test so far" in page

    best = shrunk(measured, CRASHES, tmp_path)
    assert (
        best.bytecode_after < early.best.bytecode_after < early.best.bytecode_before == best.bytecode_before
    )


@pytest.mark.parametrize(
    ("case", "refusal"),
    [
        ("Sums.<init>()V", "shows nothing to shrink"),
        ("Nothing", "has no result"),
        ("checks:ints/x", "no failed check"),
    ],
)
def test_a_case_with_nothing_to_shrink_is_refused(measured, case, refusal):
    lab, report, _ = measured
    with pytest.raises(LabError, match=refusal):
        lab.call(shrinks.start, report.job, ShrinkRequest(name=case))


@pytest.mark.slow
def test_a_failure_on_a_jdks_library_is_shrunk_without_it_where_it_can_be(measured, tmp_path):
    lab, _, checkout = measured
    classes = compile_java("class Plain { static int hash(int x, int y) { return (x ^ y) * 31 + y; } }")
    lab.call(corpora.add, corpora.CorpusRequest("plain", [classes], jdk=default_jdk().home))
    report = lab.compare(diff=(PLANTED / "times-31-is-33.diff").read_text(), corpora=["plain"])
    assert shrunk((lab, report, checkout), "checks:calls/Plain.hash(II)I", tmp_path).bytecode_after == 5
    assert not (tmp_path / kits.LIBRARY).exists()
    assert run("repeat", tmp_path).exit_code == 1
