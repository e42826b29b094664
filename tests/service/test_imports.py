import pytest

from lab.errors import LabError
from lab.service.jobs import imports, lists
from lab.service.jobs.imports import ImportRequest
from lab.service.nightly import schedules
from lab.service.results import history
from lab.service.triage import alerts
from tests.scripted.fixtures import only_sqlite
from tests.subjects.imported.files import benchmark, jmh, lit, lnt2, score


def throughput(level, name="p.B.run"):
    return jmh(benchmark(name, score("ops/s", [level, level + 1, level + 2])))


def store(lab, data, **request):
    job, is_new = lab.call(imports.store, ImportRequest(**{"subject": "cache", **request}), "r.json", data)
    return lab.report(job.id), is_new


def test_imports_are_compared_alerted_charted_and_stored_once(scripted_lab):
    first, _ = store(scripted_lab, throughput(1000), rev="a")
    slower, _ = store(scripted_lab, throughput(500), rev="b")
    again, is_new = store(scripted_lab, throughput(500).replace(b"\n", b"\r\n"), rev="b")
    faster, _ = store(scripted_lab, throughput(1000), rev="c")
    since_first, _ = store(scripted_lab, throughput(1000), rev="c", base="a")

    verdicts = [each.verdict for each in (first, slower, faster, since_first)]
    assert verdicts == ["inconclusive", "regression", "improvement", "unchanged"]
    assert (again.job, is_new) == (slower.job, False)
    assert (slower.baseline, slower.changes[0].case) == ("cache/a", "p.B.run(thrpt)")
    assert [alert.job_id for alert in scripted_lab.call(alerts.recent).items] == [slower.job]
    points = scripted_lab.call(history.series, "cache", imports.CORPUS)
    assert [point.totals for point in points] == [{"throughput": level} for level in (1001, 501, 1001)]


@only_sqlite
def test_one_sample_a_side_is_inconclusive_unless_the_metric_is_exact(scripted_lab):
    store(scripted_lab, lnt2({"name": "t", "execution_time": 1, "code_size": 100}), rev="a")
    slower, _ = store(scripted_lab, lnt2({"name": "t", "execution_time": 3, "code_size": 100}), rev="b")
    larger, _ = store(scripted_lab, lnt2({"name": "t", "execution_time": 3, "code_size": 500}), rev="c")
    assert (slower.verdict, slower.metrics["execution_time"].verdict) == ("inconclusive", "inconclusive")
    assert larger.headline == "Regression: code size +400.00%."


@only_sqlite
def test_a_history_shows_the_noise_that_one_sample_cannot(scripted_lab):
    verdicts = [
        store(scripted_lab, lnt2({"name": "t", "execution_time": time}), rev=str(n))[0].verdict
        for n, time in enumerate([1.00, 1.02, 0.99, 1.01, 0.98, 1.00, 1.50, 1.51])
    ]
    assert verdicts == [*["inconclusive"] * 5, "unchanged", "regression", "unchanged"]


@only_sqlite
def test_the_baseline_is_the_last_import_that_shares_a_benchmark(scripted_lab):
    store(scripted_lab, throughput(1000), rev="a")
    other, _ = store(scripted_lab, throughput(5, "p.Other.run"), rev="b")
    later, _ = store(scripted_lab, throughput(1000), rev="c")
    assert (other.verdict, later.baseline) == ("inconclusive", "cache/a")


@only_sqlite
def test_a_refused_import_stores_nothing(scripted_lab):
    for request, cause in [
        ({"subject": "jit"}, "taken"),
        ({"rev": " "}, "one line"),
        ({"corpus": "programs"}, "measured by the lab"),
        ({"base": "never"}, "No import of cache at 'never'"),
    ]:
        with pytest.raises(LabError, match=cause):
            store(scripted_lab, throughput(1), **{"rev": "a", **request})
    assert scripted_lab.call(lists.recent).total == 0
    store(scripted_lab, throughput(1), rev="a")
    with pytest.raises(LabError, match="nothing to measure"):
        scripted_lab.submit(corpora=[imports.CORPUS])


