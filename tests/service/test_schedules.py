from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from lab.errors import LabError
from lab.service.jobs import lists
from lab.service.nightly import schedules
from lab.service.nightly.cron import next_time
from lab.service.nightly.schedules import ScheduleRequest
from lab.service.results import history
from lab.service.triage import alerts
from lab.store.columns import utcnow
from tests.scripted.fixtures import Checkout, only_sqlite


def night(lab, number):
    schedules.fire_due(utcnow() + timedelta(days=number))
    lab.work()
    return lab.report(next(job.id for job in lab.call(lists.recent).items if job.night_id is None))


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        (datetime(2027, 3, 27, tzinfo=UTC), ["27 01:30", "28 01:00", "29 00:30"]),
        (datetime(2027, 10, 30, tzinfo=UTC), ["30 00:30", "31 00:30", "01 01:30"]),
    ],
)
def test_once_a_night_across_both_daylight_saving_changes(start, expected):
    due, fired = next_time("30 2 * * *", "Europe/Oslo", start), []
    for now in (start + timedelta(minutes=10 * tick) for tick in range(6 * 24 * 3)):
        if due <= now:
            fired.append(f"{now:%d %H:%M}")
            due = next_time("30 2 * * *", "Europe/Oslo", now)
    assert fired == expected


def test_a_night_made_up_in_the_repeated_hour_does_not_fire_again():
    second_ten_past_two = datetime(2027, 10, 31, 1, 10, tzinfo=UTC)
    assert next_time("30 2 * * *", "Europe/Oslo", second_ten_past_two) == datetime(
        2027, 11, 1, 1, 30, tzinfo=UTC
    )


def test_many_beats_make_up_many_missed_nights_once(scripted_lab):
    schedules.fire_due(utcnow() - timedelta(minutes=1))
    assert scripted_lab.call(lists.recent).total == 0
    later = utcnow() + timedelta(days=5)
    with ThreadPoolExecutor(4) as beats:
        list(beats.map(schedules.fire_due, [later] * 8))
    assert scripted_lab.call(lists.recent).total == 1
    [schedule] = scripted_lab.call(schedules.every)
    assert later < schedule.due_at <= later + timedelta(days=1)


def test_each_night_is_compared_with_the_last_that_succeeded(scripted_lab, checkout):
    first = night(scripted_lab, 1)
    assert first.headline == "Measured 7 cases. There is nothing earlier to compare with."
    checkout.edit("= 4", "= = 5")
    checkout.commit("Break it")
    broken = night(scripted_lab, 2)
    checkout.edit("= = 5", "= 5")
    checkout.commit("Mend it")
    grown, quiet = night(scripted_lab, 3), night(scripted_lab, 4)
    scripted_lab.compare(flags=["-XX:Rounds=2"], method="*.small")

    assert [each.verdict for each in (broken, grown, quiet)] == ["error", "regression", "unchanged"]
    assert (grown.baseline, quiet.baseline) == (first.patch, grown.patch)
    assert [alert.job_id for alert in scripted_lab.call(alerts.unresolved)] == [grown.job]
    assert scripted_lab.call(history.names) == [("nightly", "programs")]
    points = scripted_lab.call(history.series, "nightly", "programs")
    assert [point.totals["code_size"] for point in points] == [2568, 3210, 3210]
    of_case = scripted_lab.call(history.case_series, "nightly", "programs", "p/Util.small()V")
    assert [result.metrics["code_size"] for _, result in of_case] == [8, 10, 10]


@only_sqlite
def test_a_remote_ref_is_fetched_first_and_a_failed_fetch_alerts_once(scripted_lab, checkout, tmp_path):
    upstream = Checkout(tmp_path / "upstream")
    checkout.git("clone", "--quiet", ".", str(upstream.root))
    checkout.git("remote", "add", "origin", str(upstream.root))
    scripted_lab.call(schedules.save, ScheduleRequest(ref="origin/main"), 1)
    pushed = upstream.commit("News")
    assert night(scripted_lab, 1).patch == pushed[:10]

    upstream.root.rename(tmp_path / "moved")
    assert night(scripted_lab, 2).job == night(scripted_lab, 3).job == 1
    [alert] = scripted_lab.call(alerts.unresolved)
    assert alert.headline.startswith("The schedule nightly could not run. Cannot fetch origin/main")


@only_sqlite
def test_refusals(scripted_lab):
    for fields, message in [
        ({"name": "nightly"}, "is taken"),
        ({"name": "demo"}, "is taken"),
        ({"cron": "* * * * * *"}, "five fields"),
        ({"cron": "0 25 * * *"}, "Bad hour"),
        ({"time_zone": "Mars/Olympus"}, "Unknown time zone"),
        ({"time_zone": "Europe"}, "Unknown time zone"),
        ({"corpora": []}, "at least one corpus"),
        ({"corpora": ["guava"]}, "no corpus"),
        ({"ref": "nowhere"}, "Unknown revision"),
        ({"flags": ["-XX:\ud800"], "enabled": False}, "control characters"),
        ({"flags": ["-XX:+Round"]}, "Unknown flag"),
    ]:
        with pytest.raises(LabError, match=message):
            scripted_lab.call(schedules.save, ScheduleRequest(**{"name": "weekly", **fields}))


def test_a_disabled_schedule_rests_and_a_deleted_one_keeps_its_jobs(scripted_lab):
    scripted_lab.call(schedules.run_now, 1)
    scripted_lab.call(schedules.save, ScheduleRequest(name="renamed", enabled=False), 1)
    schedules.fire_due(utcnow() + timedelta(days=2))
    scripted_lab.call(schedules.delete, 1)
    [job] = scripted_lab.call(lists.recent).items
    assert (job.history, job.schedule_id) == ("renamed", None)


@only_sqlite
def test_a_schedule_that_is_made_again_goes_on_from_its_history_s_last_point(scripted_lab, checkout):
    first = night(scripted_lab, 1)
    scripted_lab.call(schedules.delete, 1)
    scripted_lab.call(schedules.save, ScheduleRequest())
    checkout.edit("= 4", "= 8")
    checkout.commit("Double the code")
    doubled = night(scripted_lab, 2)
    assert (doubled.baseline, doubled.verdict) == (first.patch, "regression")


@only_sqlite
def test_a_second_night_does_not_wait_for_the_first_to_have_it_as_its_baseline(scripted_lab, checkout):
    scripted_lab.call(schedules.run_now, 1)
    checkout.edit("= 4", "= 8")
    checkout.commit("Double the code")
    second = scripted_lab.call(schedules.run_now, 1).id
    scripted_lab.work()
    assert scripted_lab.report(second).verdict == "regression"
