"""Taking back a bad commit, and with it whatever that commit gained."""

import itertools
import json

import pytest

from lab.service.jobs import imports
from lab.service.jobs.imports import ImportRequest
from lab.service.nightly import schedules
from lab.service.triage import alerts
from lab.store.models import AlertState
from tests.scripted.fixtures import only_sqlite
from tests.scripted.nights import states

pytestmark = only_sqlite

GOOD, BAD = '"verify_checks": size,', '"verify_checks": size // 2, "code_size": size * 9,'


@pytest.fixture
def night(scripted_lab, checkout):
    def run(*edit):
        if edit:
            checkout.edit(*edit, "subject.py")
            checkout.commit("Change it")
        job = scripted_lab.call(schedules.run_now, 1)
        scripted_lab.work()
        return scripted_lab.report(job.id)

    run()
    return run


@pytest.fixture
def imported(scripted_lab):
    numbers = itertools.count()

    def store(size, seconds):
        times = [seconds - 0.01, seconds, seconds + 0.01]
        report = {"tests": [{"name": "t", "code_size": size, "execution_time": times}]}
        request = ImportRequest(subject="s", rev=f"r{next(numbers)}")
        job, _ = scripted_lab.call(imports.store, request, "r.json", json.dumps(report).encode())
        return scripted_lab.report(job.id).verdict

    store(4000, 20)
    return store


def test_an_exact_revert_is_a_recovery_as_a_patch_and_as_a_night(scripted_lab, checkout, night):
    assert night(GOOD, BAD).metrics["verify_checks"].verdict == "improvement"
    assert scripted_lab.compare(diff=checkout.diff(BAD, GOOD, "subject.py")).verdict == "improvement"
    reverted = night(BAD, GOOD)
    assert reverted.headline.startswith("Improvement: code size -")
    assert "Back at the last good values: verifier checks +" in reverted.headline
    assert reverted.changes[0].metric == "code_size"
    assert states(scripted_lab) == ["recovered"]
    assert scripted_lab.compare(base="HEAD~1").verdict == "improvement", "also once the alert has closed"
    assert night(GOOD, BAD).verdict == "regression", "to land it again is no revert"


@pytest.mark.usefixtures("quick_pairs")
def test_a_revert_of_a_slowdown_is_known_by_its_source(scripted_lab, night, monkeypatch):
    monkeypatch.setenv("LAB_TIMING_SECONDS", "300")
    good, bad = "self.seconds(case, size)}", '1.2 * self.seconds(case, size), "verify_checks": size // 2}'
    assert night(good, bad).headline.startswith("Regression: compile time")
    assert night(bad, good).verdict == "improvement"
    assert states(scripted_lab) == ["recovered"]


@pytest.mark.parametrize(
    ("steps", "verdict"),
    [
        ([(3000, 30), (4000, 20)], "improvement"),  # A noisy loss, and an exact gain.
        ([(6000, 10), (4000, 20)], "improvement"),  # The other way round.
        ([(3000, 30), (2000, 40), (4000, 20)], "improvement"),  # Two at once.
        ([(3000, 30), (4500, 20)], "regression"),  # Past the last good value.
        ([(3000, 30), (4000, 29)], "regression"),  # The gain goes, and the loss stays.
        ([(4000, 30), (3000, 30), (4000, 20)], "regression"),  # The gain was another commit's.
    ],
)
def test_only_what_the_bad_commit_gained_may_go_with_it(imported, steps, verdict):
    assert [imported(*step) for step in steps][-1] == verdict


def test_an_accepted_trade_is_the_new_good(scripted_lab, imported):
    imported(3000, 30)
    scripted_lab.call(alerts.set_state, 1, AlertState.ACCEPTED)
    assert imported(4000, 20) == "regression"


def test_a_lost_metric_alerts_until_it_is_back(scripted_lab, night):
    assert night(GOOD, '"checks": size,').headline.startswith("Regression: 1 metric lost.")
    night()
    assert states(scripted_lab) == ["open"]
    night('"checks": size,', GOOD)
    assert states(scripted_lab) == ["recovered"]


def test_to_undo_a_miscompile_may_cost_the_size_that_it_saved(scripted_lab, checkout, night, monkeypatch):
    monkeypatch.setenv("LAB_CHECKS", "calls")
    right, wrong = 'GREETING = "hello"', 'GREETING = "hello"\nEXPANSION, MISCOMPILED = 3, ["p/Util.small()V"]'
    checkout.edit(right, wrong)
    checkout.commit("Leave out what is needed")
    assert night().headline.startswith("Regression: 1 check of compiled code failed.")
    no_revert = checkout.diff("size * tuning.EXPANSION", "size * 4", "subject.py")
    assert scripted_lab.compare(diff=no_revert).verdict == "regression"
    undone = scripted_lab.compare(diff=checkout.diff(wrong, right))
    assert undone.headline == "No new regression. Back at the last good values: code size +33.33%."
