"""Storing a patch that its subject's kind has drafted."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from lab.store import blobs
from lab.store.database import get, hold
from lab.store.models import Patch, Subject
from lab.subjects.contents import identify
from lab.subjects.kinds.kind import Draft
from lab.subjects.source.tree import Source


def store(session: Session, subject_id: int, draft: Draft) -> Patch:
    hold(session, Subject, subject_id)
    subject = get(session, Subject, subject_id)
    content = {
        "revision": draft.revision,
        "diff_blob": blobs.put(session, draft.diff) if draft.diff else None,
        "flags": list(draft.flags),
        "source_hash": draft.source_hash,
    }
    digest = identify({"subject": subject.name, **content})
    if known := session.scalar(select(Patch).where(Patch.digest == digest)):
        return known
    patch = Patch(digest=digest, subject=subject, version=draft.version, message=draft.message, **content)
    patch.source_blob = blobs.put(session, draft.source.to_zip()) if draft.source else None
    session.add(patch)
    session.flush()
    return patch


def diff_text(session: Session, patch: Patch) -> str | None:
    return blobs.read(session, patch.diff_blob).decode() if patch.diff_blob else None


def outline(patch: Patch) -> Draft:
    """Enough of its draft to describe it: the source and the diff are there, but are not read."""
    source, diff = Source({}) if patch.source_blob else None, patch.diff_blob and patch.diff_blob.encode()
    return Draft(
        patch.revision, patch.version, patch.message, patch.source_hash, source, diff or None, (*patch.flags,)
    )


def is_same_compiler(one: Patch | Draft, other: Patch | Draft) -> bool:
    return (one.source_hash, [*one.flags]) == (other.source_hash, [*other.flags])
