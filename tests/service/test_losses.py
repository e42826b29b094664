"""Acceptance and recovery of timed and of noisy metrics."""

import pytest

from lab.service.jobs import imports, lists
from lab.service.jobs.imports import ImportRequest
from lab.service.nightly import nights, schedules
from lab.service.triage import alerts
from lab.store.models import AlertState
from tests.scripted.fixtures import only_sqlite
from tests.scripted.nights import states
from tests.subjects.imported.files import benchmark, jmh, score

pytestmark = only_sqlite


@pytest.fixture
def timing(monkeypatch, quick_pairs):
    return lambda on: monkeypatch.setenv("LAB_TIMING_SECONDS", "300" if on else "0")


@pytest.fixture
def night(scripted_lab, checkout):
    def run(old="GREETING =", new="# A remark.\nGREETING ="):
        checkout.edit(old, new)
        checkout.commit("Change it")
        job = scripted_lab.call(schedules.run_now, 1).id
        scripted_lab.work()
        nights.follow_up()
        return scripted_lab.report(job)

    run()
    return run


@pytest.fixture
def imported(scripted_lab):
    def store(*levels, base=None):
        rev = f"r{scripted_lab.call(lists.recent).total}"
        data = jmh(*(benchmark(f"p.B.m{n}", score("ops/s", [x - 1, x, x + 1])) for n, x in enumerate(levels)))
        job, _ = scripted_lab.call(
            imports.store, ImportRequest(subject="s", rev=rev, base=base), "r.json", data
        )
        return scripted_lab.report(job.id).verdict

    store(1000, 1000)
    return store


@pytest.mark.slow
def test_an_accepted_slowdown_covers_that_change_and_no_other(scripted_lab, checkout, night, timing):
    for _ in range(3):
        night()
    timing(True)
    assert scripted_lab.compare(diff=checkout.diff("PACE = 100", "PACE = 110")).verdict == "regression"
    scripted_lab.call(alerts.set_state, 1, AlertState.ACCEPTED)
    unrelated = checkout.diff("size * tuning.PACE", "size * 1.08 * tuning.PACE", "subject.py")
    assert scripted_lab.compare(diff=unrelated).verdict == "regression"

    checkout.edit("What the", "All that the")
    merged = night("PACE = 100", "PACE = 110")
    assert merged.headline.startswith("No new regression. Accepted earlier: compile time")
    timing(False)
    last = [night() for _ in range(2)][-1]
    assert scripted_lab.call(lists.recent).items[0].id == last.job, "it does not come back as a trend"
    assert states(scripted_lab) == ["accepted", "open"]


def test_taking_back_the_second_of_two_slowdowns_leaves_the_first_open(scripted_lab, night, timing):
    timing(True)
    night("PACE = 100", "PACE = 108")
    night("PACE = 108", "PACE = 118")
    night("PACE = 118", "PACE = 108")
    assert states(scripted_lab) == ["open", "recovered"]


def test_a_slow_method_recovers_once_three_runs_find_it_quick(scripted_lab, checkout, night, timing):
    slow = 'DRAGS = {"p/Util.small()V": 7}'
    timing(True)
    assert night("DRAGS = {}", slow).headline == "Regression: compile time much worse in 1 case."
    timing(False)
    seen = []
    for edit in ((), (slow, "DRAGS = {}"), (), ()):
        night(*edit)
        seen += states(scripted_lab)
    assert seen == ["open", "open", "open", "recovered"]


def test_a_noisy_loss_recovers_when_its_own_cases_are_half_way_back(scripted_lab, imported):
    assert [imported(500, 1000), imported(650, 1000), imported(650, 3000)] == [
        "regression",
        *["improvement"] * 2,
    ]
    assert states(scripted_lab) == ["open"]
    imported(800, 3000)
    assert states(scripted_lab) == ["recovered"]


def test_a_noisy_loss_that_fades_too_slowly_for_any_night_recovers_too(scripted_lab, imported):
    imported(940, 1000)
    for level in (*range(942, 972, 2), 972):
        assert imported(level, 1000) == "unchanged"
    assert states(scripted_lab) == ["open"]
    imported(974, 1000)
    assert states(scripted_lab) == ["recovered"]


def test_a_noisy_acceptance_is_of_a_level_until_the_history_leaves_it(scripted_lab, imported):
    imported(800, 1000)
    scripted_lab.call(alerts.set_state, 1, AlertState.ACCEPTED)
    assert imported(790, 1000, base="r0") == "unchanged"
    assert imported(640, 1000) == "regression", "further worsening"
    assert imported(1000, 800, base="r0") == "regression", "as large, in another case"
    assert imported(800, 1000, base="r0") == "unchanged"
    imported(1000, 1000)
    assert imported(800, 1000) == "regression"
