"""Start a subject in confinement, and stay as its warden: `python launcher.py PLAN`, from confinement.py.

A script of its own, because code between fork and exec is not safe in a worker that has threads.
It leads the subject's process group, and ends the group when the worker dies, even by `kill -9`.
"""

import ctypes
import json
import os
import resource
import signal
import stat
import struct
import sys

_MAX_FILE_BYTES = 2**30

_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 1, 22, 38
_SECCOMP_MODE_FILTER = 2
_CAPABILITY_VERSION = 0x20080522

_LANDLOCK_CREATE_RULESET, _LANDLOCK_ADD_RULE, _LANDLOCK_RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _RULE_PATH_BENEATH = 1
_RIGHTS_BY_VERSION = {1: 13, 2: 14, 3: 15, 4: 15}  # How many rights to files each knows. Later ones have 16.
_READ = 0b1101  # Execute, read a file, list a folder.
_RIGHTS_OF_A_FILE = 0b1100_0000_0000_0111  # The others are a folder's.
_TCP = _SIGNALS_AND_ABSTRACT_SOCKETS = 0b11

_libc = ctypes.CDLL(None, use_errno=True)


def _call(function: str, *arguments: int | bytes) -> int:
    words = (ctypes.c_ulong(each) if isinstance(each, int) else each for each in arguments)
    result: int = _libc[function](*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def _limit(kind: int, value: int) -> None:
    _, ceiling = resource.getrlimit(kind)
    value = value if ceiling == resource.RLIM_INFINITY else min(value, ceiling)
    resource.setrlimit(kind, (value, value))


def _landlock(readable: list[str], writable: list[str]) -> None:
    version = _call("syscall", _LANDLOCK_CREATE_RULESET, 0, 0, _ASK_VERSION)
    every_right = 2 ** _RIGHTS_BY_VERSION.get(version, 16) - 1
    scopes = _SIGNALS_AND_ABSTRACT_SOCKETS if version >= 6 else 0
    handled = struct.pack("QQQ", every_right, _TCP if version >= 4 else 0, scopes)
    ruleset = _call("syscall", _LANDLOCK_CREATE_RULESET, handled, len(handled), 0)
    for paths, rights in ((readable, _READ), (writable, every_right)):
        for path in paths:
            opened = os.open(path, os.O_PATH)
            allowed = rights if stat.S_ISDIR(os.fstat(opened).st_mode) else rights & _RIGHTS_OF_A_FILE
            rule = struct.pack("=Qi", allowed, opened)
            _call("syscall", _LANDLOCK_ADD_RULE, ruleset, _RULE_PATH_BENEATH, rule, 0)
            os.close(opened)
    _call("syscall", _LANDLOCK_RESTRICT_SELF, ruleset, 0)
    _call("capset", struct.pack("Ii", _CAPABILITY_VERSION, 0), bytes(24))  # In case the worker is root.


def _seccomp(program: bytes) -> None:
    steps = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(steps))
    _call("prctl", _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, header, 0, 0)


def _as_descriptor(data: bytes) -> str:
    reading, writing = os.pipe()
    os.write(writing, data)
    os.set_inheritable(reading, True)
    return str(reading)


def _become_subject(
    command: list[str],
    megabytes: int,
    seccomp: str = "",
    bubblewrap: list[str] | None = None,
    landlock: dict[str, list[str]] | None = None,
) -> None:
    _limit(resource.RLIMIT_CORE, 0)
    _limit(resource.RLIMIT_FSIZE, _MAX_FILE_BYTES)
    if sys.platform == "linux":
        _limit(resource.RLIMIT_AS, megabytes * 2**20)
        _call("prctl", _PR_SET_PDEATHSIG, signal.SIGKILL)
    if bubblewrap:  # It needs calls that the filter refuses, so it loads the filter itself.
        options = ["--seccomp", _as_descriptor(bytes.fromhex(seccomp))] if seccomp else []
        command = [*bubblewrap, *options, "--", *command]
    elif landlock or seccomp:
        _call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        if landlock:
            _landlock(**landlock)
        if seccomp:
            _seccomp(bytes.fromhex(seccomp))
    os.execvp(command[0], command)


def main() -> None:
    plan = json.loads(sys.argv[1])
    signal.signal(signal.SIGTERM, lambda *_: os.killpg(0, signal.SIGKILL))
    if sys.platform == "linux":
        _call("prctl", _PR_SET_PDEATHSIG, signal.SIGTERM)
    if os.getppid() != plan.pop("worker"):
        sys.exit("The worker ended before its subject started.")
    if (subject := os.fork()) == 0:
        try:
            _become_subject(**plan)
        except OSError as error:
            sys.exit(f"Cannot run {plan['command'][0]}: {error.strerror}.")
    os.closerange(0, 3)
    code = os.waitstatus_to_exitcode(os.waitpid(subject, 0)[1])
    os._exit(code if code >= 0 else 128 - code)  # As a shell does, and bubblewrap.


if __name__ == "__main__":
    main()
