"""Answers that a browser saves as a file."""

import csv
import io
from collections.abc import Iterable

from flask import Response

_STARTS_OF_A_FORMULA = ("=", "+", "-", "@", "\t", "\r", "\n")


def file(content: str | bytes, kind: str, name: str) -> Response:
    return Response(content, mimetype=kind, headers={"Content-Disposition": f"attachment; filename={name}"})


def table(rows: Iterable[Iterable[object]], name: str) -> Response:
    """All text is quoted, since a descriptor has semicolons, at which some spreadsheets start a new cell."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_as_text, row) for row in rows)
    return file(text.getvalue(), "text/csv", f"{name}.csv")


def _as_text(cell: object) -> object:
    """A spreadsheet would run a name that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(_STARTS_OF_A_FORMULA) else cell
