"""Patches that try what they should not, on files, ports and processes that the test itself made."""

import os
import socket
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from lab.subjects.kinds import jit
from lab.subjects.protocol.conversation import Conversation, Workload
from lab.subjects.protocol.measuring import ask
from lab.subjects.protocol.messages import Case
from lab.subjects.sandbox import confinement, process
from lab.subjects.sandbox.confinement import Isolation, Sandbox
from lab.subjects.sandbox.process import Process, SubjectError
from lab.subjects.source.tree import Source
from tests import java
from tests.needs import require
from tests.processes import arguments, descendants, is_gone
from tests.scripted.fixtures import COMPILER, write_jar
from tests.servers import running, wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux isolates")

isolated = pytest.mark.parametrize("how", [Isolation.BUBBLEWRAP, Isolation.LANDLOCK], indirect=True)
SLEEPER = ["sleep", "600"]
STARTS_A_CHILD = ["sh", "-c", "sleep 600 & echo started; wait"]


@pytest.fixture(params=Isolation)
def how(request, monkeypatch, tmp_path):
    monkeypatch.setenv("LAB_HOME", str(tmp_path / "home"))
    (tmp_path / "home").mkdir()
    require(confinement.works(request.param), f"{request.param} does not work here")
    monkeypatch.setattr(process, "isolation", lambda: request.param)
    return request.param


@pytest.fixture
def patched(how, tmp_path):
    """A subject whose patch runs each case's name as Python, and reports what that leaves in `seen`."""
    files = Source.read(COMPILER).files
    runs_it = (
        b'exec(case, names := {**globals()}); result = {"status": "bailout", "reason": names.get("seen")}'
    )
    files["subject.py"] = files["subject.py"].replace(
        b"result = self.run() if case in self.programs else self.compile(case)", runs_it
    )
    source, root = Source(files), tmp_path / "home/cache/source"
    jit.install(source, root)
    jar = write_jar(tmp_path / "home/cache/c.jar", {"C.class": {}})
    with Conversation(jit.launch_at(root, source.hash), Workload([jar])) as subject:
        yield subject


def outcome(subject, code):
    return ask(subject, Case(case=code)).reason


def printed(command, folder, *readable):
    with closing(Process(command, {}, Sandbox(folder, 4096, readable))) as started:
        return started.exchange(b"", 120).decode()


def test_a_patch_reads_no_credentials_and_reaches_no_port(how, patched, tmp_path):
    (in_home := tmp_path / "home/secret").write_text("hunter2")
    (elsewhere := tmp_path / "database_url").write_text("hunter2")
    with (
        running(SLEEPER, env={"PATH": os.defpath, "PASSWORD": "hunter2"}) as neighbour,
        socket.create_server(("127.0.0.1", 0)) as server,
    ):
        wait_until(lambda: arguments(neighbour.pid) == SLEEPER, "the neighbour")
        paths = in_home, elsewhere, f"/proc/{neighbour.pid}/environ"
        attempts = [f"seen = open('{path}').read()" for path in paths]
        attempts.append(f"import socket; socket.create_connection({server.getsockname()}); seen = 'hunter2'")
        succeeded = ["hunter2" in outcome(patched, code).splitlines()[-1] for code in attempts]
    # That each succeeds without isolation shows that the attempt is a real one.
    assert succeeded == [how is Isolation.NONE] * len(attempts)


@isolated
def test_a_patch_writes_only_to_its_own_folder_and_starts_no_process(patched, tmp_path):
    for code in [
        "(HERE / 'tuning.py').write_text('')",
        f"open('{tmp_path}/home/new', 'w')",
        "open('/dev/shm/new', 'w')",
        "os.fork()",
        "subprocess.run(['true'])",
        "os.memfd_create('beyond the cap')",
    ]:
        assert "Error: [Errno" in outcome(patched, code), code
    assert outcome(patched, "Path('mine').write_text('x'); seen = Path('mine').read_text()") == "x"
    assert list((tmp_path / "home/cache/source").rglob("tuning.*.pyc"))


