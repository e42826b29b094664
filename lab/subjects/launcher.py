"""Confine this process, then become the subject: `python launcher.py PARENT_PID MEGABYTES COMMAND...`.

A script of its own, because code between fork and exec is not safe in a worker that has threads.
"""

import ctypes
import os
import resource
import signal
import sys

_PR_SET_PDEATHSIG = 1
_MAX_FILE_BYTES = 2**30


def _limit(kind: int, value: int) -> None:
    _, ceiling = resource.getrlimit(kind)
    value = value if ceiling == resource.RLIM_INFINITY else min(value, ceiling)
    resource.setrlimit(kind, (value, value))


def main() -> None:
    parent, megabytes, *command = sys.argv[1:]
    _limit(resource.RLIMIT_CORE, 0)
    _limit(resource.RLIMIT_FSIZE, _MAX_FILE_BYTES)
    if sys.platform == "linux":
        _limit(resource.RLIMIT_AS, int(megabytes) * 2**20)
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != int(parent):
        sys.exit("The worker ended before its subject started.")
    os.execvp(command[0], command)


if __name__ == "__main__":
    main()
