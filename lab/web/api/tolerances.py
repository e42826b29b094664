"""A corpus's tolerances."""

from collections.abc import Sequence

from apiflask import APIBlueprint, EmptySchema

from lab.analysis.metrics import Metric
from lab.service.catalog import corpora, tolerances
from lab.service.catalog.tolerances import Limits
from lab.service.records import Role
from lab.web.access import needs
from lab.web.api import schemas
from lab.web.database import db

api = APIBlueprint("api_tolerances", __name__, tag="Corpora")


class Tolerance(Limits):
    name: str
    unit: str


@api.get("/corpora/<name>/tolerances")
@api.output(schemas.many(Tolerance))
def every(name: str) -> Sequence[Metric]:
    """List each metric's tolerances on a corpus."""
    return list(tolerances.metrics_of(db(), corpora.latest(db(), name).name).values())


@api.put("/corpora/<name>/tolerances/<metric>")
@needs(Role.ADMIN)
@api.input(Limits, arg_name="limits")
@api.output(Tolerance)
def save(name: str, metric: str, limits: Limits) -> Metric:
    """Set one metric's tolerances, for every version of a corpus."""
    saved = tolerances.save(db(), name, metric, limits)
    db().commit()
    return saved


@api.delete("/corpora/<name>/tolerances/<metric>")
@needs(Role.ADMIN)
@api.output(EmptySchema, status_code=204)
def reset(name: str, metric: str) -> None:
    """Go back to the metric's own tolerances."""
    tolerances.save(db(), name, metric, None)
    db().commit()
