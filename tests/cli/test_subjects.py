"""`lab subject`, `lab import` and the corpora that come from a JDK."""

import json
import re
import sys

from tests.java import compile_java
from tests.jdks import default_jdk
from tests.scripted.fixtures import only_sqlite
from tests.subjects.imported.files import lnt2

pytestmark = only_sqlite


def test_a_program_is_recorded_and_a_module_stored(command):
    jdk = default_jdk()
    classes = compile_java("public class Quiet { public static void main(String[] args) {} }")
    code, out, _ = command("corpus", "record", "quiet", "--", jdk.java, "-cp", classes, "Quiet")
    assert code == 0
    assert re.fullmatch(r"quiet v1: [\d,]{3,} cases, 0 programs\n", out)

    assert command("corpus", "add-jdk", "sql", "java.sql", "--jdk", jdk.home)[1].startswith("sql v1: ")
    code, _, err = command("corpus", "add-jdk", "sql", "java.sequel", "--jdk", jdk.home)
    assert code == 2
    assert "no module 'java.sequel'. It has: java.base," in err


def test_a_command_is_registered_with_absolute_paths(scripted_lab, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "subject.py").touch()
    assert command("subject", "add", "cc", "--", sys.executable, "subject.py", "--fast")[0] == 0
    assert (
        command("subject", "list")[1]
        == f"cc\tdefault\t{sys.executable} {tmp_path}/subject.py --fast\tno worker\n"
    )
    assert command("subject", "remove", "cc", "default")[0] == 0
    assert command("subject", "list")[1] == ""


def test_an_import_warns_and_is_stored_once(scripted_lab, command, tmp_path):
    (file := tmp_path / "r.json").write_bytes(lnt2({"name": "t", "score": 3, "execution_time": "NaN"}))
    arguments = "import", file, "--subject", "suite", "--rev", "1", "--format", "json"
    code, out, err = command(*arguments)
    assert (code, json.loads(out)["metrics"]["score"]["candidate"]) == (0, 3)
    assert "Warning: t: execution_time is not a number" in err
    assert "Already stored" in command(*arguments)[2]

    file.write_text("Benchmark  Mode  Score")
    code, _, err = command(*arguments)
    assert code == 2
    assert "r.json is neither JMH's JSON nor an LNT report" in err


def test_an_import_is_a_gate_only_if_asked(scripted_lab, command, tmp_path):
    def exit_code(revision, size, *options):
        (file := tmp_path / "r.json").write_bytes(lnt2({"name": "t", "code_size": size}))
        return command("import", file, "--subject", "suite", "--rev", revision, *options)[0]

    assert [exit_code("b", 100, "--gate"), exit_code("c", 900), exit_code("d", 2000, "--gate")] == [0, 0, 1]
    assert exit_code("a", 9000, "--gate", "--before", "b") == 0
