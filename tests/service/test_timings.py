from datetime import timedelta

import pytest
from sqlalchemy import select, update

from lab.cli import rendering
from lab.service.jobs import stored_runs, submission
from lab.service.measure import leases
from lab.service.nightly import schedules
from lab.service.ops import sweeper
from lab.service.ops.worker import work_once
from lab.service.triage import alerts
from lab.store.columns import utcnow
from lab.store.database import transaction
from lab.store.models import Job, Run, Shard
from lab.subjects.sandbox import cpu
from lab.wording.numbers import show_timing
from tests.scripted.fixtures import OFFERS, only_sqlite


@pytest.fixture(autouse=True)
def _budget(monkeypatch):
    monkeypatch.setenv("LAB_TIMING_SECONDS", "300")  # Never reached: the scripted times are clear at once.


def until_timing(lab, **request):
    job = lab.submit(**request)
    while not lab.report(job).headline:
        assert work_once("test")
    return job


@only_sqlite
def test_a_slowdown_alerts_with_its_interval_though_nothing_exact_moved(scripted_lab, checkout):
    job = until_timing(scripted_lab, diff=checkout.diff("PACE = 100", "PACE = 110"))
    early = scripted_lab.report(job)
    assert (early.status, early.verdict, early.metrics["code_size"].verdict) == ("running", None, "unchanged")

    assert scripted_lab.work() == 2
    report = scripted_lab.report(job)
    timing = report.metrics["compile_time"].timing
    assert (report.status, report.verdict, timing.pairs, timing.cpu) == (
        "done",
        "regression",
        12,
        cpu.identity(),
    )
    assert 0.08 < timing.interval[0] < timing.change < timing.interval[1] < 0.12
    assert report.headline == f"Regression: compile time {show_timing(timing)}."
    assert f"| {show_timing(timing)} | regression |" in rendering.markdown(report)
    assert [alert.headline for alert in scripted_lab.call(alerts.unresolved)] == [report.headline]


@only_sqlite
@pytest.mark.usefixtures("quick_pairs")
def test_an_exact_regression_alerts_before_any_pair_and_cancelling_drops_them(scripted_lab, checkout):
    job = until_timing(scripted_lab, diff=checkout.diff("EXPANSION = 4", "EXPANSION = 5"))
    assert [alert.job_id for alert in scripted_lab.call(alerts.unresolved)] == [job]
    found = scripted_lab.report(job)
    scripted_lab.call(submission.cancel, job)
    assert scripted_lab.work() == 0

    report = scripted_lab.report(job)
    assert (report.status, report.verdict, report.headline) == ("cancelled", "regression", found.headline)
    assert report.notices == ["The job was cancelled, so it was not timed."]
    scripted_lab.call(submission.retry, job)
    assert scripted_lab.work() == 2
    assert (scripted_lab.report(job).status, scripted_lab.report(job).notices) == ("done", [])


@only_sqlite
@pytest.mark.usefixtures("quick_pairs")
def test_the_alerts_log_names_what_a_later_stage_has_added(scripted_lab, checkout):
    checkout.edit("PACE = 100", "PACE = 110")
    job = scripted_lab.compare(diff=checkout.diff("EXPANSION = 4", "EXPANSION = 5")).job
    [alert] = scripted_lab.call(alerts.unresolved)
    assert [it.note for it in alert.events] == [
        f"Job {job} also shows a regression: compile time on programs."
    ]


@only_sqlite
def test_a_job_that_is_cancelled_before_its_pairs_is_no_pass(scripted_lab):
    job = until_timing(scripted_lab, flags=["-XX:Rounds=2"])
    assert scripted_lab.report(job).progress.activity == "Timing, after 0 pairs"
    scripted_lab.call(submission.cancel, job)
    report = scripted_lab.report(job)
    assert (report.verdict, report.headline, report.cases.compared) == ("error", "The job was cancelled.", 7)


@only_sqlite
@pytest.mark.usefixtures("quick_pairs")
def test_retrying_a_comparison_of_stored_runs_keeps_those_two(scripted_lab):
    scripted_lab.compare(flags=["-XX:Rounds=2"], method="p/Util.*")
    scripted_lab.compare(flags=["-XX:Rounds=3"], method="*.small")
    scripted_lab.call(lambda session: session.execute(update(Run).values(reuse_key=None)))
    job = scripted_lab.call(stored_runs.compare, 1, 3).id
    scripted_lab.call(lambda session: session.execute(update(Job).filter_by(id=job).values(status="failed")))
    [again] = scripted_lab.call(submission.retry, job).comparisons
    assert (again.base_id, again.candidate_id, scripted_lab.work()) == (1, 3, 0)
    assert scripted_lab.report(job).cases.compared == 1