def sized(size):
    return lnt2({"name": "t", "code_size": size})


@only_sqlite
@pytest.mark.parametrize(
    ("revisions", "said"),
    [
        ("r9 r10 r11 r12", None),
        ("1.9.2 1.10.0 1.10.1 2.0.0", None),
        ("beef001 0ddba11 acce551 5afe123", "acce551"),
    ],
)
def test_a_late_import_takes_its_place_and_is_nobody_s_baseline(scripted_lab, revisions, said):
    oldest, late, newer, newest = revisions.split()
    store(scripted_lab, sized(2000), rev=oldest)
    store(scripted_lab, sized(1000), rev=newer)
    belated, _ = store(scripted_lab, sized(2000), rev=late, before=said)
    doubled, _ = store(scripted_lab, sized(2000), rev=newest)
    assert (belated.baseline, belated.verdict) == (f"cache/{oldest}", "unchanged")
    assert belated.notices[0].startswith(f"In the history, it stands before {newer}")
    assert (doubled.baseline, doubled.verdict) == (f"cache/{newer}", "regression")
    points = scripted_lab.call(history.series, "cache", imports.CORPUS)
    assert [point.patch.removeprefix("cache/") for point in points] == revisions.split()


@only_sqlite
def test_an_older_revision_closes_no_alert_and_one_imported_again_keeps_its_place(scripted_lab):
    for revision, size in (("a", 1000), ("b", 1000), ("c", 2000), ("b", 1001)):
        store(scripted_lab, sized(size), rev=revision)
    first, _ = store(scripted_lab, sized(1000), rev="z", before="a")
    assert (first.verdict, len(scripted_lab.call(alerts.unresolved))) == ("inconclusive", 1)
    assert store(scripted_lab, sized(2000), rev="d")[0].baseline == "cache/c"
    for request, cause in [
        ({"rev": "e", "before": "y"}, "no other revision 'y'"),
        ({"rev": "d", "before": "a"}, "already has its place"),
        ({"rev": "c", "before": "a"}, "already has its place"),  # With the same results as before.
    ]:
        with pytest.raises(LabError, match=cause):
            store(scripted_lab, sized(2000 if request["rev"] == "c" else 5), **request)


def test_a_revision_that_is_imported_again_has_one_alert(scripted_lab):
    store(scripted_lab, throughput(1000), rev="a")
    reports = [store(scripted_lab, throughput(level), rev="b")[0] for level in (500, 503)]
    assert [(each.verdict, each.baseline) for each in reports] == [("regression", "cache/a")] * 2
    assert [alert.job_id for alert in scripted_lab.call(alerts.recent).items] == [reports[1].job]


@only_sqlite
def test_a_schedule_and_imports_never_share_a_history(scripted_lab):
    store(scripted_lab, sized(1), rev="a")
    for schedule_id in (None, 1):
        with pytest.raises(LabError, match="holds imported results"):
            scripted_lab.call(schedules.save, schedules.ScheduleRequest(name="cache"), schedule_id)
    with pytest.raises(LabError, match="is a schedule's"):
        store(scripted_lab, sized(1), subject="nightly", rev="a")
    scripted_lab.call(schedules.run_now, 1)
    scripted_lab.call(schedules.delete, 1)
    with pytest.raises(LabError, match="is a schedule's"):
        store(scripted_lab, sized(1), subject="nightly", rev="a")


@only_sqlite
def test_a_lit_test_that_newly_fails_is_a_regression_even_if_none_passes(scripted_lab):
    store(scripted_lab, lit({"name": "s :: a.ll", "code": "PASS"}), rev="a")
    failing, _ = store(scripted_lab, lit({"name": "s :: a.ll", "code": "TIMEOUT"}), rev="b")
    assert (failing.verdict, failing.changes[0].reason) == ("regression", "its result is TIMEOUT")
