"""What becomes of an alert, over nights and patches of the scripted compiler."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import pytest

from lab.analysis.metrics import METRICS
from lab.service.catalog import corpora, tolerances
from lab.service.catalog.corpora import CorpusRequest
from lab.service.catalog.tolerances import Limits
from lab.service.jobs import driver
from lab.service.nightly import schedules
from lab.service.ops import sweeper
from lab.service.triage import alerts
from lab.store.models import AlertState, Run
from tests.scripted.fixtures import PROGRAMS, only_sqlite, write_jar
from tests.scripted.nights import states

NO_PRUNING = "-XX:-ProfileExceptionHandlers"


@pytest.fixture
def night(scripted_lab, checkout):
    def run(*edit):
        if edit:
            checkout.edit(*edit)
            checkout.commit(f"Change to {edit[1]}")
        job = scripted_lab.call(schedules.run_now, 1)
        scripted_lab.work()
        return scripted_lab.report(job.id)

    run()
    return run


def accept(lab):
    lab.call(alerts.set_state, lab.call(alerts.recent).items[0].id, AlertState.ACCEPTED)


def test_an_alert_outlasts_quiet_nights_and_a_partial_mend_and_closes_on_recovery(scripted_lab, night):
    night("= 4", "= 6")
    assert (night().verdict, night("= 6", "= 5").verdict) == ("unchanged", "improvement")
    assert states(scripted_lab) == ["open"]
    mended = night("= 5", "= 4")
    [alert] = scripted_lab.call(alerts.recent).items
    assert (alert.state, alert.note, alert.set_by) == (
        "recovered",
        f"Job {mended.job} no longer shows it.",
        None,
    )


@only_sqlite
def test_failures_recover_too_and_only_when_all_is_well(scripted_lab, night):
    night('"hello"', '"goodbye"')
    night("= 4", "= = 4")
    assert states(scripted_lab) == ["open", "open"]
    night("= = 4", "= 4")
    assert states(scripted_lab) == ["open", "recovered"]
    night('"goodbye"', '"hello"')
    assert states(scripted_lab) == ["recovered", "recovered"]


@only_sqlite
def test_a_night_that_could_not_be_submitted_recovers_with_the_next(scripted_lab, night):
    [schedule] = scripted_lab.call(schedules.every)
    scripted_lab.call(alerts.raise_unsubmitted, schedule, "No network.")
    night()
    assert states(scripted_lab) == ["recovered"]


def test_an_accepted_change_stays_accepted_when_rebased_and_merged(scripted_lab, checkout, night):
    assert scripted_lab.compare(diff=checkout.diff("= 4", "= 5")).verdict == "regression"
    accept(scripted_lab)
    night("What the", "All that the")
    rebased = scripted_lab.compare(diff=checkout.diff("= 4", "= 5"))
    assert (rebased.verdict, rebased.metrics["code_size"].verdict) == ("unchanged", "unchanged")
    assert rebased.headline == "No new regression. Accepted earlier: code size +25.00%."
    assert scripted_lab.compare(diff=checkout.diff("= 4", "= 5.1")).verdict == "regression"

    assert night("= 4", "= 5").verdict == "unchanged"
    assert states(scripted_lab) == ["accepted", "open"]
    assert night("= 5", "= 6").verdict == "regression", "the same step again is further worsening"


@only_sqlite
def test_an_acceptance_covers_nothing_else_and_ends_when_the_history_improves(scripted_lab, night):
    night("= 4", "= 5")
    accept(scripted_lab)
    night("= 5", "= 3")
    assert night("= 3", "= 4").verdict == "regression"
    accept(scripted_lab)
    other = scripted_lab.compare(base="HEAD~1", flags=[NO_PRUNING])
    assert other.metrics["pruning_rate"].verdict == other.metrics["code_size"].verdict == "regression"


@only_sqlite
def test_an_accepted_failure_and_ratio_stay_accepted_until_reopened(scripted_lab, checkout):
    flags = [NO_PRUNING, "-XX:Misbehave=bailout,p/Util.small()V"]
    scripted_lab.compare(flags=flags)
    accept(scripted_lab)
    checkout.commit("Something else")
    assert scripted_lab.compare(flags=flags).headline.startswith(
        "No new regression. Accepted earlier: 1 case"
    )
    assert scripted_lab.compare(flags=["-XX:Misbehave=crash,p/Util.small()V"]).verdict == "regression"
    scripted_lab.call(alerts.set_state, 1, AlertState.OPEN)
    assert scripted_lab.compare(flags=flags).verdict == "regression"


def test_redelivery_makes_no_second_alert_and_undoes_no_decision(scripted_lab):
    job = scripted_lab.compare(flags=[NO_PRUNING]).job
    scripted_lab.call(alerts.set_state, 1, AlertState.INVALID)
    with ThreadPoolExecutor(4) as workers:
        list(workers.map(lambda _: (scripted_lab.call(driver.advance, job), sweeper.sweep()), range(4)))
    assert scripted_lab.compare(flags=[NO_PRUNING]).verdict == "regression"
    assert states(scripted_lab) == ["invalid"]


def test_the_metrics_that_a_run_declared_come_back_from_json_as_they_were():
    stored = json.loads(json.dumps([asdict(metric) for metric in METRICS.values()]))
    assert tolerances.declared(Run(metrics=stored)) == METRICS


def test_tolerances_are_for_one_metric_and_can_be_taken_back(scripted_lab):
    loose = Limits(run_tolerance=0.05, case_tolerance=0.6, case_minimum=0)
    for _ in range(2):
        scripted_lab.call(tolerances.save, "programs", "code_size", loose)
    assert scripted_lab.call(tolerances.metrics_of, "another")["code_size"].run_tolerance == 0.005
    metrics = scripted_lab.compare(flags=[NO_PRUNING]).metrics
    assert (metrics["code_size"].verdict, metrics["pruning_rate"].verdict) == ("unchanged", "regression")
    scripted_lab.call(tolerances.save, "programs", "code_size", None)
    assert scripted_lab.compare(flags=[NO_PRUNING]).metrics["code_size"].verdict == "regression"


@only_sqlite
def test_an_acceptance_outlasts_timing(scripted_lab, checkout, monkeypatch):
    request = {"diff": checkout.diff("= 4", "= 5"), "method": "*.small"}
    scripted_lab.compare(**request)
    accept(scripted_lab)
    monkeypatch.setenv("LAB_TIMING_SECONDS", "0.01")
    assert scripted_lab.compare(**request).headline.startswith("No new regression. Accepted earlier")
    assert states(scripted_lab) == ["accepted"]


@only_sqlite
def test_measuring_one_case_again_neither_narrows_nor_reopens_the_alert(scripted_lab, checkout):
    for edit in (("= 4", "= 2"), ("= 2", "= 4")):
        checkout.edit(*edit)
        checkout.commit("Tune")
    diff = checkout.diff("= 4", "= 5")
    whole = scripted_lab.compare(diff=diff).job
    scripted_lab.compare(diff=diff, method="*.small")
    accept(scripted_lab)
    assert scripted_lab.compare(diff=diff).verdict == "unchanged"
    assert scripted_lab.compare(diff=diff, method="*.large", base="HEAD~1").verdict == "regression"
    assert [(alert.job_id, alert.state) for alert in scripted_lab.call(alerts.recent).items] == [
        (whole, "accepted")
    ]


@only_sqlite
def test_what_only_a_one_off_job_found_does_not_keep_a_nights_alert_open(
    scripted_lab, checkout, night, tmp_path
):
    scripted_lab.call(corpora.add, CorpusRequest("other", [write_jar(tmp_path / "other.jar", PROGRAMS)]))
    checkout.edit("= 4", "= 5")
    checkout.commit("Grow")
    scripted_lab.compare(corpora=["other"])
    night()
    night("= 5", "= 4")
    assert states(scripted_lab) == ["recovered"]


@only_sqlite
def test_an_acceptance_ends_when_its_one_case_is_mended(scripted_lab, checkout, night):
    checkout.edit(
        "size * tuning.EXPANSION", 'tuning.EXPANSION * 100 if "small" in case else 10**6', "subject.py"
    )
    night("What", "All")
    assert night("= 4", "= 6").verdict == "regression"
    accept(scripted_lab)
    assert night("= 6", "= 4").verdict == "unchanged", "the total hardly moves"
    assert night("= 4", "= 6").verdict == "regression"


@only_sqlite
def test_a_night_that_fails_alerts_though_its_patch_had_an_accepted_alert(
    scripted_lab, checkout, night, tmp_path
):
    checkout.edit("def open(self, classes,", "def open(self, classes, classpath=(),", "subject.py")
    checkout.edit("self.profiled =", "assert not classpath\n        self.profiled =", "subject.py")
    night("= 4", "= 5")
    accept(scripted_lab)
    jar = write_jar(tmp_path / "more.jar", PROGRAMS)
    scripted_lab.call(corpora.add, CorpusRequest("other", [jar], [jar]))
    scripted_lab.call(schedules.add_to_nightly, "other")
    assert night().verdict == "error"
    assert states(scripted_lab) == ["accepted", "open"]
