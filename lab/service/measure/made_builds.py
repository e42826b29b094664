"""Builds that the lab has made, which workers share through the database. Only a whole one is stored."""

from collections.abc import Callable
from datetime import timedelta

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session, joinedload

from lab.service.catalog import subjects
from lab.settings import settings
from lab.store import blobs
from lab.store.columns import utcnow
from lab.store.database import transaction, upsert
from lab.store.models import ACTIVE, MadeBuild, Run
from lab.subjects.contents import identify
from lab.subjects.source.tree import Source

UNUSED = timedelta(days=30)

Report = Callable[[str], None]


def key_of(run: Run) -> str:
    """The source hash covers the configuration, and what the run needs is the toolchain."""
    return identify([run.patch.source_hash, run.needs])


def ensure(run: Run, report: Report) -> None:
    """Outside any transaction. Raises SubjectError if it does not build."""
    key, patch = key_of(run), run.patch
    assert patch.source_blob
    with transaction() as session:
        if session.scalar(
            update(MadeBuild).filter_by(key=key).values(used_at=utcnow()).returning(MadeBuild.key)
        ):
            return
    with transaction() as session:
        source = blobs.read(session, patch.source_blob)
    content = subjects.kind_of(patch.subject).make(patch, Source.from_zip(source), report).to_zip()
    with transaction() as session:
        new = upsert(session, MadeBuild).values(key=key, content=content, size=len(content), used_at=utcnow())
        session.execute(new.on_conflict_do_nothing())


def read(run: Run, report: Report) -> Source:
    """One that has been evicted is made again."""
    ensure(run, report)
    with transaction() as session:
        return Source.from_zip(session.scalars(select(MadeBuild.content).filter_by(key=key_of(run))).one())


def evict(session: Session) -> None:
    """Those that are old, and the least recently used beyond LAB_BUILD_MEGABYTES, unless a run needs them."""
    unfinished = select(Run).where(Run.status.in_(ACTIVE)).options(joinedload(Run.patch))
    needed, room = {*map(key_of, session.scalars(unfinished))}, settings().build_megabytes << 20
    for build in session.scalars(select(MadeBuild).order_by(MadeBuild.used_at.desc())).all():
        room -= build.size
        if build.key not in needed and (room < 0 or build.used_at < utcnow() - UNUSED):
            session.execute(delete(MadeBuild).filter_by(key=build.key, used_at=build.used_at))
