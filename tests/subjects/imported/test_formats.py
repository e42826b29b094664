import codecs

import pytest

from lab.errors import LabError
from lab.subjects.imported import read
from tests.subjects.imported.files import benchmark, jmh, lit, lnt1, lnt2, score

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
        (lit({"name": "a"}), "not a valid lit result: tests.0.code"),
        (lit({"name": "a", "code": "UNSUPPORTED"}), "holds no result"),
    ],
)
def test_a_refusal_names_the_file_and_the_cause(data, cause):
    with pytest.raises(LabError, match=f"^r.json .*{cause}"):
        read("r.json", data)


def judged(data, known=()):
    return {metric.name: metric for metric in read("r.json", data, known).metrics}


@pytest.mark.parametrize(
    ("known", "name"), [((), "size_bytes"), ({"size"}, "size"), ({"size", "size_bytes"}, "size_bytes")]
)
def test_a_size_has_one_name_in_both_versions_and_keeps_that_of_its_history(known, name):
    for data in (lnt1([("sqlite.c.size", [700])], "compile"), lnt2({"name": "sqlite.c", "size_bytes": 700})):
        assert read("r.json", data, known).results[0].metrics == {name: 700}


def test_a_report_with_both_sizes_keeps_both():
    [result] = read("r.json", lnt2({"name": "a", "size": 1, "size_bytes": 2}), {"size"}).results
    assert result.metrics == {"size": 1, "size_bytes": 2}


def test_a_name_without_the_runs_tag_is_pointed_out():
    found = read("r.json", lnt1([("a.exec", [1])]).replace(b'"nts"', b'"NTS"'))
    assert found.warnings == [
        "nts.a.exec does not start with the run's tag, 'NTS', so such names are kept whole."
    ]


def test_what_lnt_ignores():
    found = judged(lnt2({"name": "a", "execution_time": 1, "score": 1, "compile_time": 1, "code_size": 1}))
    assert {name: (m.ignores_same_code, m.case_minimum) for name, m in found.items()} == {
        "execution_time": (True, 0.01),
        "score": (True, 0.01),
        "compile_time": (False, 0.01),
        "code_size": (False, 64),
    }
    assert read("r.json", lnt2({"name": "a", "score": 1, "hash": ""})).results[0].code_hash is None


def test_lit_codes():
    passing, failing = ["FLAKYPASS", "PASS", "XFAIL"], ["FAIL", "NOEXE", "TIMEOUT", "UNRESOLVED", "XPASS"]
    codes = [*passing, *failing, "UNSUPPORTED", "NOCHANGE"]
    found = read("r.json", lit(*({"name": code, "code": code} for code in codes)))
    statuses = {each.case: each.status for each in found.results}
    assert statuses == dict.fromkeys(passing, "ok") | dict.fromkeys(failing, "failed")


def test_lit_metrics():
    numbers = {
        "exec_time": 2.5,
        "link_time": 0.5,
        "size..text": 900,
        "size..comment": 40,
        "licm.NumHoisted": 7,
    }
    metrics = {**numbers, "hash": "f00d", "profile": "a.perf_data"}
    found = read("r.json", lit({"name": "s :: a.test", "code": "PASS", "elapsed": 3, "metrics": metrics}))
    [result] = found.results
    assert (result.metrics, result.code_hash, found.warnings) == ({**numbers, "elapsed": 3}, "f00d", [])
    assert [(m.name, m.kind, m.ignores_same_code) for m in found.metrics] == [
        ("exec_time", "noisy", True),
        ("link_time", "noisy", False),
        ("size..text", "exact", False),
    ]


def group(mode, total, threads=4, **labelled):
    unit = "ops/s" if mode == "thrpt" else "ns/op"
    secondary = {label: score(unit, [value]) for label, value in labelled.items()}
    return benchmark("p.Ring.both", score(unit, [total]), mode, threads=threads, secondaryMetrics=secondary)


