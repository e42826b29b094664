"""What a page, a chart or a file says agrees with what the lab found."""

import csv
import io
import json
import re
from datetime import timedelta

from playwright.sync_api import expect

from lab.service.catalog import corpora
from lab.service.nightly import schedules
from lab.service.nightly.schedules import ScheduleRequest
from lab.store.columns import utcnow
from tests.scripted.fixtures import PROGRAMS, only_sqlite, write_jar
from tests.subjects.imported.files import lnt2
from tests.web.browsing import button, lacks, link, row, says

pytestmark = only_sqlite


def import_sizes(lab, api, *reports):
    for rev, sizes in enumerate(reports):
        report = lnt2(*({"name": name, "code_size": size} for name, size in sizes.items()))
        sent = api.post(
            "/api/imports", data={"subject": "cc", "rev": rev, "file": (io.BytesIO(report), "r.json")}
        )
        assert sent.status_code == 201
        lab.work()


def test_a_tile_a_chart_and_the_csv_follow_their_own_tolerances(scripted_lab, api, page):
    def steps():
        points = json.loads(page.locator("#code_size .chart").get_attribute("data-chart"))["points"]
        return [point["step"]["label"] for point in points if point["step"]]

    import_sizes(scripted_lab, api, {"a": 1000, "b": 1000}, {"a": 1010, "b": 2000})
    page.goto("/")
    says(page, "+50.50%, worse since #2")
    page.goto("/jobs/2")
    expect(row(page, "+1.00%")).to_contain_text("worse")
    link(page.locator("#changes thead"), "Change").click()
    with page.expect_download() as download:
        link(page, "CSV").click()
    rows = csv.DictReader(io.StringIO(download.value.path().read_text()))
    assert [(it["case"], it["verdict"], it["difference"], it["change"]) for it in rows] == [
        ("b", "regression", "1000", "1"),
        ("a", "worse", "10", "0.01"),
    ]
    for case, marked in (("a", []), ("b", ["+100.00%"])):
        page.goto(f"/jobs/2/case?name={case}")
        assert steps() == marked
    expect(page.locator("#code_size .annotation-text")).to_contain_text("+100.00%")


def test_a_tile_says_what_is_left_of_a_step(scripted_lab, api, page):
    import_sizes(scripted_lab, api, {"t": 1000}, {"t": 1008}, {"t": 1004})
    page.goto("/")
    says(page, "back from its step at #2")
    lacks(page, "worse since")


def test_a_tile_does_not_carry_a_step_over_a_new_corpus(scripted_lab, checkout, admin, tmp_path):
    def night(old, new):
        checkout.edit(f"EXPANSION = {old}", f"EXPANSION = {new}")
        checkout.commit("Change the code")
        scripted_lab.call(schedules.run_now, 1)
        scripted_lab.work()
        return admin.get("/").words

    night(4, 4)
    assert "+25.00%, worse since #2" in night(4, 5)
    jar = write_jar(tmp_path / "more.jar", {**PROGRAMS, "p/New.class": {"f()V": 1}})
    scripted_lab.call(corpora.add, corpora.CorpusRequest("programs", [jar]))
    assert "worse since" not in night(5, 4)


def test_a_job_counts_its_own_cases_and_its_errors_lead_on(scripted_lab, page):
    def ways():
        return [it.get_attribute("href") for it in page.get_by_label("Ways on").get_by_role("link").all()]

    scripted_lab.submit(flags=["-XX:Rounds=2"], method="p/Util.*")
    page.goto("/jobs/1")
    says(page, "0 of 2 cases, and 0 of the baseline's 2")
    scripted_lab.work()
    scripted_lab.submit(flags=["-XX:Rounds=3"], method="p/Util.*")
    page.goto("/jobs/2")
    says(page, "0 of 2 cases; number 1")

    page.goto("/jobs/1/case?name=Absent", referer=(before := page.url))
    assert ways() == [before, "/jobs/1", "/jobs", "/search?q=Absent", "/"]
    page.goto("/nowhere", referer="http://127.0.0.1.invalid/")
    assert ways() == ["/"]
    assert page.goto("/jobs/1/shrink?name=p/Util.small()V").status == 422
    expect(page.locator("h1")).to_have_text("The lab could not do that")


def test_a_schedule_is_shown_in_words_until_its_ref_is_gone(scripted_lab, checkout, page):
    checkout.git("branch", "topic")
    page.goto("/schedules/1")
    for field, typed in {"ref": "topic", "cron": "30 1 ? * sat-sun", "time_zone": "europe/oslo"}.items():
        page.locator(f"#{field}").fill(typed)
    button(page, "Save").click()
    says(page, re.compile(r"At 01:30 on Saturday and Sunday\s*30 1 \? \* sat-sun\s*Europe/Oslo"))
    assert len({*page.locator("main time").all_inner_texts()}) == 3

    checkout.git("branch", "--delete", "topic")
    page.reload()
    says(page, re.compile(r"cannot run\s*Unknown revision 'topic'"))
    expect(page.locator("main time")).to_have_count(0)


def test_a_remote_s_lost_branch_shows_once_tried_and_its_alert_ends_with_the_schedule(
    scripted_lab, checkout, page
):
    checkout.git("branch", "topic")
    checkout.git("remote", "add", "origin", str(checkout.root))
    scripted_lab.call(schedules.save, ScheduleRequest(ref="origin/topic"), 1)
    page.goto("/schedules")
    lacks(page, "cannot run")
    checkout.git("branch", "--delete", "topic")
    schedules.fire_due(utcnow() + timedelta(days=1))
    page.reload()
    says(page, "could not run. Cannot fetch origin/topic")

    scripted_lab.compare(flags=["-XX:-ProfileExceptionHandlers"], method="*.guarded")
    page.goto("/")
    says(page, "2 alerts to look at")
    page.get_by_label("Note").fill("Who deleted topic?")
    scripted_lab.call(schedules.delete, 1)
    page.evaluate("document.onvisibilitychange()")  # It refreshes at once, as when its tab is chosen.
    says(page, "1 alert to look at")
    expect(page.get_by_label("Note")).to_have_value("Who deleted topic?")  # Although its row has gone.
