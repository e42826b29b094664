"""Workers and the queue."""

from flask import Blueprint, render_template

from lab.service.ops.status import status
from lab.web.database import db

pages = Blueprint("status", __name__)


@pages.get("/status")
def index() -> str:
    return render_template("status.html", status=status(db()))
