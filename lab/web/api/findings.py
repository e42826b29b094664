"""What jobs found: changes, cases, alerts and histories."""

from collections.abc import Sequence
from datetime import datetime

from apiflask import APIBlueprint
from pydantic import BaseModel, Field

from lab.analysis import gaps
from lab.analysis.gaps import GapKind
from lab.analysis.verdicts import Verdict
from lab.errors import NotFound
from lab.service import paging
from lab.service.jobs import lists
from lab.service.jobs.reports import ChangeReport
from lab.service.records import Alert, AlertState, Comparison
from lab.service.results import browsing, differences, history
from lab.service.results.differences import Order
from lab.service.triage import alerts
from lab.web import access
from lab.web.api import schemas
from lab.web.database import db

api = APIBlueprint("api_findings", __name__, tag="Findings")


class CorpusQuery(BaseModel):
    corpus: str = Field("", description="By default, the job's corpus with the worst verdict.")

    def comparison(self, job_id: int) -> Comparison:
        return browsing.comparison_of(lists.find(db(), job_id), self.corpus)


class ChangeQuery(CorpusQuery, schemas.PageQuery):
    metric: str = ""
    search: str = Field("", description="A part of a case's name, a glob, or a dotted Java name.")
    order: Order = Order.WORST
    reverse: bool = False


class UncomparedQuery(CorpusQuery, schemas.PageQuery):
    why: GapKind | None = None


class CaseQuery(CorpusQuery):
    name: str


class AlertQuery(schemas.PageQuery):
    state: AlertState | None = None


class SeriesQuery(BaseModel):
    case: str = Field("", description="Gives this case's metrics in place of the run's totals.")


class Result(schemas.Output):
    status: str
    reason: str | None
    code_hash: str | None
    metrics: dict[str, float]


class Case(schemas.Output):
    base: Result | None
    candidate: Result | None


class History(schemas.Output):
    name: str
    corpus: str


class Point(schemas.Output):
    job_id: int
    at: datetime
    title: str
    patch: str
    corpus_version: int
    verdict: Verdict | None
    metrics: dict[str, float]
    levels: dict[str, float] = Field(
        description="As charted: totals scaled so that only shared cases move them."
    )


class Uncompared(schemas.Output):
    case: str
    why: GapKind


class UncomparedPage(schemas.Page[Uncompared]):
    pass


class ChangePage(schemas.Page[ChangeReport]):
    pass


class AlertPage(schemas.Page[schemas.Alert]):
    pass


@api.get("/jobs/<int:job_id>/changes")
@api.input(ChangeQuery, location="query", arg_name="query")
@api.output(ChangePage)
def changes(job_id: int, query: ChangeQuery) -> ChangePage:
    """List every exact difference that a job found in one corpus."""
    compared = query.comparison(job_id)
    page = differences.of(compared, **query.model_dump(exclude={"corpus"}))
    rows = [ChangeReport(corpus=compared.candidate.corpus.name, **row._asdict()) for row in page.items]
    return ChangePage(items=rows, number=page.number, last=page.last, total=page.total)


@api.get("/jobs/<int:job_id>/uncompared")
@api.input(UncomparedQuery, location="query", arg_name="query")
@api.output(UncomparedPage)
def uncompared(job_id: int, query: UncomparedQuery) -> paging.Page[gaps.Uncompared]:
    """List the cases of one corpus that are on one side only, or fail on both."""
    return browsing.uncompared(
        db(), query.comparison(job_id), why=query.why, page=query.page, size=query.size
    )


@api.get("/jobs/<int:job_id>/case")
@api.input(CaseQuery, location="query", arg_name="query")
@api.output(Case)
def case(job_id: int, query: CaseQuery) -> dict[str, object]:
    """Get one case's results on both sides."""
    base, candidate = browsing.both_sides(db(), query.comparison(job_id), query.name)
    return {"base": base, "candidate": candidate}


@api.get("/alerts")
@api.input(AlertQuery, location="query", arg_name="query")
@api.output(AlertPage)
def recent_alerts(query: AlertQuery) -> paging.Page[Alert]:
    """List alerts, newest first."""
    return alerts.recent(db(), **query.model_dump())


@api.patch("/alerts/<int:alert_id>")
@api.input(schemas.Decision, arg_name="decision")
@api.output(schemas.Alert)
def decide(alert_id: int, decision: schemas.Decision) -> Alert:
    """Set an alert's state and note."""
    alert = alerts.set_state(
        db(), alert_id, AlertState(decision.state), note=decision.note, user=access.user()
    )
    db().commit()
    return alert


@api.get("/histories")
@api.output(schemas.many(History))
def histories() -> Sequence[History]:
    """List the histories that have a point, by name, with the demo's last."""
    by_name = sorted(history.names(db()), key=lambda pair: (pair[0] == history.DEMO, pair))
    return [History(name=name, corpus=corpus) for name, corpus in by_name]


@api.get("/histories/<name>/<corpus>")
@api.input(SeriesQuery, location="query", arg_name="query")
@api.output(schemas.many(Point))
def series(name: str, corpus: str, query: SeriesQuery) -> Sequence[Point]:
    """Get a history's newest points, oldest first."""
    if (name, corpus) not in history.names(db()):
        raise NotFound(f"There is no history {name!r} of the corpus {corpus!r}.")
    if query.case:
        found = history.case_series(db(), name, corpus, query.case)
        return [
            Point.model_validate(vars(point) | {"metrics": result.metrics, "levels": result.metrics})
            for point, result in found
        ]
    points = history.series(db(), name, corpus)
    return [
        Point.model_validate(vars(point) | {"metrics": point.totals, "levels": levels})
        for point, levels in zip(points, history.levels(points), strict=True)
    ]
