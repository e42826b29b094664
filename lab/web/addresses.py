"""Reads the query of the page's address, and writes addresses that lead on from it."""

import re
from urllib.parse import quote, urlencode

from flask import g, request

_LOCAL_PATH = re.compile(r"/(?![/\\])\S*")


def page_number() -> int:
    return request.args.get("page", 1, type=int)


def search_text() -> str:
    return request.args.get("search", "").strip()


def is_reversed() -> bool:
    return "reverse" in request.args


def local_path(key: str) -> str | None:
    """Where the query says to go. Anyone can write such a link, so only a path in the lab is taken."""
    path = request.args.get(key, "")
    return path if _LOCAL_PATH.fullmatch(path) else None


def way_back() -> str | None:
    """The list that led to this page."""
    return local_path("back")


def here(anchor: str | None = None, **changed: object) -> str:
    """This page's address with some of its query changed. It goes back to page 1 unless told otherwise."""
    query = {**request.args.to_dict(), **({"reverse": 1} if is_reversed() else {}), "page": None, **changed}
    return f"?{urlencode({k: v for k, v in query.items() if v})}{f'#{anchor}' if anchor else ''}"


def own_address(anchor: str | None = None) -> str:
    if "own_address" not in g:  # Each row of a list asks for it.
        g.own_address = request.script_root + quote(request.path) + here(page=request.args.get("page"))
    return f"{g.own_address}{f'#{anchor}' if anchor else ''}"
