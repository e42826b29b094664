"""`lab migrate`, for a lab whose parts are started one by one."""

from typing import Annotated

import typer

from lab.service import startup


def migrate(
    demo: Annotated[bool, typer.Option(help="Queue the demo history, if this lab never had it.")] = False,
) -> None:
    """Create or upgrade the database. A new lab gets the bundled corpus and a nightly schedule."""
    startup.prepare(with_demo=demo)
