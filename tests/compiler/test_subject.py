"""The built-in JIT, spoken to as a worker does."""

import json
import os
import subprocess
import sys

import pytest

from lab.compiler.driver.pipeline import PHASES
from lab.compiler.subject import Subject
from scripts.build_jars import PROGRAMS
from tests.compiler.sessions import needs_x86
from tests.java import compile_java, system_jar

USE = "programs/Resources.use(I)I"
OPEN = {"type": "open", "classes": [str(PROGRAMS.path)], "programs": ["programs/Resources"]}


def opened(**changes):
    subject = Subject()
    assert subject.answer(OPEN | changes) == {"type": "ready"}
    return subject


def test_only_a_profiled_method_reports_its_handlers(tmp_path):
    subject, profile = opened(), str(tmp_path / "profile.json")
    cold = subject.answer({"type": "measure", "case": USE})["metrics"]
    assert (
        subject.answer({"type": "profile", "program": "programs/Resources", "save": profile})["status"]
        == "ok"
    )
    warm = opened(fresh_profiles=[profile]).answer({"type": "measure", "case": USE})["metrics"]
    assert "handlers_reached" not in cold
    assert (warm["handlers_reached"], warm["handlers_pruned"]) == (1, 1)


@needs_x86
def test_a_program_reports_its_output_and_its_counts():
    result = opened().answer({"type": "measure", "case": "programs/Resources"})
    assert (result["output"], result["exit_code"]) == (
        (PROGRAMS.sources / "Resources.expected").read_text(),
        0,
    )
    assert set(result["metrics"]) == {"allocated_bytes", "instructions", "deopts", "run_time", "interpreted"}
    assert all(each["counts"][0] and each["estimates"][0] == 1 for each in result["observed"])


@needs_x86
def test_a_call_from_compiled_code_into_the_runtime_counts_as_interpreted():
    classes = compile_java("""public class Calls {
        public static void main(String[] words) {
            for (int i = Integer.parseInt(words[0]); i > 0; i--) System.identityHashCode(words);
        }
    }""")

    def interpreted(turns):
        subject = opened(classes=[str(classes)], programs=["Calls"], arguments={"Calls": [str(turns)]})
        return subject.answer({"type": "measure", "case": "Calls"})["metrics"]["interpreted"]

    assert interpreted(4000) - interpreted(3000) == 1000


def test_a_loop_entry_is_listed_on_request_and_explained():
    subject = opened()
    kinds = [
        {row["kind"] for row in subject.answer({"type": "list", "osr": osr})["cases"]}
        for osr in (False, True)
    ]
    assert kinds[1] - kinds[0] == {"osr"}
    shown = subject.answer({"type": "explain", "case": "programs/Sieve.primes(I)J@18"})
    assert [phase["name"] for phase in shown["phases"]] == list(PHASES)
    assert "idiv" in shown["disassembly"]


@pytest.mark.parametrize(
    ("request_", "reason"),
    [
        ({"type": "measure", "case": "programs/Sieve.absent()V"}, "there is no case"),
        ({"type": "measure", "case": "programs/Sieve.primes(I)J@1"}, "there is no case"),
        ({"type": "dance"}, "unknown request"),
        (OPEN | {"programs": ["programs/Resources$Resource"]}, "has no method `static void main"),
        (OPEN | {"classes": [__file__]}, "is not a jar"),
    ],
)
def test_a_bad_request_gets_an_error(request_, reason):
    assert reason in opened().answer(request_)["reason"]


@pytest.mark.parametrize(("jar", "stride"), [("commons-lang3", 12), ("guava", 50)])
@pytest.mark.slow
def test_real_code_compiles_to_the_same_bytes_under_any_hash_seed(jar, stride):
    """A sample: benchmarks/compiler.py compiles every method."""
    opening = {"type": "open", "classes": [str(system_jar(jar))]}
    listed = opened(**opening, programs=[]).answer({"type": "list", "osr": True})["cases"]
    sample = [row["case"] for row in listed if row["kind"] in ("method", "osr")][::stride]
    requests = "".join(
        json.dumps(each) + "\n" for each in [opening, *({"type": "measure", "case": c} for c in sample)]
    )
    runs = []
    for seed in "12":
        command, environment = (
            [sys.executable, "-m", "lab.compiler.subject"],
            os.environ | {"PYTHONHASHSEED": seed},
        )
        replies = subprocess.run(
            command, input=requests, env=environment, capture_output=True, text=True
        ).stdout
        runs.append([json.loads(line) for line in replies.splitlines()[2:]])
        assert [(each["case"], each["reason"]) for each in runs[-1]] == [(case, None) for case in sample]
        for result in runs[-1]:
            del result["metrics"]["compile_time"], result["metrics"]["verify_time"]
    assert runs[0] == runs[1]
