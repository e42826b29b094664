import os
import signal
import socket
import subprocess
import sys

import pytest

from lab.cli.supervisor import Program, supervised
from tests.servers import running, wait_until

# Holds the socket that it inherits, and so does its child. The other end reads EOF once both are gone.
PARENT_AND_CHILD = "sleep 600 & echo started >&{fd}; wait"

SUPERVISOR = """
import sys, time
from lab.cli.supervisor import Program, supervised
with supervised([Program("family", ["bash", "-c", sys.argv[1]], [int(sys.argv[2])])]):
    time.sleep(600)
"""


@pytest.fixture
def line():
    ours, theirs = socket.socketpair()
    ours.settimeout(60)
    with ours, theirs:
        yield ours, theirs


def test_a_program_that_dies_is_started_again(tmp_path):
    pids = tmp_path / "pids"
    pids.touch()
    with supervised([Program("sleeper", ["sh", "-c", 'echo $$ >> "$0"; exec sleep 600', str(pids)])]):
        (first,) = wait_until(lambda: pids.read_text().split(), "the first start")
        os.kill(int(first), signal.SIGKILL)
        (second,) = wait_until(lambda: pids.read_text().split()[1:], "the second start")
    with pytest.raises(ProcessLookupError):
        os.kill(int(second), 0)


def test_leaving_the_block_ends_grandchildren_too(line):
    ours, theirs = line
    script = PARENT_AND_CHILD.format(fd=theirs.fileno())
    with supervised([Program("family", ["bash", "-c", script], [theirs.fileno()])]):
        assert ours.recv(100) == b"started\n"
    theirs.close()
    assert ours.recv(100) == b""


def test_nothing_outlives_a_supervisor_that_is_killed_outright(line):
    ours, theirs = line
    fd = theirs.fileno()
    command = [sys.executable, "-c", SUPERVISOR, PARENT_AND_CHILD.format(fd=fd), str(fd)]
    with running(command, stop=signal.SIGKILL, pass_fds=[fd], stderr=subprocess.DEVNULL):
        assert ours.recv(100) == b"started\n"
    theirs.close()
    assert ours.recv(100) == b""
