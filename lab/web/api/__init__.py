"""The JSON API, under /api. docs/api.md introduces it, and /api/openapi.json describes it."""

from typing import Any

from apiflask import APIFlask
from flask import current_app, request

from lab.errors import LabError
from lab.web.api import (
    accounts,
    corpora,
    findings,
    jobs,
    runs,
    schedules,
    shrinks,
    status,
    subjects,
    tolerances,
)

# JSON is read whole, unlike a file. This leaves room for two uploads in base64, and a diff.
MAX_JSON_BYTES = 128 * 2**20

_PROBLEM = {"type": "object", "properties": {"message": {"type": "string"}}, "required": ["message"]}


def register(app: APIFlask) -> None:
    app.config.update(
        OPENAPI_VERSION="3.1.0",
        AUTO_404_RESPONSE=False,
        AUTO_VALIDATION_ERROR_RESPONSE=False,
        AUTO_OPERATION_ID=True,
        SECURITY_SCHEMES={"token": {"type": "http", "scheme": "bearer"}},
    )
    for module in (jobs, findings, shrinks, runs, corpora, tolerances, subjects, schedules, accounts, status):
        app.register_blueprint(module.api, url_prefix="/api")
    app.spec_processor(_add_what_every_operation_shares)
    app.before_request(_limit_json)
    app.before_request(_refuse_null_body)


def _limit_json() -> None:
    if request.is_json:
        request.max_content_length = min(MAX_JSON_BYTES, current_app.config["MAX_CONTENT_LENGTH"])


def _refuse_null_body() -> None:
    """APIFlask reads `null` as `{}`, which would put a schedule back to its defaults."""
    if request.is_json and request.get_data().strip() == b"null":
        raise LabError("The body must be a JSON object.")


def _add_what_every_operation_shares(spec: Any) -> Any:
    refusal = {
        "description": "The message names the cause.",
        "content": {"application/json": {"schema": _PROBLEM}},
    }
    spec["components"]["responses"] = {"Refusal": refusal}
    for path in spec["paths"].values():
        for method, operation in path.items():
            operation["responses"]["4XX"] = {"$ref": "#/components/responses/Refusal"}
            if "requestBody" in operation:
                operation["requestBody"]["required"] = True
            operation["security"] = [{"token": []}, *([{}] if method == "get" else [])]
    return spec
