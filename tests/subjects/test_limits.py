"""Small files that stand for huge ones are refused at the real limits, by a process with little memory."""

import struct
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from lab.subjects.corpus.classpath import MAX_UNPACKED_BYTES
from tests.scripted.fixtures import write_jar

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps memory")

READS = """
import resource, sys
from pathlib import Path
from lab.errors import LabError
from lab.subjects.corpus import classpath
from lab.subjects.source import diffs, tree

resource.setrlimit(resource.RLIMIT_AS, (300 * 2**20, resource.RLIM_INFINITY))
path = Path(sys.argv[1])
try:
    if path.suffix == ".jar":
        classpath.read_element(path)
    else:
        diffs.apply(tree.Source({"a.py": b"#" * 2**20}), diffs.normalize(path.read_text()))
except LabError as error:
    print(error)
"""


def refusal(path: Path):
    return subprocess.check_output([sys.executable, "-c", READS, path], text=True)


def test_a_jar_with_a_million_entries(tmp_path):
    one = write_jar(tmp_path / "many.jar", {"a": ""}).read_bytes()
    start, end = one.index(b"PK\x01\x02"), one.index(b"PK\x05\x06")
    directory = one[start:end] * 10**6
    last = struct.pack("<4s4H2IH", b"PK\x05\x06", 0, 0, 0xFFFF, 0xFFFF, len(directory), start, 0)
    (tmp_path / "many.jar").write_bytes(one[:start] + directory + last)
    assert "many.jar has more entries than the limit of 200,000" in refusal(tmp_path / "many.jar")


def test_a_jar_that_unpacks_to_too_much(tmp_path):
    with zipfile.ZipFile(tmp_path / "deep.jar", "w") as jar:
        jar.writestr("A.class", "")
        jar.getinfo("A.class").file_size = MAX_UNPACKED_BYTES + 1
    assert "deep.jar unpacks to more than the limit of 1,024 MB" in refusal(tmp_path / "deep.jar")


@pytest.mark.parametrize(
    ("copies", "message"), [(40, "larger than the limit of 32 MB"), (400, "Out of memory")]
)
def test_a_diff_that_copies_a_file_over_and_over(tmp_path, copies, message):
    old = "lab/compiler/a.py"
    header = "diff --git a/{0} b/{0}{1}\nsimilarity index 100%\ncopy from {0}\ncopy to {0}{1}\n"
    (tmp_path / "copies.diff").write_text("".join(header.format(old, number) for number in range(copies)))
    assert message in refusal(tmp_path / "copies.diff")
