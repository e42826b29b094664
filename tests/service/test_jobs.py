import pytest
from sqlalchemy import func, select

from lab.errors import LabError
from lab.service.catalog import corpora
from lab.service.catalog.corpora import CorpusRequest
from lab.service.jobs import lists, submission
from lab.service.jobs.progress import Progress
from lab.service.results import differences
from lab.service.triage import alerts
from lab.store.database import get, transaction
from lab.store.models import AlertState, Base, Comparison, Run
from tests.scripted.fixtures import CASES, only_sqlite, write_jar

NO_PRUNING = "-XX:-ProfileExceptionHandlers"


def row_counts(session):
    return {
        table.name: session.scalar(select(func.count()).select_from(table))
        for table in Base.metadata.sorted_tables
    }


def test_a_regression_is_measured_explained_and_alerted_once(scripted_lab):
    report = scripted_lab.compare(flags=[NO_PRUNING])

    assert (report.status, report.verdict) == ("done", "regression")
    assert (
        report.headline
        == "Regression: pruning rate 50% → 0%; code size +3.89%; allocation 0 bytes → 24 bytes."
    )
    assert (report.cases.compared, report.cases.changed, report.cases.failed) == (CASES, 2, 0)
    assert [(change.case, change.metric, change.base, change.candidate) for change in report.changes] == [
        ("p/Main", "allocated_bytes", 0, 24),
        ("p/Main.guarded(I)I", "pruning_rate", 0.5, 0),
        ("p/Main.guarded(I)I", "code_size", 200, 300),
    ]
    assert report.metrics["freq_accuracy_observed"].candidate == 0.75
    assert report.metrics["compile_time"].verdict == "inconclusive"
    assert report.progress == Progress(2 * CASES, 2 * CASES, "Done")

    again = scripted_lab.report(scripted_lab.submit(flags=[NO_PRUNING]))
    assert (again.status, again.changes) == ("done", report.changes), "nothing is measured twice"
    [alert] = scripted_lab.call(alerts.unresolved)
    assert (alert.job_id, alert.headline) == (report.job, report.headline)


def test_bad_submissions_get_one_message_and_store_nothing(scripted_lab, checkout):
    stale = checkout.diff("= 4", "= 5").replace("-EXPANSION = 4", "-EXPANSION = 3")
    before = scripted_lab.call(row_counts)
    for request, message in [
        ({"diff": stale}, "does not apply: patch failed: lab/compiler/tuning.py:"),
        ({"flags": ["-XX:-ProfileExceptionHandler"]}, "Did you mean ProfileExceptionHandlers"),
        ({"base_flags": ["-XX:Rounds=0"]}, "Rounds must be at least 1"),
        ({"rev": "nowhere"}, "Unknown revision 'nowhere'"),
        ({"base": "nowhere"}, "Unknown revision 'nowhere'"),
        ({"flags": [NO_PRUNING], "method": "q/*"}, "matches no case of programs"),
        ({"corpora": ["guava"]}, "no corpus 'guava'. This lab has: programs"),
        ({}, "no earlier commit"),
    ]:
        with pytest.raises(LabError, match=message):
            scripted_lab.submit(**request)
    assert scripted_lab.call(row_counts) == before


def test_a_broken_baseline_fails_the_job_and_is_named(scripted_lab, checkout):
    checkout.edit("= 4", "= = 4")
    checkout.commit("Break it")
    report = scripted_lab.compare(diff=checkout.diff("= = 4", "= 4"))
    assert (report.status, report.verdict) == ("failed", "error")
    assert report.headline == "The baseline could not be measured on programs v1."
    assert not scripted_lab.call(alerts.unresolved), "only a nightly's failure alerts"


@only_sqlite
def test_wrong_output_comes_before_smaller_code(scripted_lab, checkout):
    checkout.edit("= 4", "= 3")
    report = scripted_lab.compare(diff=checkout.diff("hello", "jello"))
    assert (report.verdict, report.metrics["code_size"].verdict) == ("regression", "improvement")
    assert (report.changes[0].case, report.changes[0].status) == ("p/Main", "wrong")
    assert report.changes[0].reason == r"line 1 of its output is 'jello\n', not 'hello\n'"


@only_sqlite
def test_a_program_without_expected_output_must_agree_with_the_baseline(scripted_lab, checkout, tmp_path):
    jar = write_jar(tmp_path / "own.jar", {"q/App.class": {"main()V": 5}})
    scripted_lab.call(corpora.add, CorpusRequest("own", [jar], mains=["q.App"]))
    report = scripted_lab.compare(corpora=["own"], diff=checkout.diff("hello", "jello"))
    assert [(change.case, change.status) for change in report.changes] == [("q/App", "wrong")]


def test_each_misbehaving_case_costs_only_itself(scripted_lab):
    faults = ["exit,p/Util.small()V", "crash,p/Main.main()V", "unprofiled,p/Main"]
    report = scripted_lab.compare(flags=[f"-XX:Misbehave={fault}" for fault in faults])
    assert (report.verdict, report.cases.failed, report.cases.compared) == ("regression", 3, CASES - 3)
    assert {change.case: change.reason for change in report.changes if change.status == "crash"} == {
        "p/Main": "while being profiled: no such native method",
        "p/Main.main()V": "as asked \0 \\ud800",
        "p/Util.small()V": "the subject exited with code 1\nthe last words",
    }


