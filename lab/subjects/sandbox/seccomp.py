"""The system calls that a subject may not make, as a classic BPF program for seccomp."""

import errno
import platform
import struct
import sys

# For x86-64 and for AArch64, which has no fork or vfork.
_MACHINES = ("x86_64", "aarch64")
_ARCHITECTURE = (0xC000003E, 0xC00000B7)
_CLONE, _CLONE3 = (56, 220), (435, 435)
_NEVER = {
    "socket": (41, 198),
    "io_uring_setup": (425, 425),  # A ring can open a socket.
    "keyctl": (250, 219),
    # Whatever a subject starts stays in its process group, and so ends with it.
    "setpgid": (109, 154),
    "setsid": (112, 157),
}
# With these, memory could be held outside the one address space that is capped.
_NOT_ALONE = {"fork": (57, None), "vfork": (58, None), "memfd_create": (319, 279), "shmget": (29, 194)}

_LOAD, _IF_EQUAL, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x45, 0x06
_NUMBER_AT, _ARCHITECTURE_AT, _FIRST_ARGUMENT_AT = 0, 4, 16
_ALLOW, _FAIL = 0x7FFF0000, 0x00050000
_X32_CALL, _CLONE_THREAD = 0x40000000, 0x10000


def program(*, forks: bool) -> bytes:
    """Empty on a machine whose call numbers are not listed here."""
    if sys.platform != "linux" or platform.machine() not in _MACHINES:
        return b""
    column = _MACHINES.index(platform.machine())
    refuse = _step(_RETURN, _FAIL | errno.EPERM)
    steps = [_step(_LOAD, _ARCHITECTURE_AT), _step(_IF_EQUAL, _ARCHITECTURE[column], yes=1), refuse]
    steps += [_step(_LOAD, _NUMBER_AT), _step(_IF_ANY_BIT, _X32_CALL, no=1), refuse]
    for numbers in (_NEVER if forks else _NEVER | _NOT_ALONE).values():
        if number := numbers[column]:
            steps += [_step(_IF_EQUAL, number, no=1), refuse]
    if not forks:
        # A filter cannot see the flags of clone3. Told that there is no such call, libc uses clone.
        steps += [_step(_IF_EQUAL, _CLONE3[column], no=1), _step(_RETURN, _FAIL | errno.ENOSYS)]
        steps += [_step(_IF_EQUAL, _CLONE[column], no=3), _step(_LOAD, _FIRST_ARGUMENT_AT)]
        steps += [_step(_IF_ANY_BIT, _CLONE_THREAD, yes=1), refuse]
    return b"".join([*steps, _step(_RETURN, _ALLOW)])


def _step(operation: int, operand: int, *, yes: int = 0, no: int = 0) -> bytes:
    """`yes` and `no` are how many steps a test skips."""
    return struct.pack("HBBI", operation, yes, no, operand)
