"""Finding subjects, and asking their kinds what they can do."""

from collections.abc import Iterable, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session, joinedload

from lab.errors import LabError, NotFound
from lab.store.database import hold, transaction, upsert
from lab.store.models import Patch, Subject, Worker
from lab.subjects.kinds import KINDS
from lab.subjects.kinds.kind import Capability, Kind

_WITH_BUILDS = select(Subject).options(joinedload(Subject.builds)).order_by(Subject.id)


def ensure(session: Session, name: str, kind: type[Kind]) -> Subject:
    """Add it unless it is there, and lock it."""
    session.execute(upsert(session, Subject).values(name=name, kind=kind.name).on_conflict_do_nothing())
    subject = session.scalars(select(Subject).filter_by(name=name, kind=kind.name)).one()
    hold(session, Subject, subject.id)
    return subject


def lock_those_of(session: Session, patches: Iterable[Patch]) -> None:
    for subject_id in sorted({patch.subject_id for patch in patches}):
        hold(session, Subject, subject_id)


def measurable(session: Session) -> list[Subject]:
    """Those that a job can name, with their builds."""
    every = session.scalars(_WITH_BUILDS.execution_options(populate_existing=True)).unique()
    return [subject for subject in every if kind_of(subject).has_versions]


def names(session: Session) -> list[str]:
    return [subject.name for subject in measurable(session)]


def find(session: Session, name: str) -> Subject:
    known = {subject.name: subject for subject in measurable(session)}
    if name not in known:
        listed = ", ".join(known)
        raise NotFound(f"There is no subject {name!r}. This lab has: {listed}. `lab subject` adds one.")
    return known[name]


def open_kind(name: str) -> tuple[int, Kind]:
    """A subject's id and its kind, read in a transaction of their own, since asking a kind is slow."""
    with transaction() as session:
        subject = find(session, name)
        return subject.id, kind_of(subject, session.scalars(select(Worker).order_by(Worker.seen_at)).all())


def kind_of(subject: Subject, workers: Sequence[Worker] = ()) -> Kind:
    offered = {label: offer for worker in workers for label, offer in worker.offers.items()}
    return KINDS[subject.kind](subject.name, subject.builds, offered, subject.settings)


def can(subject: Subject, capability: Capability) -> bool:
    return capability in KINDS[subject.kind].capabilities


def check_free(session: Session, name: str, kind: type[Kind]) -> None:
    """A job names a subject by its name alone."""
    is_reserved = any(each.reserved_name == name and each is not kind for each in KINDS.values())
    if is_reserved or any(it.name == name and it.kind != kind.name for it in measurable(session)):
        raise LabError(f"The name {name} is taken by a subject of another kind.")


def offers_here() -> dict[str, str]:
    """What a worker on this machine can measure, by label."""
    with transaction() as session:
        kinds = [*map(kind_of, measurable(session))]
    return {label: offer for kind in kinds for label, offer in kind.offers().items()}
