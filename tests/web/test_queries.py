"""What a page or a shard costs the database must not grow with the number of rows."""

import pytest
from sqlalchemy import event

from lab.service.catalog import corpora
from lab.service.jobs import stored_runs
from lab.service.measure import fleet
from lab.service.nightly import schedules
from lab.service.ops.worker import work_once
from lab.store.database import engine
from tests.scripted.fixtures import only_sqlite, write_jar

pytestmark = only_sqlite
PAGES = "/ /jobs /jobs/1 /jobs/1/case?name=p/Main /alerts /runs /history /status /schedules /corpora".split()  # noqa: SIM905
API = [
    "/api/jobs",
    "/api/jobs/1",
    "/api/alerts",
    "/api/runs",
    "/api/status",
    "/api/histories/nightly/programs",
]


@pytest.fixture
def queries(scripted_lab):
    statements = []
    event.listen(
        engine(), "before_cursor_execute", lambda _, __, statement, *___: statements.append(statement)
    )

    def made_by(action, *arguments):
        statements.clear()
        action(*arguments)
        return len(statements)

    return made_by


def test_the_main_pages(scripted_lab, checkout, app, queries):
    def one_more_of_each(size):
        checkout.edit(f"EXPANSION = {size - 1}", f"EXPANSION = {size}")
        checkout.commit("Grow the code")
        scripted_lab.call(schedules.run_now, 1)
        scripted_lab.compare(flags=["-XX:-ProfileExceptionHandlers"], method="*.guarded")
        scripted_lab.call(stored_runs.compare, 1, 2)

    def get(path):
        assert app.test_client().get(path).status_code == 200

    def costs(waiting):
        scripted_lab.call(fleet.heartbeat, "idle", 1)
        for rounds in range(waiting):
            scripted_lab.submit(flags=[f"-XX:Rounds={rounds + 2}"], method="*.small")
        return {path: queries(get, path) for path in PAGES + API}

    one_more_of_each(5)
    one_more_of_each(6)
    few = costs(waiting=1)
    one_more_of_each(7)
    one_more_of_each(8)
    assert costs(waiting=3) == few
    assert max(few.values()) <= 25


def test_one_shard(scripted_lab, tmp_path, queries):
    def cost_of_measuring(methods):
        """Two methods are so large that each ends a shard."""
        sizes = {f"m{number}()V": 1 for number in range(methods)} | {"x()V": 10**6, "y()V": 10**6}
        jar = write_jar(tmp_path / f"{methods}.jar", {"M.class": sizes})
        scripted_lab.call(corpora.add, corpora.CorpusRequest("many", [jar]))
        scripted_lab.submit(corpora=["many"], base="HEAD")
        work_once("listing")
        cost = queries(work_once, "measuring")
        scripted_lab.work()
        return cost

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("lab.service.measure.stages.stage._RENEW_SECONDS", 3600)
        cost_of_measuring(1)  # Fills the cache.
        assert cost_of_measuring(2) == cost_of_measuring(100) <= 12
