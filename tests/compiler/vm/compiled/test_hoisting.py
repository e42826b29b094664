import json
import subprocess
import sys

from tests.compiler.sessions import needs_x86
from tests.java import run_java

pytestmark = needs_x86


def test_a_load_stays_below_the_test_that_proves_its_objects_class(classes, tmp_path):
    # In this process, a wild load might land in another test's heap and go unnoticed.
    stats = tmp_path / "stats.json"
    only = [f"-XX:CompileCommand=compileonly,Hoisting::{name}*" for name in ("merged", "stored")]
    command = [sys.executable, "-m", "lab.cli", "jit", "run", "-cp", classes, "--stats", stats]
    done = subprocess.run([*command, *only, "Hoisting"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, run_java([classes], "Hoisting").stdout)
    assert json.loads(stats.read_text())["compiled_methods"] == 4
