import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import update

from lab.service.catalog import corpora
from lab.service.measure import leases
from lab.service.measure.stages import measuring
from lab.service.ops import sweeper, worker
from lab.service.triage import alerts
from lab.store.columns import utcnow
from lab.store.database import get
from lab.store.models import Run, Shard
from tests.scripted.fixtures import CASES, OFFERS, only_postgresql, only_sqlite, write_jar

NO_PRUNING = ["-XX:-ProfileExceptionHandlers"]


def claim(lab, offers=OFFERS):
    return lab.call(leases.claim, "frozen", offers)


def expire_and_sweep(lab):
    lab.call(lambda session: session.execute(update(Shard).values(lease_expires_at=utcnow())))
    sweeper.sweep()


def test_a_worker_that_wakes_after_its_lease_can_write_nothing(scripted_lab):
    job = scripted_lab.submit(flags=NO_PRUNING)
    stale = claim(scripted_lab)
    sweeper.sweep()
    scripted_lab.call(leases.renew, stale, 0)

    expire_and_sweep(scripted_lab)
    assert claim(scripted_lab).shard_id == stale.shard_id
    for write, *arguments in [
        (leases.renew, 0),
        (leases.complete, [], 0),
        (leases.fail, "no"),
        (leases.give_back, "no"),
    ]:
        with pytest.raises(leases.LeaseLost):
            scripted_lab.call(write, stale, *arguments)

    expire_and_sweep(scripted_lab)
    scripted_lab.work()
    assert scripted_lab.report(job).cases.compared == CASES


def test_a_shard_that_kills_its_workers_fails_after_three_and_the_queue_moves_on(scripted_lab):
    doomed, next_ = scripted_lab.submit(flags=NO_PRUNING), scripted_lab.submit(flags=["-XX:Rounds=2"])
    for attempt in (1, 2, 3):
        assert claim(scripted_lab).attempt == attempt
        expire_and_sweep(scripted_lab)
    assert "tried 3 times. The last time, the worker frozen died" in scripted_lab.report(doomed).error
    scripted_lab.work()
    assert scripted_lab.report(next_).verdict == "unchanged"


def test_workers_that_race_do_each_shard_once(scripted_lab):
    submitted = [scripted_lab.submit(flags=NO_PRUNING) for _ in range(2)]
    with ThreadPoolExecutor(4) as workers:
        assert sum(workers.map(lambda _: scripted_lab.work(), range(4))) == 8
    assert [scripted_lab.report(job).cases.compared for job in submitted] == [CASES, CASES]
    assert len(scripted_lab.call(alerts.unresolved)) == 1


def test_a_person_overtakes_a_nightly_and_lifts_the_run_that_they_share(scripted_lab):
    scripted_lab.submit_like_a_night(NO_PRUNING)
    scripted_lab.submit(flags=["-XX:Rounds=2"])
    assert claim(scripted_lab, offers=["a JDK"]) is None
    patches = [
        scripted_lab.call(lambda s: get(s, Run, claim(scripted_lab).run_id).patch.flags) for _ in range(3)
    ]
    assert patches == [[], ["-XX:Rounds=2"], NO_PRUNING]


@only_sqlite
def test_the_sweeper_ends_a_job_whose_last_worker_died_before_comparing(scripted_lab, monkeypatch):
    job = scripted_lab.submit(flags=NO_PRUNING)
    monkeypatch.setattr(worker.driver, "advance_jobs_of", lambda run_id: None)
    scripted_lab.work()
    assert scripted_lab.report(job).progress.activity == "Comparing"
    sweeper.sweep()
    assert scripted_lab.report(job).verdict == "regression"


@only_sqlite
def test_a_patch_that_hangs_everywhere_is_given_up(scripted_lab, monkeypatch):
    monkeypatch.setenv("LAB_CASE_SECONDS", "1")
    monkeypatch.setattr(measuring, "MAX_TIMEOUTS_A_SHARD", 1)
    report = scripted_lab.compare(flags=["-XX:Misbehave=hang,*"], method="p/Util.*")
    assert (report.status, report.error[:25]) == ("failed", "Given up after 1 timeout.")


def test_a_lease_that_is_renewed_after_the_sweeper_saw_it_expire_is_not_taken_back(scripted_lab, monkeypatch):
    scripted_lab.submit(flags=NO_PRUNING)
    lease, expired = claim(scripted_lab), leases.expired

    def renewed_meanwhile(session):
        late = expired(session)
        assert len(late) == 1
        scripted_lab.call(leases.renew, lease, 0)
        return late

    monkeypatch.setattr(leases, "expired", renewed_meanwhile)
    expire_and_sweep(scripted_lab)
    assert scripted_lab.call(get, Shard, lease.shard_id).status == "running"


@only_postgresql
def test_jobs_that_share_their_runs_the_other_way_round_are_all_accepted(scripted_lab):
    def submit(number):
        one, other = [f"-XX:Misbehave=none,{number // 4}"], [f"-XX:Misbehave=other,{number // 4}"]
        return (
            scripted_lab.submit(flags=one, base_flags=other)
            if number % 2
            else scripted_lab.submit(flags=other, base_flags=one)
        )

    with ThreadPoolExecutor(8) as people:
        assert len(set(people.map(submit, range(32)))) == 32
    assert scripted_lab.call(lambda session: session.query(Run).count()) == 16


@only_sqlite
def test_a_shard_holds_one_long_reply_at_a_time(scripted_lab, tmp_path):
    jar = write_jar(tmp_path / "many.jar", {"M.class": {f"m{number}()V": 1 for number in range(20)}})
    scripted_lab.call(corpora.add, corpora.CorpusRequest("many", [jar]))
    job = scripted_lab.submit(corpora=["many"], flags=["-XX:Misbehave=verbose,*"])
    tracemalloc.start()
    scripted_lab.work()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert scripted_lab.report(job).cases.compared == 20
    assert peak < 8 * 2**22, "each reply has 4 MiB"
