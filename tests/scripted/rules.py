"""Two rules that every test of the service checks on its way, whatever else it is about."""

import sys
import threading
import traceback
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import event

import lab
from lab.service.jobs import lifecycle
from lab.store.models import Job

_PACKAGE = str(Path(lab.__file__).parent)
_connections = Counter()  # By thread.
_breaches = []


def _caller():
    """The innermost place in the lab's own code, if the call came through there."""
    places = (frame for frame in reversed(traceback.extract_stack()) if frame.filename.startswith(_PACKAGE))
    return next(places, None)


def _no_process_in_a_transaction(name, _arguments):
    if name == "subprocess.Popen" and _connections[threading.get_ident()] and _caller():
        _breaches.append(f"A process was started in a transaction:\n{''.join(traceback.format_stack())}")


def _only_the_lifecycle_sets(_job, _value, _before, attribute):
    if (caller := _caller()) and caller.filename != lifecycle.__file__:
        _breaches.append(f"{caller.filename}:{caller.lineno} set a job's {attribute.key}")


sys.addaudithook(_no_process_in_a_transaction)
for _column in (Job.status, Job.stage, Job.verdict):
    event.listen(_column, "set", _only_the_lifecycle_sets)


@contextmanager
def rules_of_the_service(engine):
    def taken(_connection, record, _proxy):
        record.info["thread"] = threading.get_ident()
        _connections[record.info["thread"]] += 1

    def returned(_connection, record):
        _connections[record.info.pop("thread", None)] -= 1

    _breaches.clear()
    event.listen(engine, "checkout", taken)
    event.listen(engine, "checkin", returned)
    event.listen(engine, "detach", returned)
    yield
    _connections.clear()
    assert not _breaches, _breaches[0]
