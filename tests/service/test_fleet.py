from sqlalchemy import update

from lab.service.measure import broker, fleet, leases
from lab.store.models import Run, Worker
from lab.subjects.sandbox.confinement import Isolation
from tests.scripted.fixtures import OFFERS, only_sqlite


def waiting():
    app = broker.application()
    with app.connection_for_write() as connection:
        return connection.default_channel.queue_declare(app.conf.task_default_queue).message_count


def test_a_message_waits_for_each_idle_slot_with_a_shard_however_often_workers_are_woken(scripted_lab):
    lab = scripted_lab
    lab.call(fleet.heartbeat, "three slots", 3)
    lab.submit(flags=["-XX:Rounds=2"])
    assert waiting() == 2
    lab.submit(flags=["-XX:Rounds=3"], base_flags=["-XX:Rounds=4"])
    for _ in range(3):
        lab.call(fleet.wake)
        assert waiting() == 3
    lab.call(fleet.wake, spare=5)
    assert waiting() == 4  # There are no more shards.


def test_a_busy_slot_is_sent_no_message(scripted_lab):
    lab = scripted_lab
    lab.submit(flags=["-XX:Rounds=2"])
    lab.call(leases.claim, "one slot", OFFERS)
    lab.call(fleet.heartbeat, "one slot", 1)
    lab.call(fleet.wake)
    assert waiting() == 0


def test_all_are_woken_for_a_build_that_only_some_workers_have(scripted_lab):
    lab = scripted_lab
    lab.submit(flags=["-XX:Rounds=2"])
    lab.call(lambda session: session.execute(update(Run).values(needs="content")))

    def woken_once_it_is_with(worker):
        has_it = update(Worker).filter_by(name=worker).values(offers={"gcc/default": "content"})
        lab.call(lambda session: session.execute(has_it))
        lab.call(fleet.wake)
        return waiting()

    lab.call(fleet.heartbeat, "first", 4)
    assert woken_once_it_is_with("nobody") == 0
    assert woken_once_it_is_with("first") == 2
    lab.call(fleet.heartbeat, "second", 4)
    assert woken_once_it_is_with("first") == 8


@only_sqlite
def test_a_worker_without_a_sandbox_can_be_told_to_take_nothing(scripted_lab, monkeypatch):
    monkeypatch.setenv("LAB_REQUIRE_SANDBOX", "true")
    monkeypatch.setattr(fleet, "isolation", lambda: Isolation.NONE)
    job = scripted_lab.submit(flags=["-XX:Rounds=2"], method="*.small")
    scripted_lab.call(fleet.heartbeat, "bare", 2)
    assert scripted_lab.work() == 0
    assert "no worker that is up has a sandbox" in scripted_lab.report(job).progress.activity

    monkeypatch.setattr(fleet, "isolation", lambda: Isolation.LANDLOCK)
    scripted_lab.work()
    assert scripted_lab.report(job).verdict == "unchanged"
