"""What the dashboard's forms share."""

from collections.abc import Iterator
from contextlib import contextmanager

from flask import after_this_request, request
from flask_wtf import FlaskForm
from werkzeug import Response
from wtforms import SelectField, SelectMultipleField
from wtforms.widgets import CheckboxInput

from lab.errors import LabError
from lab.service.catalog import corpora, subjects
from lab.subjects.kinds import DEFAULT_SUBJECT
from lab.web.database import db
from lab.web.errors import status_of
from lab.wording.numbers import count


class Form(FlaskForm):  # type: ignore[misc]
    def text(self, field: str) -> str:
        """As it was typed; empty if the field was not sent."""
        return self[field].data or ""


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
        form.form_errors.append(str(error))
        status = status_of(error)

        @after_this_request
        def set_status(response: Response) -> Response:
            response.status_code = status
            return response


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


def page_number() -> int:
    return request.args.get("page", 1, type=int)