@only_sqlite
def test_a_run_with_a_timeout_is_not_used_again(scripted_lab, monkeypatch):
    request = {"flags": ["-XX:Misbehave=dawdle,p/Util.small()V"], "method": "p/Util.small"}
    scripted_lab.compare(flags=["-XX:Rounds=2"], method=request["method"])
    monkeypatch.setenv("LAB_CASE_SECONDS", "1")
    assert [change.status for change in scripted_lab.compare(**request).changes] == ["timeout"]
    assert scripted_lab.report(scripted_lab.submit(**request)).status == "queued"


@only_sqlite
def test_no_common_case_is_an_error(scripted_lab):
    report = scripted_lab.compare(flags=["-XX:Misbehave=bailout,*"], base_flags=["-XX:Misbehave=crash,*"])
    assert (report.status, report.verdict) == ("failed", "error")
    assert "No case of programs v1 succeeded on both sides" in report.error


@only_sqlite
def test_the_default_baseline(scripted_lab, checkout):
    first = checkout.git("rev-parse", "HEAD")
    fork = checkout.commit("Second")
    checkout.git("switch", "--quiet", "--create", "topic")
    checkout.commit("One step")
    tip = checkout.commit("Another")

    def baseline(**request):
        return scripted_lab.report(scripted_lab.submit(**request)).baseline

    assert baseline() == fork[:10]
    assert "The baseline is where the branch left main" in scripted_lab.report(1).notices[0]
    assert baseline(rev="main") == first[:10]
    assert baseline(flags=[NO_PRUNING]) == tip[:10]
    assert baseline(base="main~1", base_flags=[NO_PRUNING]) == f"{first[:10]} {NO_PRUNING}"


@only_sqlite
def test_without_a_repository_the_installed_compiler_is_patched(scripted_lab, checkout, monkeypatch):
    diff = checkout.diff("= 4", "= 5")
    monkeypatch.delenv("LAB_REPOSITORY")
    monkeypatch.setattr("lab.settings._ROOT", checkout.root.parent)
    report = scripted_lab.compare(diff=diff)
    assert (report.baseline, report.verdict) == ("installed", "regression")
    with pytest.raises(LabError, match="Set LAB_REPOSITORY"):
        scripted_lab.submit(rev="main")


@only_sqlite
def test_a_filter_chooses_cases_and_corpora(scripted_lab, tmp_path):
    scripted_lab.call(
        corpora.add, CorpusRequest("other", [write_jar(tmp_path / "o.jar", {"O.class": {"m()V": 1}})])
    )
    report = scripted_lab.compare(corpora=["programs", "other"], flags=[NO_PRUNING], method="*.guarded")
    assert report.cases.compared == 1
    assert report.metrics["pruning_rate"].base == 0.5, "programs are still profiled"
    assert report.notices == ["*.guarded matches no case of other."]


@only_sqlite
def test_several_corpora_add_up_and_changes_come_in_pages(scripted_lab, checkout, tmp_path):
    jar = write_jar(tmp_path / "big.jar", {"Big.class": {f"m{size}()V": size for size in range(1, 301)}})
    scripted_lab.call(corpora.add, CorpusRequest("big", [jar]))
    report = scripted_lab.compare(corpora=["programs", "big"], diff=checkout.diff("= 4", "= 6"))
    assert (report.cases.compared, report.change_count) == (300 + CASES, 300 + CASES - 1)
    assert report.metrics["code_size"].base == 4 * (45150 + 642)

    with transaction() as session:
        big = get(session, Comparison, report.corpora[1].comparison)
        last = differences.of(big, page=99, size=31)
        assert (last.number, last.total, len(last.items)) == (10, 300, 21)
        assert {change.verdict for change in last.items} == {"unchanged"}, "these grew by under 64 bytes"
        assert differences.of(big, search="BIG.m29", metric="code_size").total == 11
        assert differences.of(big, metric="deopts").total == 0


def test_cancelling_spares_a_shared_run_and_retrying_finishes_the_job(scripted_lab):
    cancelled, other = scripted_lab.submit(flags=[NO_PRUNING]), scripted_lab.submit(flags=["-XX:Rounds=2"])
    scripted_lab.call(submission.cancel, cancelled)
    scripted_lab.work()
    assert scripted_lab.report(cancelled).status == "cancelled"
    assert scripted_lab.report(other).verdict == "unchanged"
    assert scripted_lab.call(get, Run, 1).status == "cancelled"
    with pytest.raises(LabError, match="already ended"):
        scripted_lab.call(submission.cancel, other)
    with pytest.raises(LabError, match="Only a failed or cancelled job"):
        scripted_lab.call(submission.retry, other)

    scripted_lab.call(submission.retry, cancelled)
    assert scripted_lab.work() == 4, "list, profile, programs and methods, of the patch alone"
    assert scripted_lab.report(cancelled).verdict == "regression"
    assert [job.id for job in scripted_lab.call(lists.recent).items] == [other, cancelled]


@only_sqlite
def test_an_alert_that_was_dealt_with_leaves_the_front_page(scripted_lab):
    scripted_lab.compare(flags=[NO_PRUNING], method="*.guarded")
    [alert] = scripted_lab.call(alerts.unresolved)
    scripted_lab.call(alerts.set_state, alert.id, AlertState.INVALID, note="An experiment")
    assert not scripted_lab.call(alerts.unresolved)
    [kept] = scripted_lab.call(alerts.recent, state=AlertState.INVALID).items
    assert kept.note == "An experiment"
