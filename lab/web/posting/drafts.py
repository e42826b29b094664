"""Keeps what was typed and chosen in a form that could not be taken, for its user to go on with.

A draft is a folder in LAB_HOME, with the fields in one file and each upload in another.
"""

import json
import re
import secrets
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from flask import g, request
from werkzeug.datastructures import FileStorage, ImmutableMultiDict, MultiDict
from werkzeug.exceptions import BadRequest

from lab.errors import NotFound
from lab.service.ops import accounts
from lab.service.records import Role
from lab.settings import settings
from lab.web import access
from lab.web.database import db
from lab.web.posting import tickets

LIFETIME_SECONDS = 24 * 3600
MOST_FOR_A_USER = 10

_FIELDS = "fields.json"
_KEPT = "kept"  # The name of the checkboxes that stand for files.
_OF_ONE_SENDING = ("csrf_token", "ticket", "confirmed", _KEPT)


class KeptFile(NamedTuple):
    draft: str
    number: int
    field: str
    name: str

    @property
    def reference(self) -> str:
        return json.dumps(self)


class Draft(NamedTuple):
    name: str
    form: str
    fields: list[tuple[str, str]]
    files: list[KeptFile]


def typed_now() -> list[tuple[str, str]]:
    return [(name, value) for name, value in request.form.items(multi=True) if name not in _OF_ONE_SENDING]


def way_back() -> str:
    """The address that shows the form of this post again, as it was filled in."""
    ticket = tickets.sent()
    assert ticket
    if not (draft := _current()):
        return ticket.page
    return f"{ticket.page}{'&' if '?' in ticket.page else '?'}{tickets.DRAFT}={draft.name}"


def typed_in(form: str) -> "MultiDict[str, str]":
    """Empty, unless this page was reached by that form's way back."""
    draft = _current() if request.method == "GET" else None
    return MultiDict(draft.fields if draft and draft.form == form else ())


def kept_files(field: str | None = None) -> list[KeptFile]:
    """For a form that is shown again. A browser lets no page fill in a file field."""
    draft = _current() if request.method == "GET" or any(request.files.values()) else None
    return [each for each in draft.files if field in (None, each.field)] if draft else []


def attach_kept_files() -> None:
    """From here on, the files that are still ticked look as if they had been chosen again."""
    ticket = tickets.sent()
    assert ticket
    files, g.lost_files = [pair for pair in request.files.items(multi=True) if pair[1]], []
    for reference in request.form.getlist(_KEPT):
        try:
            kept = KeptFile(*json.loads(reference))
        except (ValueError, TypeError):
            raise BadRequest("The form names a kept file in a way that the lab did not write.") from None
        draft = _read(ticket.user_id, str(kept.draft))
        if draft and kept in draft.files:
            stream = (_folder(ticket.user_id) / kept.draft / str(kept.number)).open("rb")
            files.append((kept.field, FileStorage(stream, kept.name, kept.field)))
        else:
            g.lost_files.append(kept.name)
    request.files = ImmutableMultiDict(files)  # Which closes them when it ends.


def lost_files() -> list[str]:
    """The names of those that the form counted on, and that are no longer kept."""
    names: list[str] = g.get("lost_files", [])
    return names


def _current() -> Draft | None:
    """That of this post, or the one that the address names."""
    if "draft" not in g:
        if ticket := tickets.sent():
            g.draft = _save(ticket) if ticket.form and _may_keep(ticket) else None
        else:
            visitor = access.visitor()
            g.draft = _read(visitor.id, request.args.get(tickets.DRAFT, "")) if visitor else None
    draft: Draft | None = g.draft
    return draft


def _may_keep(ticket: tickets.Ticket) -> bool:
    """Until it expires, a ticket speaks for a user who is signed out."""
    if ticket.has_expired:
        return (visitor := access.visitor()) is not None and visitor.id == ticket.user_id
    with suppress(NotFound):
        return ticket.user_id is not None and bool(accounts.find(db(), ticket.user_id))
    return False


def _save(ticket: tickets.Ticket) -> Draft:
    _prune(ticket.user_id)
    draft = Draft(secrets.token_hex(16), ticket.form, typed_now(), [])
    (folder := _folder(ticket.user_id) / draft.name).mkdir(parents=True)
    may_upload = accounts.may(accounts.find(db(), ticket.user_id or 0), Role.SUBMITTER)
    for number, (field, upload) in enumerate(request.files.items(multi=True) if may_upload else ()):
        upload.stream.seek(0)
        upload.save(folder / str(number))
        draft.files.append(KeptFile(draft.name, number, field, upload.filename or ""))
    (folder / _FIELDS).write_text(json.dumps(draft), encoding="utf-8")
    return draft


def _read(user_id: int | None, name: str) -> Draft | None:
    if re.fullmatch("[0-9a-f]{32}", name):
        with suppress(FileNotFoundError):
            _, form, fields, files = json.loads((_folder(user_id) / name / _FIELDS).read_bytes())
            return Draft(name, form, [*map(tuple, fields)], [KeptFile(*each) for each in files])
    return None


def _prune(user_id: int | None) -> None:
    """Everyone's old drafts, and as many of this user's as make room for one more."""
    own = _folder(user_id)
    with suppress(FileNotFoundError):  # Another request is pruning too.
        ages = {path: time.time() - path.stat().st_mtime for path in own.parent.glob("*/*")}
        surplus = sorted((path for path in ages if path.parent == own), key=ages.__getitem__)[
            MOST_FOR_A_USER - 1 :
        ]
        for path in {*surplus, *(path for path, age in ages.items() if age > LIFETIME_SECONDS)}:
            shutil.rmtree(path)


def _folder(user_id: int | None) -> Path:
    return settings().home / "drafts" / str(user_id)
