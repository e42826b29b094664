from itertools import pairwise

import pytest

from lab.service.catalog import corpora
from lab.service.catalog.corpora import CorpusRequest
from lab.service.jobs import lists
from lab.service.nightly import levels, schedules, trends
from lab.service.nightly.schedules import ScheduleRequest
from lab.service.triage import alerts
from lab.store.models import AlertState
from tests.scripted.fixtures import PROGRAMS, Checkout, only_sqlite, write_jar
from tests.scripted.nights import SIZE, commit, harmless, night, the_alert


def test_bisecting_steps_over_a_broken_commit_and_a_small_loss(scripted_lab, checkout):
    night(scripted_lab)
    commit(checkout, "EXPANSION = 4", "EXPANSION = 4.1")
    commit(checkout, "PACE = 100", "PACE = = 100")
    commit(checkout, "PACE = = 100", "PACE = 100")
    culprit = commit(checkout, "EXPANSION = 4.1", "EXPANSION = 5")
    checkout.commit("Leave the compiler alone")
    harmless(checkout)
    commit(checkout, "PACE = 100", "PACE = = 100")
    commit(checkout, "PACE = = 100", "PACE = 100")
    regression = night(scripted_lab)

    alert = the_alert(scripted_lab)
    assert (alert.job_id, alert.culprits) == (regression.job, [culprit])
    assert alert.cause == f'Caused by {culprit[:10]} "Make it EXPANSION = 5".'
    assert "failed" in [job.status for job in scripted_lab.call(lists.recent).items]


@only_sqlite
def test_a_broken_commit_before_the_first_bad_one_is_named_with_it(scripted_lab, checkout):
    night(scripted_lab)
    harmless(checkout)
    suspects = [commit(checkout, "EXPANSION = 4", "EXPANSION = = 5"), commit(checkout, "= = 5", "= 5")]
    night(scripted_lab)
    assert the_alert(scripted_lab).culprits == suspects
    assert the_alert(scripted_lab).cause.startswith("Caused by one of 2 commits")


@only_sqlite
def test_a_failure_is_bisected_on_its_own_case_without_writing_to_the_checkout(
    scripted_lab, checkout, tmp_path
):
    def files():
        return {path: path.stat().st_mtime_ns for path in checkout.root.rglob("*")}

    upstream = Checkout(tmp_path / "upstream")
    checkout.git("clone", "--quiet", "--no-hardlinks", ".", str(upstream.root))
    checkout.git("remote", "add", "origin", "../upstream")
    untouched = files()
    scripted_lab.call(schedules.save, ScheduleRequest(ref="origin/main"), 1)
    night(scripted_lab)
    harmless(upstream)
    culprit = commit(upstream, '"hello"', '"goodbye"')
    harmless(upstream)
    night(scripted_lab)

    assert the_alert(scripted_lab).culprits == [culprit]
    assert scripted_lab.report(scripted_lab.call(lists.recent).items[0].id).progress.total == 2
    assert files() == untouched


@only_sqlite
def test_drift_alerts_once_and_closes_when_it_is_undone(scripted_lab, checkout):
    sizes = ["4", "4.012", "4.024", "4.036", "4.048"]  # 0.3% a night.
    night(scripted_lab)
    for count, (old, new) in enumerate(pairwise(sizes)):
        commit(checkout, f"EXPANSION = {old}\n", f"EXPANSION = {new}\n")
        assert night(scripted_lab).verdict == "unchanged"
        assert scripted_lab.call(alerts.recent).total == min(count, 1)
    alert = the_alert(scripted_lab)
    assert (alert.headline, alert.job.title) == (
        "Regression: code size +0.60%.",
        "nightly: code size since job 1",
    )

    commit(checkout, "4.048", "4")
    assert night(scripted_lab).verdict == "improvement"
    assert the_alert(scripted_lab).state is AlertState.RECOVERED


@only_sqlite
@pytest.mark.parametrize(("edited", "alert_count"), [(False, 1), (True, 0)])
def test_one_method_that_creeps_alerts_unless_it_was_edited(scripted_lab, checkout, edited, alert_count):
    checkout.edit(SIZE, f'{SIZE} + (300 if "small" in case else 10**6)', "subject.py")
    commit(checkout, '"kind": "method", ', '"kind": "method", "fingerprint": "old", ', "subject.py")
    night(scripted_lab)
    commit(checkout, "(300 if", "(350 if", "subject.py")
    night(scripted_lab)
    if edited:
        checkout.edit('"old"', '"new" if "small" in case else "old"', "subject.py")
    commit(checkout, "(350 if", "(400 if", "subject.py")
    assert night(scripted_lab).verdict == "unchanged"
    assert scripted_lab.call(alerts.recent).total == alert_count


