"""Telling a fault of the machine from a fault of the subject. The first is never a result."""

import errno
import os
import tempfile
from pathlib import Path

_FAULTS = [os.strerror(code) for code in (errno.ENOSPC, errno.EDQUOT, errno.EIO, errno.ENFILE)]
_ROOM_BYTES = 2**20


class MachineFault(Exception):
    """The work must be tried again. A subject that feigns one gets an error, and never a pass."""


def check(folder: Path, failure: str | None = None) -> None:
    """Raise MachineFault if `folder` has no room left, or if the subject's `failure` names such a fault."""
    for line in (failure or "").splitlines():
        if any(fault in line for fault in _FAULTS):
            raise MachineFault(line.strip()[-300:])  # In the subject's words, in case the fault is its own.
    try:
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(bytes(_ROOM_BYTES))
            probe.flush()
    except OSError as error:
        if error.strerror in _FAULTS:
            raise MachineFault(error.strerror) from None
