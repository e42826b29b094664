import sqlite3
from contextlib import closing
from datetime import timedelta

from sqlalchemy import update

from lab.service.measure import broker
from lab.service.ops import retention
from lab.settings import settings
from lab.store import results
from lab.store.columns import utcnow
from lab.store.models import Job
from tests.scripted.fixtures import CASES, only_sqlite

BETTER = {"base_flags": ["-XX:-ProfileExceptionHandlers", "-XX:Rounds=2"], "flags": ["-XX:Rounds=2"]}


def age_every_job(lab, days):
    lab.call(lambda session: session.execute(update(Job).values(finished_at=utcnow() - timedelta(days=days))))
    retention.tidy()


def stored_cases(lab, job_id):
    [comparison] = lab.call(lambda session: session.get(Job, job_id).comparisons)
    return [len(lab.call(results.load, run)) for run in (comparison.base_id, comparison.candidate_id)]


def test_only_cases_that_nothing_points_to_expire_and_they_can_be_measured_again(scripted_lab):
    lab = scripted_lab
    one_off = lab.submit(**BETTER)
    alerted = lab.submit(flags=["-XX:-ProfileExceptionHandlers"])
    night = lab.submit_like_a_night(["-XX:Rounds=3"], history="nightly")
    sharing = lab.submit(flags=["-XX:Rounds=4"])
    lab.work()
    before = lab.report(one_off)
    assert (before.verdict, bool(before.changes)) == ("improvement", True)

    age_every_job(lab, 89)
    assert lab.report(one_off) == before

    age_every_job(lab, 91)
    retention.tidy()
    after = lab.report(one_off)
    assert (after.headline, after.metrics, after.cases) == (before.headline, before.metrics, before.cases)
    assert (after.changes, after.notices) == ([], [retention.NOTICE])
    kept = [stored_cases(lab, job) for job in (one_off, alerted, night, sharing)]
    assert kept == [[0, 0], [CASES, CASES], [CASES, CASES], [CASES, 0]]
    assert lab.report(alerted).changes
    assert lab.compare(**BETTER).changes == before.changes


@only_sqlite
def test_delivered_messages_are_pruned_and_waiting_ones_are_not(scripted_lab):
    broker.top_up(3)
    app = broker.application()
    with app.connection_for_read() as connection:
        connection.default_channel.basic_get(app.conf.task_default_queue, no_ack=True)
    with closing(sqlite3.connect(settings().home / "broker.sqlite")) as file:
        waiting = "SELECT visible FROM kombu_message ORDER BY id"
        assert file.execute(waiting).fetchall() == [(0,), (1,), (1,)]
        retention.tidy()
        assert file.execute(waiting).fetchall() == [(1,), (1,)]
