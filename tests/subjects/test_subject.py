import json
import subprocess
import sys
from pathlib import Path

import pytest

from lab.subjects.measuring import measure
from lab.subjects.protocol import Case
from lab.subjects.source import Source
from lab.subjects.subject import Launch, Subject, SubjectUnusable, Workload
from tests.scripted.fixtures import COMPILER, write_jar
from tests.servers import running, wait_until

only_linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux's limits or /proc")


@pytest.fixture
def start(tmp_path):
    source = Source.read(COMPILER)
    source.write(tmp_path / "source")
    jar = write_jar(tmp_path / "c.jar", {"C.class": {"bad": 1, "good": 1}})

    def start(fault, source_hash=source.hash):
        launch = Launch.of_jit(tmp_path / "source", source_hash)
        return Subject(launch, Workload([jar], flags=[f"-XX:Misbehave={fault},C.bad"]))

    return start


def result(subject, case):
    return measure(subject, Case(case=case), None)


def is_gone(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z")
    except OSError:
        return True


@pytest.mark.parametrize(
    ("fault", "status", "reason"),
    [
        ("exit", "crash", "exited with code 1\nthe last words"),
        ("segfault", "crash", "was killed: Segmentation fault"),
        ("hang", "timeout", "no answer within 1 seconds"),
        ("garbage", "crash", "not JSON: debugging, left in"),
        ("flood", "crash", "a line of more than 2 MB"),
        pytest.param("eat", "crash", "MemoryError", marks=only_linux),
        ("nan", "crash", "broke the protocol: metrics.code_size"),
        ("endless", "crash", "has no exit"),
        ("confuse", "crash", "answered for another"),
        ("failed", "failed", "as asked"),
        ("chatter", "ok", ""),
    ],
)
def test_a_fault_costs_one_case(start, monkeypatch, fault, status, reason):
    monkeypatch.setenv("LAB_CASE_SECONDS", "1" if fault == "hang" else "60")
    monkeypatch.setenv("LAB_SUBJECT_MEGABYTES", "500")
    monkeypatch.setattr("lab.subjects.process.MAX_LINE_BYTES", 2**21)
    with start(fault) as subject:
        bad, good = result(subject, "C.bad"), result(subject, "C.good")
    assert (bad.status, good.status, good.metrics["code_size"]) == (status, "ok", 4)
    assert reason in (bad.reason or "")


def test_a_subject_that_loaded_other_source_is_refused(start):
    with start("none", source_hash="0123") as subject, pytest.raises(SubjectUnusable, match="not 0123"):
        result(subject, "C.good")


def test_the_environment_holds_nothing_of_the_worker(start, monkeypatch):
    monkeypatch.setenv("LAB_SECRET_KEY", "hunter2")
    monkeypatch.setenv("ANYTHING_ELSE", "hunter2")
    with start("environment") as subject:
        variables = json.loads(result(subject, "C.bad").reason)
    assert "PYTHONPATH" in variables
    assert "hunter2" not in variables.values()


@only_linux
def test_what_a_subject_started_ends_with_it(start):
    with start("fork") as subject:
        child = int(result(subject, "C.bad").reason)
        assert not is_gone(child)
    wait_until(lambda: is_gone(child), "the child to end", seconds=20)


WORKER = """
import pathlib, time
from lab.subjects.process import Process
busy = ["sh", "-c", "echo $$; exec sleep 600"]
print(int(Process(busy, {}, folder=pathlib.Path(), megabytes=500, pulse=int).exchange(b"", 60)), flush=True)
time.sleep(600)
"""


@only_linux
def test_a_subject_does_not_outlive_a_killed_worker():
    with running([sys.executable, "-c", WORKER], stdout=subprocess.PIPE) as worker:
        subject = int(worker.stdout.readline())
        assert not is_gone(subject)
        worker.kill()
    wait_until(lambda: is_gone(subject), "the subject to end", seconds=20)
