"""How a run compiled a case. Storing that for every case would dwarf the results, so it is made on demand."""

from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from lab.analysis.cases import OK, PROGRAM, TEST, CaseResult
from lab.service.measure import pipeline, runs
from lab.service.measure.stages.explaining import Explaining, Question
from lab.store.columns import utcnow
from lab.store.database import upsert
from lab.store.models import Explanation, Run, Shard, Status

_PATIENCE = timedelta(hours=1)


def can_explain(run: Run, result: CaseResult) -> bool:
    is_compiled = result.status == OK and result.kind not in (PROGRAM, TEST)
    return is_compiled and runs.can(run, Explaining.needs)


def can_break_down(run: Run) -> bool:
    """By its hello alone, since older versions of a subject cannot."""
    return "explain_programs" in (run.capabilities or ())


def request(session: Session, run: Run, question: Question) -> Explanation | None:
    """For what `can_explain` or `can_break_down` allows. None until a worker has answered, so ask again."""
    known = session.scalar(select(Explanation).filter_by(run_id=run.id, case_name=question.key))
    if known and not (known.expires_at and known.expires_at < utcnow()):
        return known if known.content or known.error else None
    if pipeline.has_room_for_aside(session):
        new = upsert(session, Explanation).values(run_id=run.id, case_name=question.key)
        or_again = new.on_conflict_do_update(
            index_elements=["run_id", "case_name"],
            set_={"error": None, "expires_at": None},
            where=Explanation.expires_at.is_not(None),
        )
        if session.scalar(or_again.returning(Explanation.id)):
            pipeline.queue_aside(session, Explaining, run, question.as_cases)
    return None


def drop_unanswered(session: Session) -> None:
    """No worker may have the build any more, and such requests would fill the room that readers have."""
    long_ago = utcnow() - _PATIENCE
    for shard in session.scalars(select(Shard).filter_by(stage=Explaining.name, status=Status.QUEUED)).all():
        if shard.created_at < long_ago:
            session.execute(delete(Explanation).filter_by(run_id=shard.run_id, case_name=shard.cases[0]))
            session.execute(delete(Shard).filter_by(id=shard.id))
