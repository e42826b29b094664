import json
import sys

import pytest

from lab.subjects.kinds import jit
from lab.subjects.protocol.conversation import Conversation, SubjectUnusable, Workload
from lab.subjects.protocol.measuring import ask, result_of
from lab.subjects.protocol.messages import Case
from lab.subjects.source.tree import Source
from tests.scripted.fixtures import COMPILER, write_jar

only_linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux's limits or /proc")


@pytest.fixture
def start(tmp_path):
    source = Source.read(COMPILER)
    source.write(tmp_path / "source")
    jar = write_jar(tmp_path / "c.jar", {"C.class": {"bad": 1, "good": 1}})

    def start(fault, source_hash=source.hash):
        launch = jit.launch_at(tmp_path / "source", source_hash)
        return Conversation(launch, Workload([jar], flags=[f"-XX:Misbehave={fault},C.bad"]))

    return start


def result(subject, case):
    return result_of(Case(case=case), ask(subject, Case(case=case)))


@pytest.mark.parametrize(
    ("fault", "status", "reason"),
    [
        ("exit", "crash", "exited with code 1\nthe last words"),
        ("segfault", "crash", "was killed: Segmentation fault"),
        ("hang", "timeout", "no answer within 1 seconds"),
        ("loop", "timeout", "no answer within 1 seconds"),
        ("suicide", "crash", "was killed: Killed"),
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
    monkeypatch.setenv("LAB_CASE_SECONDS", "1" if status == "timeout" else "60")
    monkeypatch.setenv("LAB_SUBJECT_MEGABYTES", "500")
    monkeypatch.setattr("lab.subjects.sandbox.process.MAX_LINE_BYTES", 2**21)
    with start(fault) as subject:
        bad, good = result(subject, "C.bad"), result(subject, "C.good")
    assert (bad.status, good.status, good.metrics["code_size"]) == (status, "ok", 4)
    assert reason in (bad.reason or "")


@pytest.mark.parametrize(
    ("expected", "status"), [("hello", "ok"), ("hello\r\n\r\n", "ok"), ("hello ", "wrong"), ("", "wrong")]
)
def test_only_the_newlines_that_end_an_expected_output_do_not_count(tmp_path, expected, status):
    Source.read(COMPILER).write(tmp_path / "source")
    workload = Workload([write_jar(tmp_path / "m.jar", {"M.class": {"main()V": 1}})], programs=["M"])
    with Conversation(jit.launch_at(tmp_path / "source", Source.read(COMPILER).hash), workload) as subject:
        program = Case(case="M", kind="program")
        assert result_of(program, ask(subject, program), expected).status == status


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
