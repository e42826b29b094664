"""A form that is sent twice with the same content takes effect once, and gets the same answer twice."""

import hashlib
import json

from flask import Response, g, request, session
from flask.sessions import session_json_serializer

from lab.service.ops import receipts
from lab.web import access
from lab.web.database import close_db
from lab.web.posting import tickets


def earlier_answer() -> Response | None:
    key = _fingerprint()
    if (stored := receipts.claim(key)) is None:
        g.receipt = key
        return None
    answer = session_json_serializer.loads(stored.decode())
    # The browser may have dropped the first answer, with the sign-in and the messages in its cookie.
    session.clear()
    session.update(answer["session"])
    return Response(answer["body"], answer["status"], answer["headers"])


def remember(response: Response) -> Response:
    """A refusal is not remembered, since its cause may pass."""
    if "receipt" in g and response.status_code < 400:
        close_db(None)
        answer = {
            "body": response.get_data(),
            "status": response.status_code,
            "headers": [*response.headers],
            "session": {**session},
        }
        receipts.settle(g.receipt, session_json_serializer.dumps(answer).encode(), access.sign_in_secret())
    return response


def release(_error: BaseException | None) -> None:
    if key := g.pop("receipt", None):
        close_db(None)
        receipts.release(key)


def _fingerprint() -> bytes:
    """The fields include the ticket, so nobody can work this out who has not seen the form."""
    files = []
    for field, upload in request.files.items(multi=True):
        digest = hashlib.sha256()
        while chunk := upload.stream.read(2**20):
            digest.update(chunk)
        upload.stream.seek(0)
        files.append([field, upload.filename, digest.hexdigest()])
    content = [tickets.browser(), request.path, [*request.form.items(multi=True)], files]
    return hashlib.sha256(json.dumps(content).encode()).digest()
