import json
import subprocess
import sys
import zipfile

import pytest

from scripts.build_jars import PROGRAMS
from tests.compiler.flow.test_frequency import REPORTED, REPORTED_SOLUTION
from tests.compiler.sessions import needs_x86

JAR = str(PROGRAMS.path)
RESOURCES = (PROGRAMS.sources / "Resources.expected").read_text()


def test_a_method_is_chosen_without_its_descriptor_as_for_lab_compare(jit):
    _, out, _ = jit("measure", JAR, "--method", "programs/Resources.use")
    assert json.loads(out)["case"] == "programs/Resources.use(I)I"


def test_run_saves_a_profile_that_measure_and_dump_use(jit, tmp_path):
    profile, stats = tmp_path / "profile.json", tmp_path / "stats.json"
    ran = jit("run", "-cp", JAR, "-Xint", "--stats", stats, "--save-profile", profile, "programs.Resources")
    assert ran == (0, RESOURCES, "")
    assert json.loads(stats.read_text())["compiled_methods"] == 0

    use = [JAR, "--method", "*Resources.use*", "--profile", profile]
    pruned, kept = (json.loads(jit("measure", *use, f"-XX:{it}ProfileExceptionHandlers")[1]) for it in "+-")
    assert list(pruned) == ["case", "status", "reason", "code_hash", "metrics"]
    assert (pruned["metrics"]["pruning_rate"], kept["metrics"]["pruning_rate"]) == (1, 0)
    assert pruned["metrics"]["freq_accuracy"] == 1
    assert "uncommon_trap(reason='unreached')" in jit("dump", *use)[1]
    assert "allocationKlass:programs/Resources$Resource" in jit("dump", *use, "--phase", "AFTER_PARSING")[1]


@needs_x86
def test_run_compiles_what_is_hot_in_a_process_of_its_own(tmp_path):
    words = "run", "-cp", JAR, "--stats", tmp_path / "stats.json", "-XX:-Inline", "programs/Resources"
    assert subprocess.check_output([sys.executable, "-m", "lab.cli", "jit", *words], text=True) == RESOURCES
    stats = json.loads((tmp_path / "stats.json").read_text())
    assert list(stats) == ["compiled_methods", "deopts", "allocated_bytes", "instructions"]
    assert min(stats["compiled_methods"], stats["allocated_bytes"], stats["instructions"]) > 0


def test_freq_solves_the_reported_graph_and_single_pass_does_not(jit, tmp_path):
    edges = [[source, target, chance] for source in REPORTED for target, chance in REPORTED[source].items()]
    (graph := tmp_path / "graph.json").write_text(json.dumps({"entry": "b3", "edges": edges}))
    assert json.loads(jit("freq", graph)[1]) == pytest.approx(REPORTED_SOLUTION, rel=1e-6)
    faulty = json.loads(jit("freq", graph, "-XX:FrequencyEstimator=single-pass")[1])
    assert faulty != pytest.approx(REPORTED_SOLUTION, rel=1e-3)


def test_one_bad_class_costs_only_itself(jit, tmp_path):
    with zipfile.ZipFile(JAR) as source, zipfile.ZipFile(tmp_path / "mixed.jar", "w") as mixed:
        mixed.writestr("programs/Heat.class", source.read("programs/Heat.class")[:100])
        mixed.writestr("programs/Sieve.class", source.read("programs/Sieve.class"))
    _, out, err = jit("measure", tmp_path / "mixed.jar", "--osr")
    assert err == "Skipped programs/Heat.class: truncated: the data ends inside the constant pool\n"
    assert {json.loads(line)["status"] for line in out.splitlines()} == {"ok"}
    assert "primes(I)J@18" in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["measure", __file__], "test_jit.py is not a jar, a class file or a folder"),
        (["measure", "absent.jar"], "cannot read absent.jar: No such file or directory"),
        (["measure", JAR, "--method", "nothing*"], "no method matches 'nothing*'"),
        (["measure", JAR, "-XX:+Inlin"], "unknown flag Inlin: did you mean Inline?"),
        (["dump", JAR, "--method", "*", "--phase", "LAST"], "unknown phase 'LAST'"),
        (["run", "-cp", JAR, "programs.Absent"], "class programs/Absent cannot be loaded"),
    ],
)
def test_bad_input_gets_one_message(jit, arguments, message):
    code, out, err = jit(*arguments)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err
