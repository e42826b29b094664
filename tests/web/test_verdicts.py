import html
import re
from itertools import pairwise

from lab.service.catalog import tolerances
from lab.service.catalog.tolerances import Limits
from lab.service.jobs import imports
from lab.service.jobs.imports import ImportRequest
from lab.service.nightly import nights, schedules
from lab.service.ops import demo
from lab.service.ops.worker import work_once
from lab.wording.numbers import show_timing
from tests.scripted.fixtures import only_sqlite
from tests.subjects.imported.files import benchmark, jmh, score

pytestmark = only_sqlite


def test_exact_results_show_while_pairs_run_and_then_the_interval(admin, scripted_lab, checkout, monkeypatch):
    monkeypatch.setenv("LAB_TIMING_SECONDS", "300")
    scripted_lab.call(schedules.run_now, 1)
    scripted_lab.work()
    assert "Code size lower is better 2,568 bytes Frequency" in admin.get("/jobs/1").words
    checkout.edit("PACE = 100", "PACE = 50")
    checkout.commit("Hurry")
    job = scripted_lab.call(schedules.run_now, 1).id
    while not scripted_lab.report(job).headline:
        assert work_once("test")
    words = admin.get(f"/jobs/{job}").words
    assert "7 cases compared" in words
    assert "The exact metrics are final. Timing, after 0 pairs." in words

    scripted_lab.work()
    words = admin.get(f"/jobs/{job}").words
    assert (
        f"Improvement: compile time {show_timing(scripted_lab.report(job).metrics['compile_time'].timing)}."
        in words
    )
    assert "compile time: 12 pairs over a sample of 6 cases" in words
    change = scripted_lab.report(job).metrics["compile_time"].timing.change
    assert f'"label":"{change:+.1%}"' in html.unescape(admin.get("/history").text), (
        "too early for the detector"
    )


def test_the_culprit_is_on_the_pages_and_in_the_api(admin, api, scripted_lab, checkout):
    scripted_lab.call(schedules.run_now, 1)
    scripted_lab.work()
    checkout.edit("EXPANSION = 4", "EXPANSION = 5")
    culprit = checkout.commit("Pad <b>everything</b>")
    job = scripted_lab.call(schedules.run_now, 1).id
    scripted_lab.work()
    nights.follow_up()

    cause = f'Caused by {culprit[:10]} "Pad <b>everything</b>".'
    assert cause in admin.get("/").words
    assert cause in admin.get(f"/jobs/{job}").words
    [alert] = api.get("/api/alerts").json["items"]
    assert (alert["cause"], alert["culprits"]) == (cause, [culprit])


def test_charts_mark_steps_by_the_corpus_own_tolerances(admin, scripted_lab):
    scripted_lab.call(demo.queue, demo.drafts())
    scripted_lab.work()
    assert "+3.89%, worse since #5" in admin.get("/").words
    scripted_lab.call(
        tolerances.save, "programs", "code_size", Limits(run_tolerance=0.05, case_tolerance=1, case_minimum=0)
    )
    words = admin.get("/").words
    assert "no step over 5% in 5 runs" in words
    assert "+3.89%, worse" not in words


def test_a_trend_comes_before_trials_and_is_the_labs_own(admin, scripted_lab, checkout):
    for old, new in pairwise(["4", "4", "4.012", "4.024"]):
        checkout.edit(f"EXPANSION = {old}\n", f"EXPANSION = {new}\n")
        checkout.commit("Creep")
        scripted_lab.call(schedules.run_now, 1)
        scripted_lab.work()
    scripted_lab.compare(flags=["-XX:-ProfileExceptionHandlers"], title="A trial")
    words = admin.get("/").words
    assert words.index("code size since job 1") < words.index("A trial")
    assert words.count("command line") == words.count("regression the lab") == 1


def test_enter_in_an_alerts_note_keeps_its_state(admin, scripted_lab):
    scripted_lab.compare(flags=["-XX:-ProfileExceptionHandlers"], method="*.guarded")
    form = admin.submit("/alerts/1", state="acknowledged", note="Mine").text.partition('class="triage"')[2]
    assert re.search(r"<button ([^>]*)>([^<]*)", form).groups() == (
        'class="btn btn-sm btn-outline-secondary"',
        "Add note",
    )
    words = admin.submit("/alerts/1", note="More").words
    assert re.search("Set to acknowledged by admin.* Mine Note by admin.* More", words)


def test_noise_is_not_called_worse_and_a_case_borrows_no_other_subjects_history(admin, scripted_lab):
    def store(subject, rev, samples, base=None):
        request = ImportRequest(subject=subject, rev=rev, base=base)
        return scripted_lab.call(
            imports.store, request, "r.json", jmh(benchmark("p.B.m", score("ops/s", samples)))
        )[0].id

    store("another", "a", [1, 2, 3])
    store("cache", "a", [50, 100, 150])
    store("cache", "b", [40, 90, 140])
    store("cache", "c", [45, 95, 145])
    job = store("cache", "c", [45, 95, 145], base="a")
    assert "toned worse" not in admin.get(f"/jobs/{job}").text
    words = admin.get(f"/jobs/{job}/case", query_string={"name": "p.B.m(thrpt)"}).words
    assert "100 ops/s 95 ops/s -5.00% This case in the history cache" in words