@isolated
def test_a_compiler_still_has_threads_a_large_heap_and_executable_memory(patched):
    code = """
import mmap, threading
threading.Thread(target=int).start()
heap, code = mmap.mmap(-1, 2**29), mmap.mmap(-1, 4096, prot=7)
seen = "all three"
"""
    assert outcome(patched, code) == "all three"


@isolated
def test_a_profile_cannot_be_a_link_to_a_secret(patched, tmp_path):
    (secret := tmp_path / "home/secret").write_text("hunter2")
    outcome(patched, f"Path.write_text = lambda path, _: path.symlink_to('{secret}')")
    with pytest.raises(SubjectError, match="wrote no profile"):
        patched.profile("p/Main")


@isolated
def test_a_folder_that_a_subject_needs_is_readable_but_for_the_labs_own_files(how, tmp_path, monkeypatch):
    for name in ("home/secret", "token", "tools/data"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    monkeypatch.setenv("LAB_TOKEN_FILE", str(tmp_path / "token"))
    (tmp_path / "linked").symlink_to("tools")
    (scratch := tmp_path / "scratch").mkdir()
    script = f"cd {tmp_path}; cat home/secret token linked/data; echo"
    assert printed(["sh", "-c", script], scratch, tmp_path, tmp_path / "linked") == "tools/data"


@isolated
@pytest.mark.parametrize("shares_tmp", [False, True])
def test_a_compiler_that_insists_on_tmp_gets_its_own_or_else_must_ask(how, shares_tmp, tmp_path, monkeypatch):
    monkeypatch.setenv("LAB_HOME", "/nonexistent")
    script = "name=$(mktemp /tmp/lab-test-XXXXXXXX); echo $name"
    (scratch := tmp_path / "scratch").mkdir()
    with closing(Process(["sh", "-c", script], {}, Sandbox(scratch, 4096, shares_tmp=shares_tmp))) as started:
        name = started.exchange(b"", 120).decode()
    assert bool(name) == (shares_tmp or how is Isolation.BUBBLEWRAP)
    if is_the_workers := Path(name).is_file():
        Path(name).unlink()
    assert is_the_workers == (shares_tmp and how is Isolation.LANDLOCK)


@isolated
def test_a_jdk_runs_from_its_folder(how, tmp_path):
    program = Path(java.tool("java")).resolve()
    small = ["-Xmx64m", "-XX:CompressedClassSpaceSize=64m", *java.QUICK_START]
    (scratch := tmp_path / "scratch").mkdir()
    assert printed([str(program), *small, "--version"], scratch, program.parents[1]).split()[1][0].isdigit()


def sleepers(pid):
    return [each for each in descendants(pid) if arguments(each) == SLEEPER]


def test_what_a_subject_started_ends_with_it(how, tmp_path):
    leaving = [] if how is Isolation.NONE else ["setsid sleep 600 &"]
    command = [*STARTS_A_CHILD[:2], " ".join([*leaving, STARTS_A_CHILD[2]])]
    with closing(Process(command, {}, Sandbox(tmp_path, 500))) as started:
        started.exchange(b"", 60)
        wait_until(lambda: sleepers(os.getpid()), "the child")
        family = descendants(started._process.pid)
    wait_until(lambda: all(map(is_gone, family)), "them all to end", seconds=20)


WORKER = f"""
import pathlib, sys, time
from lab.subjects.sandbox import confinement, process
process.isolation = lambda: confinement.Isolation(sys.argv[1])
subject = process.Process({STARTS_A_CHILD}, {{}}, confinement.Sandbox(pathlib.Path(sys.argv[2]), 500))
time.sleep(600)
"""


def test_nothing_of_a_subject_outlives_a_killed_worker(how, tmp_path):
    with running([sys.executable, "-c", WORKER, how, tmp_path], stdout=subprocess.PIPE) as worker:
        wait_until(lambda: sleepers(worker.pid), "the subject's child")
        family = descendants(worker.pid)
        worker.kill()
    wait_until(lambda: all(map(is_gone, family)), "them all to end", seconds=20)


def test_without_bubblewrap_landlock_is_used(monkeypatch, tmp_path):
    require(confinement.works(Isolation.LANDLOCK), "Landlock does not work here")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert confinement.isolation.__wrapped__() is Isolation.LANDLOCK
