"""Ways to start the lab: `lab serve`, `lab migrate`, `lab login-link`, and workers for one command."""

import logging
import os
import signal
import socket
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Annotated

import typer

from lab.cli.supervisor import Program, supervised
from lab.errors import LabError
from lab.settings import settings

log = logging.getLogger(__name__)

LOOPBACK = "127.0.0.1"
DEFAULT_PORT = 8000
DEFAULT_WORKERS = min(os.cpu_count() or 1, 8)
SWEEP_SECONDS = 2

# The folder that holds this package. It goes first on the path, so that the current folder's `lab` does not.
_IMPORT_ROOT = Path(__file__).resolve().parents[2]

NoDemo = Annotated[bool, typer.Option("--no-demo", help="Do not queue the demo history in a new lab.")]


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = DEFAULT_PORT,
    workers: Annotated[int, typer.Option(min=0, help="Shards to measure at once.")] = DEFAULT_WORKERS,
    no_demo: NoDemo = False,
) -> None:
    """Run the dashboard, the workers and the scheduler, until interrupted."""
    from lab.service.ops import startup

    with _interruptible(), suppress(KeyboardInterrupt), _listen(port) as listener:
        if settings().notify_urls:
            from lab.service.triage import notifications

            notifications.endpoints()  # A wrong URL is refused now, and not on the night of an alert.
        startup.prepare(with_demo=not no_demo)
        address = f"http://{LOOPBACK}:{listener.getsockname()[1]}"
        _address_file().write_text(address, encoding="utf-8")
        beat = Program("scheduler", _celery("beat", "--max-interval=1"))  # It stops only when it wakes.
        with supervised([_dashboard(listener), beat, *([_worker(workers)] if workers else [])]):
            typer.echo(f"The lab in {settings().home} is at {address}. Ctrl-C stops it.")
            _welcome()
            while True:
                time.sleep(3600)


def migrate(no_demo: NoDemo = False) -> None:
    """Create or upgrade the database, for a lab whose processes are started one by one."""
    from lab.service.ops import startup

    startup.prepare(with_demo=not no_demo)
    typer.echo("The database is up to date.")
    _welcome()


def login_link() -> None:
    """Print a one-time link that sets the admin's password."""
    from lab.service.ops import startup

    startup.upgrade()
    typer.echo(f"Using the lab in {settings().home}", err=True)
    typer.echo(_admin_link())


@contextmanager
def workers_for_the_duration() -> Iterator[None]:
    """Run workers of this command's own from the moment that the lab has none, until the block ends.

    That moment may come later, since the workers that are up may belong to another command.
    There is no beat, because a comparison should not set off a nightly.
    """
    from sqlalchemy.exc import OperationalError

    from lab.service.measure import fleet
    from lab.service.ops import sweeper
    from lab.service.records import transaction

    ended = threading.Event()

    def nobody_works() -> bool:
        with transaction() as session:
            return not fleet.live_workers(session)

    def keep_work_going() -> None:
        started = False
        with ExitStack() as own:
            while not ended.is_set():
                try:
                    if not started and (started := nobody_works()):
                        own.enter_context(_own_worker())
                    sweeper.sweep()
                except OperationalError as error:
                    log.warning("The database cannot be reached: %s", error.orig)
                ended.wait(SWEEP_SECONDS)

    keeper = threading.Thread(target=keep_work_going, daemon=True)
    keeper.start()
    try:
        yield
    finally:
        ended.set()
        keeper.join()


@contextmanager
def _own_worker() -> Iterator[None]:
    """Celery takes seconds to stop in good order, so this one is killed, and cleared up after."""
    from lab.service.measure import fleet, leases
    from lab.service.records import transaction

    with tempfile.TemporaryDirectory(prefix="lab-worker-", ignore_cleanup_errors=True) as scratch:
        worker = Program("worker", ["env", f"TMPDIR={scratch}", *_worker(DEFAULT_WORKERS).command])
        with supervised([worker], gently=False):
            yield
    with transaction() as session:
        leases.release(session, _worker_name())  # It may have been busy with another command's job.
        fleet.leave(session, _worker_name())


@contextmanager
def _interruptible() -> Iterator[None]:
    """Treat a request to stop as Ctrl-C. A shell starts background commands with SIGINT ignored."""
    before = {
        each: signal.signal(each, signal.default_int_handler) for each in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)


def _listen(port: int) -> socket.socket:
    """gunicorn inherits this, so a taken port is found at once, and a printed link works at once."""
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise LabError(f"Cannot listen on port {port}: {cause}. Choose another with --port.") from None


def _dashboard(listener: socket.socket) -> Program:
    options = [f"--bind=fd://{listener.fileno()}", f"--pythonpath={_IMPORT_ROOT}", "--log-level=warning"]
    gunicorn = [sys.executable, "-P", "-m", "gunicorn", "--config=python:lab.web.gunicorn_config", *options]
    return Program("dashboard", gunicorn, [listener.fileno()])


def _worker(slots: int) -> Program:
    return Program("worker", _celery("worker", f"--concurrency={slots}", f"--hostname={_worker_name()}"))


def _worker_name() -> str:
    """Two commands on one machine may each have a worker."""
    return f"{os.getpid()}@{socket.gethostname()}"


def _celery(*arguments: str) -> list[str]:
    return [sys.executable, "-P", "-m", "workers", "--quiet", *arguments, "--loglevel=WARNING"]


def _welcome() -> None:
    from lab.service.ops import accounts
    from lab.service.records import transaction

    with transaction() as session:
        has_password = accounts.admin(session).password_hash is not None
    if not has_password:
        typer.echo(f"\nOpen this link to set the admin's password:\n\n    {_admin_link()}\n")


def _admin_link() -> str:
    from lab.service.ops import accounts
    from lab.service.records import transaction

    with transaction() as session:
        secret = accounts.new_login_link(session, accounts.admin(session))
    return f"{_address()}/welcome/{secret}"


def _address() -> str:
    """With a token beside it, LAB_URL names another lab."""
    if (url := settings().url) and not settings().token:
        return url.rstrip("/")
    if _address_file().exists():
        return _address_file().read_text(encoding="utf-8")
    return f"http://{LOOPBACK}:{DEFAULT_PORT}"


def _address_file() -> Path:
    return settings().home / "address"
