from lab.service.catalog import corpora
from lab.service.jobs import lists
from lab.service.nightly import schedules
from lab.service.ops import startup
from lab.service.results import history
from lab.service.triage import alerts
from tests.scripted.fixtures import only_sqlite


def test_the_demo_is_queued_once_and_really_measured(scripted_lab):
    startup.prepare(with_demo=True)
    startup.prepare(with_demo=True)
    assert scripted_lab.call(lists.recent).total == 5
    scripted_lab.work()

    points = scripted_lab.call(history.series, history.DEMO, corpora.BUNDLED)
    assert [point.verdict for point in points[1:]] == [*["improvement"] * 3, "regression"]
    assert points[0].totals["verify_checks"] > points[1].totals["verify_checks"]
    assert [point.totals["pruning_rate"] for point in points] == [0, 0, 0.5, 0.5, 0]
    assert [point.totals["freq_accuracy_irreducible"] for point in points] == [0.75, 0.75, 0.75, 1, 1]
    assert [alert.job_id for alert in scripted_lab.call(alerts.unresolved)] == [points[-1].job_id]


@only_sqlite
def test_a_new_lab_has_a_nightly_which_stays_deleted(scripted_lab):
    [nightly] = scripted_lab.call(schedules.every)
    assert (nightly.corpora, nightly.enabled) == (["programs"], True)
    scripted_lab.call(schedules.delete, nightly.id)
    startup.prepare()
    assert not scripted_lab.call(schedules.every)
