"""`lab serve`, `lab migrate` and `lab login-link`.

The service takes a second to import, so that comes late: after the port is open, and Ctrl-C is heeded.
"""

import os
import signal
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated

import typer

from lab.cli import programs
from lab.cli.supervisor import supervised
from lab.errors import LabError
from lab.settings import settings

LOOPBACK = "127.0.0.1"
DEFAULT_PORT = 8000

NoDemo = Annotated[bool, typer.Option("--no-demo", help="Do not queue the demo history in a new lab.")]


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = DEFAULT_PORT,
    workers: Annotated[int, typer.Option(min=0, help="Shards to measure at once.")] = programs.DEFAULT_SLOTS,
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
        working = [programs.worker(workers)] if workers else []
        with supervised([programs.dashboard(listener), programs.scheduler(), *working]):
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
        return url
    if _address_file().exists():
        return _address_file().read_text(encoding="utf-8")
    return f"http://{LOOPBACK}:{DEFAULT_PORT}"


def _address_file() -> Path:
    return settings().home / "address"
