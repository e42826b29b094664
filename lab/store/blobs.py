"""Bytes stored once, under their SHA-256."""

from collections.abc import Iterable, Sequence
from hashlib import sha256

from sqlalchemy import select
from sqlalchemy.orm import Session

from lab.store.database import upsert
from lab.store.models import Blob


def put(session: Session, data: bytes) -> str:
    return put_all(session, [data])[0]


def put_all(session: Session, contents: Sequence[bytes]) -> list[str]:
    digests = [sha256(data).hexdigest() for data in contents]
    known = set(session.scalars(select(Blob.digest).where(Blob.digest.in_(digests))))
    # Sorted, so that two transactions never wait for each other's rows.
    new = [
        {"digest": d, "data": data}
        for d, data in sorted(zip(digests, contents, strict=True))
        if d not in known
    ]
    if new:
        session.execute(upsert(session, Blob).on_conflict_do_nothing(), new)
    return digests


def read(session: Session, digest: str) -> bytes:
    return session.scalars(select(Blob.data).where(Blob.digest == digest)).one()


def read_all(session: Session, digests: Iterable[str]) -> dict[str, bytes]:
    return dict(iter(session.execute(select(Blob.digest, Blob.data).where(Blob.digest.in_({*digests})))))