RATES, TIMES = group("thrpt", 90, add=70, take=20), group("avgt", 15, add=10, take=30)


@pytest.mark.parametrize(
    ("benchmarks", "known", "units"),
    [
        ([RATES], set(), {"add": "ops/s"}),
        ([RATES, TIMES], set(), {"add:throughput": "ops/s", "add:time": "ns/op"}),
        ([RATES, TIMES], {"add", "throughput"}, {"add": "ops/s", "add:time": "ns/op"}),
        ([RATES, TIMES], {"add", "sample_time"}, {"add:throughput": "ops/s", "add": "ns/op"}),
        (
            [RATES, TIMES],
            {"add", "add:time", "throughput", "average_time"},
            {"add": "ops/s", "add:time": "ns/op"},
        ),
        ([TIMES], {"add:throughput", "add:time"}, {"add:time": "ns/op"}),
        ([TIMES], {"add", "throughput"}, {"add:time": "ns/op"}),
    ],
)
def test_a_member_in_two_modes_is_two_metrics_and_its_history_goes_on(benchmarks, known, units):
    found = judged(jmh(*benchmarks), known)
    assert {name: metric.unit for name, metric in found.items() if name.startswith("add")} == units


@pytest.mark.parametrize(
    ("measured", "members"),
    [
        (group("thrpt", 90, threads=1, hits=70, misses=20), set()),
        (group("thrpt", 90, hits=70.4, misses=20.1), set()),
        (group("avgt", 15, hits=20, misses=60), set()),
        (group("thrpt", 90, add=70, take=20, full=33, empty=0), {"add", "take"}),
        (group("avgt", 15, add=10, take=30, full=47), {"add", "take"}),
        (group("sample", 15, add=11, take=31), {"add", "take"}),
    ],
)
def test_a_counter_is_stored_and_only_a_member_is_judged(measured, members):
    labels = measured["secondaryMetrics"].keys()
    assert judged(jmh(measured)).keys() & labels == members
    assert read("r.json", jmh(measured)).results[0].metrics.keys() >= labels


def test_a_count_for_each_operation_has_a_floor():
    secondary = {"gc.alloc.rate.norm": score("B/op", [0.002]), "class.load.norm": score("classes/op", [1e-7])}
    found = judged(jmh({**ONE, "secondaryMetrics": secondary}))
    assert [found[name].case_minimum for name in secondary] == [1, 0.01]


@pytest.mark.parametrize(("odd", "escaped"), [("\udc80", "\\udc80"), ("\0", "\\x00")])
@pytest.mark.parametrize(
    "file",
    [
        lambda name: jmh({**ONE, "benchmark": name}),
        lambda name: jmh({**ONE, "params": {name: name}}),
        lambda name: lnt1([(f"{name}.exec", [1, "NaN"]), (f"{name}.hash", [name])]),
        lambda name: lnt2({"name": name, "execution_time": 1}),
        lambda name: lit({"name": name, "code": name, "output": name}),
    ],
)
def test_a_name_that_is_not_text_is_escaped(file, odd, escaped):
    assert read("r.json", file(f"a{odd}")) == read("r.json", file(f"a{escaped}"))


@pytest.mark.parametrize(
    "data",
    [
        jmh({**ONE, "secondaryMetrics": {"\ud800": score("B/op", [1])}}),
        jmh({**ONE, "secondaryMetrics": {"a": score("\ud800/op", [1])}}),
        jmh({**ONE, "secondaryMetrics": {"\ud800": 1}}),
        lnt2({"name": "a", "\ud800_time": 1}),
        lit({"name": "a", "code": "PASS", "metrics": {"\ud800": 1}}),
    ],
)
def test_a_metric_that_is_not_text_is_refused_in_words_that_can_be_shown(data):
    with pytest.raises(LabError) as refusal:
        read("r.json", data)
    assert str(refusal.value).isprintable()
