"""What the dashboard's forms share."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from flask import after_this_request, flash, redirect, request
from flask_wtf import FlaskForm
from werkzeug import Response
from werkzeug.datastructures import CombinedMultiDict, MultiDict
from werkzeug.exceptions import BadRequest
from wtforms import FileField, PasswordField, SelectField, SelectMultipleField
from wtforms.widgets import CheckboxInput

from lab.errors import Conflict, LabError
from lab.service.catalog import corpora, subjects
from lab.subjects.kinds import DEFAULT_SUBJECT
from lab.web.database import db
from lab.web.errors import status_of
from lab.web.posting import drafts, tickets
from lab.wording.numbers import count


class Form(FlaskForm):  # type: ignore[misc]
    """One that edits something takes its present values as `stored`, and then undoes nobody's change."""

    fields_stand_alone = False  # Then another's change is a conflict only in a field that both have edited.

    class Meta:
        csrf = False  # lab.web.access checks every post.

    def __init__(self, *, stored: Mapping[str, Any] | None = None, **options: Any) -> None:
        restored = drafts.typed_in(type(self).__name__)
        posted: list[Any] = [request.files, request.form] if self.is_submitted() else []
        sent: MultiDict[str, Any] = CombinedMultiDict(posted) if posted else restored
        super().__init__(**{"formdata": sent or None, "data": stored, **options})
        self._sent = sent
        self._stored = {name: value for name, value in (stored or {}).items() if name in self}
        self.seen = _object_of(self._sent["seen"]) if "seen" in self._sent else self._stored
        self.edited = [
            name for name in self._stored if name in self.seen and _differ(self[name].data, self.seen[name])
        ]
        self.is_restored = bool(restored) and (stored is None or bool(self.edited))
        for field in self:
            if sent and isinstance(field, FileField):
                field.flags.required = False  # For the browser, which does not count a kept file.

    @property
    def draft_name(self) -> str:
        """None is kept of a password."""
        return "" if any(isinstance(field, PasswordField) for field in self) else type(self).__name__

    def text(self, field: str) -> str:
        """As it was typed; empty if the field was not sent."""
        return self[field].data or ""

    def is_submitted(self) -> bool:
        """Not if the post comes from another form of its page."""
        ticket = tickets.sent()
        return request.method == "POST" and (ticket is None or ticket.form in ("", type(self).__name__))

    def validate(self, extra_validators: Any = None) -> bool:
        super().validate(extra_validators)
        for name in drafts.lost_files():
            self.refuse(LabError(f"{name} is no longer kept. Choose it again."))
        if changes := [*self._changes_of_others()]:
            since = "Nothing was saved, because someone else has changed this since you opened it."
            self.refuse(
                Conflict("\n".join([since, *changes, "Your own edits are still below. Save to apply them."]))
            )
        for name in self._stored.keys() - self.edited:
            self[name].data = self._stored[name]
        self.seen = self._stored
        return not self.errors

    def refuse(self, error: LabError) -> None:
        self.form_errors.append(str(error))

        @after_this_request
        def set_status(response: Response) -> Response:
            response.status_code = status_of(error)
            return response

    def _changes_of_others(self) -> Iterator[str]:
        for name, was in self.seen.items():
            if name not in self._stored:
                if self._sent.get(name, was) != was:
                    yield "A row that you edited has been removed."
            elif _differ(now := self._stored[name], was) and (
                name in self.edited or not self.fields_stand_alone
            ):
                yield f"{self[name].label.text}: was {_shown(was)}, and is now {_shown(now)}."


class Table(Form):
    """A form over many rows, whose fields are known only once the rows have been read."""

    fields_stand_alone = True

    @classmethod
    def of(cls, fields: Mapping[str, Any], stored: Mapping[str, str]) -> "Table":
        table: Table = type(cls.__name__, (cls,), {**fields})(stored=stored)
        return table

    def is_submitted(self) -> bool:
        return "seen" in request.form and super().is_submitted()


class Checkboxes(SelectMultipleField):
    option_widget = CheckboxInput()


@contextmanager
def refusal_shown_in(form: Form) -> Iterator[None]:
    """Commit the block. If the lab refuses, go on after it, to show the form again as it was filled in."""
    db().commit()  # Making the form has read its choices, and the block may have slow work to do first.
    try:
        yield
        db().commit()
    except LabError as error:
        db().rollback()
        form.refuse(error)


def back_to_form(refusal: LabError) -> Response:
    """For a form on another view's page, which reads what was typed with `typed_in`."""
    if not tickets.sent():
        raise refusal
    db().rollback()
    flash(str(refusal), "warning")
    return redirect(drafts.way_back())


def corpus_choices() -> list[tuple[str, str]]:
    newest = [corpus for corpus in corpora.newest_versions(db()) if not corpus.is_imported]
    return [(corpus.name, f"{corpus.name} ({count(corpus.case_count, 'case')})") for corpus in newest]


def subject_field() -> SelectField:
    return SelectField(
        "Subject",
        choices=lambda: [(subject, subject) for subject in subjects.names(db())],
        default=DEFAULT_SUBJECT,
        description="Where a subject has registered builds, a revision is the name of one.",
    )


def _object_of(text: str) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(found := json.loads(text), dict):
            return found
    raise BadRequest("The field `seen` is not one that the lab wrote.")


def _differ(one: object, other: object) -> bool:
    """Checkboxes come in the page's order."""
    if isinstance(one, list) and isinstance(other, list):
        return sorted(map(str, one)) != sorted(map(str, other))
    return one != other


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return (", ".join(map(str, value)) if isinstance(value, list) else str(value)) or "empty"
