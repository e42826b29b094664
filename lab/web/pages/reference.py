"""The API's reference: Swagger UI over /api/openapi.json."""

from importlib.resources import files

from flask import Blueprint, render_template

pages = Blueprint(
    "reference",
    __name__,
    static_folder=str(files("flask_swagger_ui") / "dist"),
    static_url_path="/swagger-ui",
)


@pages.get("/api-reference")
def index() -> str:
    return render_template("reference.html")
