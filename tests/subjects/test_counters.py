import subprocess
import sys

import pytest

from lab.errors import LabError
from lab.subjects.protocol import counting
from lab.subjects.protocol.conversation import Launch, Workload
from lab.subjects.sandbox import counters
from tests.needs import require

LOOP = "i=0; while [ $i -lt {} ]; do i=$((i + 1)); done"


def counted(counter, folder, script):
    with counters.COUNTERS[counter](folder) as tally:
        subprocess.run([*tally.prefix, "/bin/sh", "-c", script], check=True)
    return tally


def test_valgrind_counts_children_and_gives_the_same_count_twice(tmp_path):
    require(counters.version("valgrind"), "needs valgrind")
    few, again, many = (
        counted("valgrind", tmp_path, f"sh -c '{LOOP.format(n)}'; :") for n in (100, 100, 900)
    )
    assert few.instructions == pytest.approx(again.instructions, rel=1e-3)
    assert many.instructions > 3 * few.instructions
    assert sum(sum(its.values()) for its in many.work.values()) == many.instructions


def test_the_work_of_a_stripped_program_is_named_in_words(tmp_path):
    with counters.COUNTERS["valgrind"](tmp_path) as tally:
        (tmp_path / "cachegrind.1").write_text("cmd: /lib/cc1 a.c\nfn=???\n0 7\nfn=malloc\n1 2\n")
    assert tally.work == {"cc1": {"code with no symbols": 7, "malloc": 2}}


def test_a_report_that_is_a_link_is_not_read(tmp_path):
    (tmp_path / "secret").write_text("fn=hunter2\n1 1\n")
    with pytest.raises(LabError, match="cannot be read"), counters.COUNTERS["valgrind"](tmp_path):
        (tmp_path / "cachegrind.1").symlink_to("secret")


def test_the_kernel_counts_children_and_not_this_process(tmp_path, monkeypatch):
    """Few virtual machines can count instructions. Page faults go through the same calls."""
    monkeypatch.setattr(counters, "_EVENT", (1, 2))
    if not counters.version.__wrapped__("kernel"):
        pytest.skip("the kernel lets this process count nothing")
    with counters.COUNTERS["kernel"](tmp_path) as own:
        bytearray(b"x" * 2**26).clear()
    child = f"{sys.executable} -ISc 'import mmap; [mmap.mmap(-1, 1).write_byte(1) for _ in range({{}})]'; :"
    few, many = (counted("kernel", tmp_path, child.format(pages)).instructions for pages in (0, 5000))
    assert (own.instructions, many - few) == (0, pytest.approx(5000, rel=0.1))


SUBJECT = r"""
spin() { i=0; while [ $i -lt $1 ]; do i=$((i + 1)); done; }
spin 3000
echo '{"type": "hello", "protocol": 1}'
read open && echo '{"type": "ready"}'
while read request; do
    spin 300
    case $open in *unverified*) ;; *) spin 100 ;; esac
    echo '{"type": "result", "case": "a", "status": "ok"}'
done
"""


def test_a_subject_is_counted_without_its_start_and_each_metric_apart(tmp_path, monkeypatch):
    require(counters.version("valgrind"), "needs valgrind")
    monkeypatch.setenv("LAB_HOME", str(tmp_path))
    side, flags = (
        (Launch(["/bin/sh", "-c", SUBJECT]), Workload([])),
        {"compile": ["unverified"], "verify": []},
    )
    found = counting.count(side, ["a", "a"], flags, "valgrind", lambda: None).instructions
    assert found["compile"] / found["verify"] == pytest.approx(3, rel=0.2)
