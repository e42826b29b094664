"""Histories in which the first bad commit on the first-parent line is the wrong answer."""

from itertools import pairwise

import pytest

from lab.errors import LabError
from lab.service.jobs import submission
from lab.service.measure import runs
from lab.service.nightly import bisections, nights, schedules
from lab.service.triage import alerts
from lab.web.app import create_app
from tests.scripted.fixtures import only_sqlite
from tests.scripted.nights import SIZE, commit, harmless, night, the_alert

pytestmark = only_sqlite


def searched(lab, job):
    nights.follow_up()
    lab.work()
    return lab.report(job).bisection


@pytest.mark.parametrize("is_in_the_branch", [True, False])
def test_main_fast_forwards_to_a_branch_that_has_merged_it(scripted_lab, checkout, is_in_the_branch):
    checkout.git("branch", "topic")
    commit(
        checkout, "EXPANSION = 4", "EXPANSION = 2"
    )  # Beside this gain, every commit of the branch looks bad.
    night(scripted_lab)
    checkout.git("switch", "--quiet", "topic")
    commit(checkout, '"""A "class file"', '"""One "class file"', "subject.py")
    if is_in_the_branch:
        culprit = commit(checkout, SIZE, f"{SIZE} + 100", "subject.py")
    commit(checkout, '"""One "class file"', '"""Any "class file"', "subject.py")
    checkout.git("merge", "--quiet", "--no-edit", "main")
    if not is_in_the_branch:
        culprit = commit(checkout, SIZE, f"{SIZE} + 100", "subject.py")
    checkout.git("switch", "--quiet", "main")
    checkout.git("merge", "--quiet", "--ff-only", "topic")
    night(scripted_lab)
    assert the_alert(scripted_lab).culprits == [culprit]


def test_of_two_bad_commits_the_one_that_was_not_reverted_is_named(scripted_lab, checkout):
    night(scripted_lab)
    harmless(checkout)
    commit(checkout, "EXPANSION = 4", "EXPANSION = 5")
    for old, new in pairwise(range(100, 104)):
        commit(checkout, f"PACE = {old}", f"PACE = {new}")
    commit(checkout, "EXPANSION = 5", "EXPANSION = 4")
    culprit = commit(checkout, SIZE, f"{SIZE} + size", "subject.py")
    commit(checkout, "PACE = 103", "PACE = 100")
    night(scripted_lab)
    assert the_alert(scripted_lab).culprits == [culprit]


def test_after_a_forced_push_the_alert_says_why_it_was_not_bisected(scripted_lab, checkout):
    harmless(checkout)
    night(scripted_lab)
    checkout.git("reset", "--quiet", "--hard", "HEAD~1")
    commit(checkout, "EXPANSION = 4", "EXPANSION = 5")
    night(scripted_lab)
    alert = the_alert(scripted_lab)
    assert (alert.culprits, alert.cause[:14]) == ([], "Not bisected. ")
    assert alert.cause.endswith("as happens when a history is rewritten.")


def test_a_night_that_its_machine_failed_blames_no_commit(scripted_lab, checkout):
    night(scripted_lab)
    harmless(checkout)
    job = scripted_lab.call(schedules.run_now, 1)
    scripted_lab.call(
        lambda session: runs.fail(session, session.merge(job.comparisons[0].candidate), "It died.")
    )
    scripted_lab.call(submission.driver.advance, job.id)
    found = searched(scripted_lab, job.id)
    assert (found.culprits, "did not fail in the same way" in found.cause) == ([], True)


def test_a_trend_is_bisected_on_request_and_a_drift_shows_what_each_part_added(scripted_lab, checkout):
    night(scripted_lab)
    steps = []
    for old, new in pairwise(["4", "4.005", "4.01", "4.015", "4.02"]):
        steps.append(commit(checkout, f"EXPANSION = {old}\n", f"EXPANSION = {new}\n"))
        night(scripted_lab)
    trend = the_alert(scripted_lab).job_id
    scripted_lab.call(bisections.request, trend)
    found = searched(scripted_lab, trend)
    assert found.cause == "A drift over 4 commits, with no single culprit: no part added over 25%."
    assert [(part.commits, round(part.share, 2)) for part in found.parts] == [([it], 0.25) for it in steps]
    assert (found.culprits, the_alert(scripted_lab).cause) == ([], found.cause)
    assert f"+25%: {steps[0][:10]}" in create_app().test_client().get(f"/jobs/{trend}").text


def test_only_a_regression_between_two_commits_is_bisected_and_cancelling_a_step_ends_it(
    scripted_lab, checkout
):
    commit(checkout, "EXPANSION = 4", "EXPANSION = 5")
    harmless(checkout)
    for request in ({"flags": ["-XX:-ProfileExceptionHandlers"]}, {}):
        with pytest.raises(LabError, match="no regression between two commits"):
            scripted_lab.call(bisections.request, scripted_lab.compare(**request, method="*.guarded").job)
    job = scripted_lab.compare(base="HEAD~2", method="*.large").job
    scripted_lab.call(bisections.request, job)
    nights.follow_up()
    scripted_lab.call(submission.cancel, scripted_lab.report(job).bisection.step)
    assert searched(scripted_lab, job).cause == "Bisecting was cancelled."
    scripted_lab.call(bisections.request, job)
    assert searched(scripted_lab, job).culprits == [checkout.git("rev-parse", "HEAD~1").strip()]
    assert scripted_lab.call(alerts.recent).items[0].cause.startswith("Caused by")
