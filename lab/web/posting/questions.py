"""Asks before a form does what is hard to undo."""

from dataclasses import dataclass

from flask import render_template, request

from lab.web.posting import drafts, tickets


@dataclass
class Unconfirmed(Exception):
    question: str
    consequence: str
    button: str


def confirm(question: str, consequence: str, button: str) -> None:
    """A view calls this before it acts, and gets past it once the user has said yes."""
    if tickets.sent() and question not in request.form.getlist("confirmed"):
        raise Unconfirmed(question, consequence, button)


def ask(unconfirmed: Unconfirmed) -> str:
    """The page holds the whole form, and its button sends that again."""
    answers = [
        ("confirmed", question) for question in (*request.form.getlist("confirmed"), unconfirmed.question)
    ]
    files = [("kept", each.reference) for each in drafts.kept_files()]
    return render_template(
        "question.html",
        asked=unconfirmed,
        fields=[*drafts.typed_now(), *files, *answers],
        ticket=tickets.sent(),
        way_back=drafts.way_back(),
    )