@only_sqlite
def test_a_night_that_is_still_being_timed_is_the_next_ones_baseline(scripted_lab, checkout):
    lab = scripted_lab
    first = lab.call(schedules.run_now, 1).id
    lab.work()
    found = lab.report(first)
    assert {found.verdict, found.metrics["compile_time"].verdict} == {"inconclusive"}, "it has no baseline"
    checkout.edit("EXPANSION = 4", "EXPANSION = 5")
    checkout.commit("Grow the code")
    regressed = lab.call(schedules.run_now, 1).id
    while not lab.report(regressed).headline:
        assert work_once("test")
    checkout.commit("Leave the compiler alone")
    after = lab.report(lab.call(schedules.run_now, 1).id)
    assert (lab.report(regressed).status, after.verdict) == ("running", "unchanged")


@only_sqlite
@pytest.mark.usefixtures("quick_pairs")
def test_one_slow_method_is_listed_among_the_changes(scripted_lab, checkout):
    report = scripted_lab.compare(diff=checkout.diff("DRAGS = {}", 'DRAGS = {"p/Main.main()V": 1.4}'))
    assert report.headline == "Regression: compile time much worse in 1 case."
    assert [(change.case, change.metric) for change in report.changes] == [("p/Main.main()V", "compile_time")]


@only_sqlite
def test_a_spent_budget_is_inconclusive_and_the_same_source_needs_no_pairs(
    scripted_lab, checkout, monkeypatch
):
    monkeypatch.setenv("LAB_TIMING_SECONDS", "0.001")
    report = scripted_lab.compare(flags=["-XX:Rounds=2"])
    assert (report.verdict, report.metrics["compile_time"].verdict) == ("unchanged", "inconclusive")

    checkout.commit("Leave the compiler alone")
    same = scripted_lab.report(scripted_lab.submit())
    assert (same.status, same.metrics["compile_time"].verdict) == ("done", "unchanged")


def test_pairs_are_fenced_and_when_they_fail_the_exact_verdict_stands(scripted_lab):
    job = until_timing(scripted_lab, flags=["-XX:Rounds=2"])
    for _ in range(leases.MAX_ATTEMPTS):
        with transaction() as session:
            lease = leases.claim(session, "frozen", OFFERS)
            assert session.scalar(select(Shard.stage)) == "time"
            session.execute(update(Shard).values(lease_expires_at=utcnow() - timedelta(seconds=1)))
        sweeper.sweep()
        with pytest.raises(leases.LeaseLost):
            scripted_lab.call(leases.complete, lease, {}, 0)
    assert scripted_lab.work() == 1, "the programs are still judged"
    report = scripted_lab.report(job)
    assert (report.verdict, report.metrics["compile_time"].verdict) == ("unchanged", "inconclusive")
    assert report.notices[-1].startswith("programs v1 was not timed. A shard was tried 3 times.")
    assert scripted_lab.report(scripted_lab.submit(flags=["-XX:Rounds=2"])).headline, "the runs are kept"


@only_sqlite
@pytest.mark.usefixtures("quick_pairs")
def test_only_a_compiler_too_old_to_promise_a_metric_may_lose_it(scripted_lab, checkout):
    checkout.edit('["call"]', '["call", "estimated_cost", "run_time"]')
    checkout.edit('"irreducible": int', '"estimated_cost": 9, "irreducible": int', "subject.py")
    checkout.commit("Report costs")
    checkout.edit('"estimated_cost": 9, ', "", "subject.py")
    lost = scripted_lab.compare(diff=checkout.diff('metrics["run_time"] = 0.1', "", "subject.py"))
    assert lost.headline.startswith("Regression: 2 metrics lost.")
    old = scripted_lab.compare(rev="HEAD~1", base="HEAD")
    assert (old.verdict, [gap.metric for gap in old.gaps]) == ("unchanged", ["estimated_cost"])


@only_sqlite
@pytest.mark.usefixtures("quick_pairs")
def test_a_programs_counts_decide_unless_the_clock_must(scripted_lab, checkout):
    def run_time(metrics):
        edit = 'metrics["run_time"] = 0.1', f"metrics |= {metrics}", "subject.py"
        found = scripted_lab.compare(diff=checkout.diff(*edit)).metrics["run_time"]
        return found.verdict, round(found.timing.change, 3), bool(found.timing.pairs)

    assert run_time({"run_time": 0.5}) == ("unchanged", 0, False)
    assert run_time({"run_time": 0.1, "instructions": 1100}) == ("regression", 0.1, False)
    assert run_time({"run_time": 0.12, "instructions": 10}) == ("regression", 0.2, True)
