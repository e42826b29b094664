"""Remembers the answer to each form, so that sending it again repeats the answer and not the deed.

An answer may hold a new token or link. So it is encrypted with its form's key, which is not stored.
"""

import hashlib
import time
from datetime import timedelta

from nacl.secret import SecretBox
from sqlalchemy import delete, select, update

from lab.errors import Conflict
from lab.service.ops import accounts
from lab.store.columns import utcnow
from lab.store.database import transaction, upsert
from lab.store.models import Receipt

LIFETIME = timedelta(days=7)  # Also that of a form.
PATIENCE_SECONDS = 60

_POLL_SECONDS = 0.1


def claim(key: bytes) -> bytes | None:
    """The answer that this key got before, once it is there. With None, the caller settles or releases it."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        with transaction() as session:
            session.execute(delete(Receipt).where(Receipt.created_at < utcnow() - LIFETIME))
            first = upsert(session, Receipt).values(key_hash=_digest(key)).on_conflict_do_nothing()
            if session.scalar(first.returning(Receipt.id)):
                return None
            if sealed := session.scalar(select(Receipt.sealed_answer).filter_by(key_hash=_digest(key))):
                return SecretBox(key).decrypt(sealed)
        if time.monotonic() > deadline:
            raise Conflict("This form was sent before, and has no answer yet. See whether it took effect.")
        time.sleep(_POLL_SECONDS)


def settle(key: bytes, answer: bytes, sign_in_secret: str) -> None:
    """The answer lasts no longer than that sign-in."""
    with transaction() as session:
        if sign_in := accounts.find_sign_in(session, sign_in_secret):
            settled = {"sign_in_id": sign_in.id, "sealed_answer": bytes(SecretBox(key).encrypt(answer))}
            session.execute(update(Receipt).filter_by(key_hash=_digest(key)).values(settled))


def release(key: bytes) -> None:
    """Unless it was settled, the form may be sent again."""
    with transaction() as session:
        session.execute(delete(Receipt).filter_by(key_hash=_digest(key), sealed_answer=None))


def _digest(key: bytes) -> str:
    return hashlib.sha256(key).hexdigest()
