from sqlalchemy import update

from lab.service.jobs import submission
from lab.service.measure import fleet, leases
from lab.service.ops.worker import work_once
from lab.store.models import Run
from tests.scripted.fixtures import CASES, OFFERS, only_sqlite


def outlook(lab, job):
    progress = lab.report(job).progress
    return progress.position, progress.seconds_left


def test_position_and_time_left_count_what_goes_first(scripted_lab):
    lab = scripted_lab
    lab.call(fleet.heartbeat, "two slots", 2)
    first = lab.submit(flags=["-XX:Rounds=2"])
    assert outlook(lab, first) == (1, None)  # Nothing has been measured to go by.
    lab.work()
    assert outlook(lab, first) == (None, None)
    lab.call(lambda session: session.execute(update(Run).values(worker_seconds=100)))

    night = lab.submit_like_a_night(["-XX:Rounds=3"])
    assert outlook(lab, night) == (1, 50)
    person = lab.submit(flags=["-XX:Rounds=4"], base_flags=["-XX:Rounds=5"])
    assert [outlook(lab, person), outlook(lab, night)] == [(1, 100), (2, 150)]
    lab.call(submission.cancel, person)
    assert outlook(lab, night) == (1, 50)
    lab.call(fleet.leave, "two slots")
    assert outlook(lab, night) == (1, None)


@only_sqlite
def test_the_first_run_of_a_corpus_goes_by_its_own_shards(scripted_lab):
    scripted_lab.call(fleet.heartbeat, "one slot", 1)
    job = scripted_lab.submit(flags=["-XX:Rounds=2"])
    while not scripted_lab.report(job).progress.done:
        work_once("test")
    scripted_lab.call(lambda session: session.execute(update(Run).filter_by(id=1).values(worker_seconds=10)))
    assert outlook(scripted_lab, job) == (1, 10 * (2 * CASES - 1))  # One case is done.


def test_a_worker_keeps_to_the_side_that_it_has_started_but_not_to_a_later_job(scripted_lab):
    scripted_lab.submit(flags=["-XX:Rounds=2"])
    scripted_lab.submit(flags=["-XX:Rounds=3"], base_flags=["-XX:Rounds=4"])
    taken = [scripted_lab.call(leases.claim, "own", OFFERS, warm_run=run) for run in (2, 4, 4, None)]
    assert [lease.run_id for lease in taken] == [2, 1, 4, 3]


@only_sqlite
def test_a_worker_that_its_command_killed_costs_a_shard_no_attempt(scripted_lab):
    scripted_lab.submit(flags=["-XX:Rounds=2"])
    held = scripted_lab.call(leases.claim, "own", OFFERS)
    scripted_lab.call(leases.release, "own")
    assert scripted_lab.call(leases.claim, "other", OFFERS) == held
