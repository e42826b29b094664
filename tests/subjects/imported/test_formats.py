import codecs

import pytest

from lab.errors import LabError
from lab.subjects.imported import read
from tests.subjects.imported.files import benchmark, jmh, lnt1, lnt2, score

ONE = benchmark("p.B.run", score("ops/s", [1, 2, 3]))


def test_jmh_modes_parameters_and_units():
    secondary = {"·gc.alloc.rate.norm": score("B/op", [24, 24]), "gc.alloc.rate": score("MB/sec", [9, 11])}
    sampled = {"score": 2.5, "scoreUnit": "ms/op", "rawDataHistogram": [[[[1, 3], [5, 1]], [[3, 4]]]]}
    found = read(
        "r.json",
        jmh(
            benchmark(
                "p.B.run", score("ops/ms", [1, 3]), params={"z": "1", "a": "x"}, secondaryMetrics=secondary
            ),
            benchmark("p.B.run", score("us/op", [1, 3], [4, 6], [7, 9]), "avgt", threads=4),
            benchmark("p.B.run", sampled, "sample"),
        ),
    )
    assert {each.case: each.metrics for each in found.results} == {
        "p.B.run(thrpt,a=x,z=1)": {"throughput": 2000, "gc.alloc.rate.norm": 24, "gc.alloc.rate": 10},
        "p.B.run(avgt,threads=4)": {"average_time": 5000},
        "p.B.run(sample)": {"sample_time": 2.5e6},
    }
    by_fork, by_histogram, _ = (each.samples for each in found.results)
    assert (by_fork, by_histogram) == ({"average_time": [2000, 5000, 8000]}, {"sample_time": [2e6, 3e6]})
    assert {metric.name: (metric.unit, metric.better) for metric in found.metrics} == {
        "throughput": ("ops/s", "higher"),
        "gc.alloc.rate.norm": ("B/op", "lower"),
        "average_time": ("ns/op", "lower"),
        "sample_time": ("ns/op", "lower"),
    }


def test_the_members_of_a_group_keep_their_own_percentiles():
    secondary = {label: score("ns/op", [n]) for n, label in enumerate(["rw·p0.99", "r·p0.99", "w:p0.99"])}
    [result] = read("r.json", jmh({**ONE, "benchmark": "p.B.rw", "secondaryMetrics": secondary})).results
    assert result.metrics == {"throughput": 2, "p0.99": 0, "r:p0.99": 1, "w:p0.99": 2}


@pytest.mark.parametrize("spelling", ["NaN", float("nan"), "+INF"])
def test_a_score_that_is_no_number_is_left_out_with_a_warning(spelling):
    found = read("r.json", jmh(ONE, benchmark("p.B.odd", {"score": spelling, "scoreUnit": "ops/s"})))
    assert [each.case for each in found.results] == ["p.B.run(thrpt)"]
    assert found.warnings == ["p.B.odd(thrpt): throughput is not a number, so it is left out."]


def test_both_versions_of_lnt_say_the_same():
    first = lnt1(
        [
            ("suite/a.c.exec", [1]),
            ("suite/a.c.exec", [3]),
            ("suite/a.c.exec.status", [0]),
            ("suite/a.c.code_size", [640]),
            ("suite/a.c.score", [7]),
            ("suite/a.c.hash", ["c0de"]),
            ("b.compile.status", [1]),
        ]
    )
    passed = {"execution_time": [1, 3], "execution_status": 0, "code_size": 640, "score": 7, "hash": "c0de"}
    second = lnt2({"name": "suite/a.c", **passed}, {"name": "b", "compile_status": 1})
    found = read("r.json", first)
    assert found == read("r.json", second)
    b, a = found.results
    assert (b.status, a.code_hash, a.samples) == ("failed", "c0de", {"execution_time": [1, 3]})
    assert a.metrics == {"execution_time": 2, "code_size": 640, "score": 7}
    assert [(m.better, m.kind) for m in found.metrics] == [
        ("lower", "noisy"),
        ("lower", "exact"),
        ("higher", "noisy"),
    ]


def test_a_file_as_windows_saves_it():
    text = jmh(ONE).decode().replace("\n", "\r\n")
    assert (
        read("a", jmh(ONE)) == read("a", codecs.BOM_UTF8 + text.encode()) == read("a", text.encode("utf-16"))
    )


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not JSON"),
        (b"Benchmark,Mode,Score", "not JSON"),
        (b'{"results": []}', "neither JMH's JSON nor an LNT report"),
        (b"[1, 2]", "neither JMH's JSON nor an LNT report"),
        (b"[]", "holds no result"),
        (lnt1([("a.hash", ["c0de"])]), "holds no result"),
        (lnt2({"name": "a", "execution_time": "NaN"}), "holds no result: a: execution_time is not a number"),
        (lnt2({"execution_time": 1}), "not a valid LNT report: tests.0.name"),
        (b'{"format_version": "3", "tests": []}', "version 3"),
        (jmh({"benchmark": "a", "mode": "thrpt"}), "not a valid JMH result: 0.primaryMetric"),
        (jmh(ONE, ONE), "twice"),
    ],
)
def test_a_refusal_names_the_file_and_the_cause(data, cause):
    with pytest.raises(LabError, match=f"^r.json .*{cause}"):
        read("r.json", data)
