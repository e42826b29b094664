from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import update

from lab.service.measure import fleet
from lab.store.models import Run
from lab.subjects.sandbox.confinement import Isolation
from tests.scripted.fixtures import only_sqlite

pytestmark = only_sqlite


def test_the_page_the_api_and_prometheus_tell_the_same_state(scripted_lab, app, monkeypatch):
    scripted_lab.compare(flags=["-XX:-ProfileExceptionHandlers"])
    scripted_lab.call(lambda session: session.execute(update(Run).values(worker_seconds=600)))
    for name, how in (("a", Isolation.LANDLOCK), ("b", Isolation.NONE)):
        monkeypatch.setattr(fleet, "isolation", lambda how=how: how)
        scripted_lab.call(fleet.heartbeat, name, 1)
    for rounds in (2, 3):
        scripted_lab.submit(flags=[f"-XX:Rounds={rounds}"])
    client = app.test_client()

    page = client.get("/status").words
    assert "a 1 jit Landlock" in page
    assert "b 1 jit not isolated" in page
    assert "number 1 in the queue, about 5 minutes left" in page
    assert "number 2 in the queue, about 10 minutes left" in page

    workers = client.get("/api/status").json["workers"]
    assert [worker["isolation"] for worker in workers] == ["Landlock", "not isolated"]
    progress = client.get("/api/jobs/3").json["progress"]
    assert (progress["position"], progress["seconds_left"]) == (2, 600)

    families = text_string_to_metric_families(client.get("/api/metrics").text)
    values = {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}
    expected = {
        ("lab_workers", "not isolated"): 1,
        ("lab_workers", "bubblewrap"): 0,
        ("lab_slots",): 2,
        ("lab_shards", "queued"): 2,
        ("lab_jobs", "queued"): 2,
        ("lab_jobs", "done"): 1,
        ("lab_alerts", "open"): 1,
    }
    assert {key: values[key] for key in expected} == expected
    assert values["lab_oldest_job_seconds",] > 0
