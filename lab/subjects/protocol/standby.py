"""Keep a subject for a moment after its shard, since the next is likely to be of the same run.

Starting the JIT and reading a corpus's classes again would add a tenth or more to every shard.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from lab.subjects.protocol.conversation import Conversation, Launch, Workload
from lab.subjects.sandbox.process import Pulse

IDLE_SECONDS = 2.0


@dataclass(frozen=True)
class _Idle:
    purpose: tuple[int, Launch, Workload]
    subject: Conversation
    timer: threading.Timer


_lock = threading.Lock()
_idle: _Idle | None = None


@contextmanager
def subject_for(run_id: int, launch: Launch, workload: Workload, pulse: Pulse) -> Iterator[Conversation]:
    """One that an exception interrupts may be halfway through an answer, so it is not kept."""
    purpose, idle = (run_id, launch, workload), _swap(None)
    if idle and idle.purpose == purpose:
        subject = idle.subject
    else:
        _close(idle)
        subject = Conversation(launch, workload)
    subject.pulse = pulse
    try:
        yield subject
    except BaseException:
        subject.close()
        raise
    timer = threading.Timer(IDLE_SECONDS, dismiss)
    timer.daemon = True
    _close(_swap(_Idle(purpose, subject, timer)))
    timer.start()


def run_id() -> int | None:
    """The run whose subject waits."""
    idle = _idle
    return idle.purpose[0] if idle else None


def dismiss() -> None:
    _close(_swap(None))


def _swap(new: _Idle | None) -> _Idle | None:
    global _idle
    with _lock:
        old, _idle = _idle, new
    if old:
        old.timer.cancel()
    return old


def _close(idle: _Idle | None) -> None:
    if idle:
        idle.subject.close()
