"""How far a metric may worsen on one corpus before it alerts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter
from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from lab.analysis.metrics import METRICS, Metric
from lab.errors import NotFound
from lab.service.catalog import corpora
from lab.store.database import upsert
from lab.store.models import Corpus, Patch, Run, Tolerance

LARGEST = 100

_STORED = TypeAdapter(Metric)


class Limits(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, from_attributes=True)

    run_tolerance: float = Field(ge=0, le=LARGEST, description="For the total: 0.005 is 0.5%.")
    case_tolerance: float = Field(ge=0, le=LARGEST, description="For one case: 0.25 is 25%.")
    case_minimum: float = Field(ge=0, le=1e15, description="The least change of one case, in its unit.")


def declared(run: Run) -> dict[str, Metric]:
    """The metrics that are judged: its subject's own, or else the built-in JIT's."""
    promised = METRICS.keys() & (run.capabilities or ()) if run.metrics is None else ()
    return parse(run.metrics) | {name: replace(METRICS[name], is_optional=False) for name in promised}


def parse(stored: Sequence[Mapping[str, Any]] | None) -> dict[str, Metric]:
    if stored is None:
        return METRICS
    return {each["name"]: _STORED.validate_python({"judged_by": "nothing", **each}) for each in stored}


def metrics_of(session: Session, corpus: str, run: Run | None = None) -> dict[str, Metric]:
    """That run's metrics, or else all that are judged on the corpus, with the corpus's tolerances."""
    return applied(session, corpus, declared(run) if run else defaults(session, corpus))


def applied(session: Session, corpus: str, metrics: Mapping[str, Metric]) -> dict[str, Metric]:
    stored = session.scalars(select(Tolerance).where(Tolerance.corpus == corpus))
    own = {row.metric: Limits.model_validate(row).model_dump() for row in stored}
    return {name: replace(metric, **own.get(name, {})) for name, metric in metrics.items()}


def save(session: Session, corpus: str, metric: str, limits: Limits | None) -> Metric:
    """With None, go back to the metric's own. Jobs that have ended keep their verdicts."""
    corpora.latest(session, corpus)
    if metric not in (known := defaults(session, corpus)):
        raise NotFound(f"There is no metric {metric!r}. Choose one of {', '.join(known)}.")
    if limits is None:
        session.execute(delete(Tolerance).filter_by(corpus=corpus, metric=metric))
        return known[metric]
    values = limits.model_dump()
    new = upsert(session, Tolerance).values(corpus=corpus, metric=metric, **values)
    session.execute(new.on_conflict_do_update(index_elements=["corpus", "metric"], set_=values))
    return replace(known[metric], **values)


def defaults(session: Session, corpus: str) -> dict[str, Metric]:
    """The built-in JIT's metrics, and those of each other subject's last run on that corpus."""
    done = select(func.max(Run.id)).join(Patch).join(Corpus).where(Corpus.name == corpus, Run.page_count > 0)
    last = session.scalars(select(Run).where(Run.id.in_(done.group_by(Patch.subject_id))).order_by(Run.id))
    known = dict(METRICS)
    for run in last:
        known |= {name: metric for name, metric in declared(run).items() if name not in known}
    return known
