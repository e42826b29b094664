import pytest

from lab.errors import LabError
from lab.service import alerts, history, imports, jobs
from lab.service.imports import ImportRequest
from tests.scripted.fixtures import only_sqlite
from tests.subjects.imported.files import benchmark, jmh, lnt2, score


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
    assert scripted_lab.call(jobs.recent).total == 0
    store(scripted_lab, throughput(1), rev="a")
    with pytest.raises(LabError, match="nothing to measure"):
        scripted_lab.submit(corpora=[imports.CORPUS])
