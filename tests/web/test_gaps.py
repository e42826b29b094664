"""What was not compared stands beside the verdict, on every surface."""

import html
import json
import re

import pytest
from sqlalchemy import update

from lab.cli import rendering
from lab.service.nightly import schedules
from lab.store.models import Comparison, Job, Schedule
from tests.scripted.fixtures import only_sqlite
from tests.service.test_imports import store
from tests.subjects.imported.files import lnt2

pytestmark = only_sqlite


def suite(**sizes):
    """None fails."""
    return lnt2(
        *(
            {"name": name, "code_size": size or 1, "compile_status": int(not size)}
            for name, size in sizes.items()
        )
    )


def surfaces(lab, app, capsys, job):
    report = lab.report(job)
    rendering.print_text(report)
    browser = app.test_client()
    served = json.dumps(browser.get(f"/api/jobs/{job}").json["gaps"])
    return [browser.get(f"/jobs/{job}").words, capsys.readouterr().out, rendering.markdown(report), served]


def steps(app, history):
    charts = re.findall(r'data-chart="(.*?)"', app.test_client().get(f"/history?name={history}").text)
    return [
        it["step"]["label"]
        for chart in charts
        for it in json.loads(html.unescape(chart))["points"]
        if it["step"]
    ]


def test_cases_on_one_side_or_failing_on_both_are_named_and_listed(scripted_lab, app, capsys):
    gone = {f"gone{number:02}": 100 for number in range(60)}
    store(scripted_lab, suite(kept=100, broken=None, **gone), rev="a")
    report, _ = store(scripted_lab, suite(kept=100, broken=None, fresh=100), rev="b")
    for text in surfaces(scripted_lab, app, capsys, report.job):
        assert "60 cases removed, and not compared: gone00, gone01, gone02 and 57 more." in text
        assert "1 case added, and not compared: fresh." in text
        assert "1 case failing on both sides, and not compared: broken." in text

    browser = app.test_client()
    link = html.unescape(re.search(r'href="([^"]*why=removed[^"]*)"', browser.get("/jobs/2").text)[1])
    assert "gone59 removed" in browser.get(f"{link}&page=2").words
    listed = browser.get("/api/jobs/2/uncompared?size=100").json
    assert (listed["total"], listed["items"][-1]) == (62, {"case": "broken", "why": "still_failing"})
    scripted_lab.call(lambda session: session.execute(update(Comparison).values(uncompared=None)))
    assert browser.get("/api/jobs/2/uncompared?size=100").json == listed, "as release 0.1 stored it"


def test_a_patch_that_stops_reporting_a_metric_regresses(scripted_lab, checkout, app, capsys):
    report = scripted_lab.compare(diff=checkout.diff('"verify_checks": size, ', "", "subject.py"))
    assert report.verdict == "regression"
    for text in surfaces(scripted_lab, app, capsys, report.job):
        assert "The patch no longer reports verifier checks in 6 cases, namely p/Main.guarded(I)I" in text


def test_a_program_that_cannot_run_on_either_side_allows_no_improvement(scripted_lab, checkout, app, capsys):
    broken = ["-XX:Misbehave=unprofiled,p/Main"]
    report = scripted_lab.compare(diff=checkout.diff("= 4", "= 3"), flags=broken, base_flags=broken)
    assert (report.verdict, report.metrics["code_size"].verdict) == ("inconclusive", "improvement")
    for text in surfaces(scripted_lab, app, capsys, report.job):
        assert "1 program cannot run on either side: p/Main." in text


@pytest.mark.parametrize(
    ("size", "verdict", "found"), [(1000, "improvement", []), (2000, "regression", ["+50.00%"])]
)
def test_an_import_that_comes_back_is_compared_with_its_last_good_value(
    scripted_lab, app, size, verdict, found
):
    for revision, its in enumerate([500, 1000, None, None, size]):
        report, _ = store(scripted_lab, suite(steady=1000, flaky=its), rev=str(revision))
    assert (report.verdict, report.metrics["code_size"].base) == (verdict, 2000)
    assert steps(app, "cache") == ["+33.33%", *found]


def test_a_method_that_comes_back_in_a_night_or_a_trial_is_too(scripted_lab, checkout):
    def night():
        checkout.commit("Another day")
        job = scripted_lab.call(schedules.run_now, 1).id
        scripted_lab.work()
        return scripted_lab.report(job)

    night()
    crash = 'size = 1 / 0 if "large" in case else self.sizes['
    checkout.edit("size = self.sizes[", crash, "subject.py")
    assert night().cases.failed == 1
    mend = crash, 'size = (2 if "large" in case else 1) * self.sizes[', "subject.py"
    trial = scripted_lab.compare(diff=checkout.diff(*mend))
    checkout.edit(*mend)
    for report in (trial, night()):
        assert (report.verdict, report.cases.fixed) == ("regression", 1)
        assert ("p/Util.large()V", 1600, 3200) in [(it.case, it.base, it.candidate) for it in report.changes]


def test_a_test_that_is_added_or_removed_is_no_step(scripted_lab, app):
    suites = [suite(one=1000), suite(one=1000, two=3000), suite(two=3000), suite(two=3300)]
    for revision, results in enumerate(suites):
        store(scripted_lab, results, rev=str(revision))
    assert steps(app, "cache") == ["+10.00%"]
    points = app.test_client().get("/api/histories/cache/imported").json
    assert [point["metrics"]["code_size"] for point in points] == [1000, 4000, 3000, 3300]
    assert [point["levels"]["code_size"] for point in points] == [3000, 3000, 3000, 3300]


def test_pages_survive_a_lone_surrogate_that_is_already_stored(scripted_lab, app, admin, monkeypatch):
    monkeypatch.setattr("lab.subjects.imported.collector.storable", lambda text: text)
    for revision, size in (("a", 100), ("b", 900)):
        store(scripted_lab, suite(plain=1, **{"t\ud800": size, f"only\udc00{size}": 1}), rev=revision)
    scripted_lab.call(lambda session: session.execute(update(Schedule).values(flags=["-XX:\ud800"])))
    scripted_lab.call(lambda session: session.execute(update(Job).values(notices=["t\ud800 is odd"])))
    pages = [
        "",
        "jobs/2",
        "jobs/2/uncompared",
        "jobs/2/changes.csv",
        "corpora/imported",
        "schedules",
        "schedules/1",
    ]
    for page in [*pages, "api/jobs/2", "api/jobs/2/changes", "api/schedules", "api/alerts"]:
        assert admin.get(f"/{page}").status_code == 200, page
    link = html.unescape(re.search(r'href="(/jobs/2/case[^"]*)"', admin.get("/jobs/2").text)[1])
    assert "t\\ud800" in admin.get(link).words
