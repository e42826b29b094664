import os
import sys

import pytest

from lab.subjects.protocol import standby
from lab.subjects.protocol.conversation import Launch, Workload
from tests.processes import descendants
from tests.servers import wait_until

# Its result is how many cases this process has measured.
COUNTER = """
import itertools, json, sys
print(json.dumps({"type": "hello", "protocol": 1}), flush=True)
for count, line in zip(itertools.count(), sys.stdin):
    result = {"type": "result", "case": "c", "status": "ok", "metrics": {"count": count}}
    print(json.dumps(result if count else {"type": "ready"}), flush=True)
"""
LAUNCH = Launch([sys.executable, "-c", COUNTER])


@pytest.fixture(autouse=True)
def _patient_standby(monkeypatch):
    monkeypatch.setattr(standby, "IDLE_SECONDS", 600)
    standby.dismiss()
    yield
    standby.dismiss()


def shard(run=1, flags=(), pulse=int):
    with standby.subject_for(run, LAUNCH, Workload([], flags=flags), pulse) as subject:
        return subject.measure("c").metrics["count"]


def test_only_the_next_shard_of_the_same_run_and_workload_gets_the_same_process():
    assert [shard(), shard(), shard(run=2), shard(), shard(flags=["-O2"])] == [1, 2, 1, 1, 1]


def test_a_process_whose_shard_was_interrupted_is_not_used_again():
    def lose_the_lease():
        raise InterruptedError

    shard()
    with pytest.raises(InterruptedError):
        shard(pulse=lose_the_lease)
    assert shard() == 1


@pytest.mark.skipif(sys.platform != "linux", reason="processes are found in /proc")
def test_a_process_that_no_shard_asks_for_ends(monkeypatch):
    before = set(descendants(os.getpid()))
    shard()
    started = set(descendants(os.getpid())) - before
    assert started
    monkeypatch.setattr(standby, "IDLE_SECONDS", 0.01)
    shard()
    wait_until(lambda: started.isdisjoint(descendants(os.getpid())), "the subject to end")