@only_sqlite
@pytest.mark.usefixtures("quick_pairs")
def test_a_timed_step_that_its_night_missed_alerts_only_when_pairs_agree(scripted_lab, checkout, monkeypatch):
    for pace in (100, 100, 100, 100, 130):
        harmless(checkout) if pace == 100 else commit(checkout, "PACE = 100", f"PACE = {pace}")
        night(scripted_lab)
    assert not scripted_lab.call(alerts.recent).total
    monkeypatch.setenv("LAB_TIMING_SECONDS", "300")
    harmless(checkout)
    assert night(scripted_lab).verdict == "unchanged"
    assert the_alert(scripted_lab).headline.startswith("Regression: compile time +")
    assert the_alert(scripted_lab).job.title == "nightly: compile time since job 4"


@only_sqlite
@pytest.mark.usefixtures("quick_pairs")
def test_a_slowdown_is_bisected_with_pairs(scripted_lab, checkout, monkeypatch):
    monkeypatch.setenv("LAB_TIMING_SECONDS", "300")
    night(scripted_lab)
    commit(checkout, "What", "All")
    commit(checkout, "All", "What")  # The baseline's source again, which needs no pairs to be found good.
    culprit = commit(checkout, "PACE = 100", "PACE = 110")
    harmless(checkout)
    night(scripted_lab)
    assert the_alert(scripted_lab).culprits == [culprit]


@only_sqlite
def test_an_accepted_failure_is_not_what_gets_bisected(scripted_lab, checkout):
    night(scripted_lab)
    commit(checkout, '"hello"', '"goodbye"')
    scripted_lab.compare()
    scripted_lab.call(alerts.set_state, 1, AlertState.ACCEPTED)
    culprit = commit(checkout, "EXPANSION = 4", "EXPANSION = 5")
    night(scripted_lab)
    assert scripted_lab.call(alerts.recent).items[0].culprits == [culprit]


@only_sqlite
def test_a_trial_of_the_same_commit_leaves_a_trends_alert_to_its_history(scripted_lab, checkout, tmp_path):
    night(scripted_lab)
    for old, new in pairwise(["4", "4.012", "4.024"]):
        commit(checkout, f"EXPANSION = {old}\n", f"EXPANSION = {new}\n")
        night(scripted_lab)
    check = the_alert(scripted_lab).job_id
    scripted_lab.call(corpora.add, CorpusRequest("other", [write_jar(tmp_path / "other.jar", PROGRAMS)]))
    assert scripted_lab.compare(base="HEAD~2", corpora=["other"]).verdict == "regression"
    assert the_alert(scripted_lab).job_id == check
    commit(checkout, "4.024", "4")
    night(scripted_lab)
    assert the_alert(scripted_lab).state is AlertState.RECOVERED


@only_sqlite
def test_a_method_that_a_new_corpus_version_added_is_watched_from_then_on(scripted_lab, checkout, tmp_path):
    commit(checkout, SIZE, f'{SIZE} + (300 if "added" in case else 10**6)', "subject.py")
    scripted_lab.call(corpora.add, CorpusRequest("own", [write_jar(tmp_path / "1.jar", PROGRAMS)]))
    scripted_lab.call(schedules.save, ScheduleRequest(corpora=["own"]), 1)
    night(scripted_lab)
    larger = write_jar(tmp_path / "2.jar", {**PROGRAMS, "p/New.class": {"added()V": 2}})
    scripted_lab.call(corpora.add, CorpusRequest("own", [larger]))
    since = night(scripted_lab).job
    for old, new in pairwise([300, 350, 400]):
        commit(checkout, f"({old} if", f"({new} if", "subject.py")
        assert night(scripted_lab).verdict == "unchanged"
    assert the_alert(scripted_lab).job.title == f"nightly: code size since job {since}"


@only_sqlite
def test_a_night_that_cannot_be_followed_up_says_so_and_holds_up_no_other(
    scripted_lab, checkout, monkeypatch
):
    def broken(_session, job):
        raise KeyError(job.id)

    monkeypatch.setattr(trends, "examine", broken)
    first = night(scripted_lab)
    culprit = commit(checkout, "EXPANSION = 4", "EXPANSION = 5")
    night(scripted_lab)
    assert first.notices == ["The lab failed to look into this: KeyError(1)."]
    assert the_alert(scripted_lab).culprits == [culprit]


@only_sqlite
def test_a_bisection_that_breaks_ends_and_says_so(scripted_lab, checkout, monkeypatch):
    night(scripted_lab)
    commit(checkout, "EXPANSION = 4", "EXPANSION = 5")
    harmless(checkout)
    monkeypatch.setattr(levels, "of_step", lambda *_: 1 / 0)
    night(scripted_lab)
    alert = the_alert(scripted_lab)
    assert (alert.culprits, "ZeroDivisionError" in alert.cause) == ([], True)
