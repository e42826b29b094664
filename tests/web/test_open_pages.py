"""Pages that stay open while the lab changes, in a real browser."""

import re

import pytest
from playwright.sync_api import expect

from lab.service.catalog import corpora
from lab.service.jobs import submission
from lab.service.measure import fleet
from lab.service.nightly import schedules
from lab.service.ops.worker import work_once
from lab.subjects.sandbox.confinement import Isolation
from tests.scripted.fixtures import only_sqlite, write_jar
from tests.web.browsing import button, link, row, says

pytestmark = only_sqlite
NO_PRUNING = "-XX:-ProfileExceptionHandlers"


@pytest.fixture
def page(page):
    """Its timers run five times as fast, so that no test waits long for a refresh."""
    page.add_init_script("const wait = setTimeout; window.setTimeout = (then, ms) => wait(then, ms / 5)")
    return page


def test_a_note_and_a_search_outlast_timing(scripted_lab, page, monkeypatch):
    monkeypatch.setenv("LAB_TIMING_SECONDS", "2")
    job = scripted_lab.submit(flags=[NO_PRUNING])
    while not scripted_lab.report(job).verdict:
        work_once("test")
    page.goto("/jobs/1")
    expect(page.locator("#timing")).to_be_visible()
    page.get_by_label("Search cases").fill("guard")
    page.get_by_label("Note").fill("Half a thou")

    scripted_lab.work()
    expect(page.locator("#timing")).to_be_hidden()
    expect(page.get_by_role("button", name="Cancel")).to_be_hidden()
    page.keyboard.type("ght")
    expect(page.get_by_label("Note")).to_have_value("Half a thought")
    expect(page.get_by_label("Search cases")).to_have_value("guard")


def test_a_note_outlasts_bisecting(scripted_lab, checkout, page):
    scripted_lab.call(schedules.run_now, 1)
    checkout.edit("= 4", "= 8")
    culprit = checkout.commit("Double the code")
    checkout.edit("PACE = 100", "PACE = 101")  # So that the culprit has yet to be measured.
    checkout.commit("After")
    night = scripted_lab.call(schedules.run_now, 1).id
    while not scripted_lab.report(night).verdict:
        work_once("test")
    page.goto(f"/jobs/{night}")
    expect(page.locator("[data-live]")).to_have_count(1)
    page.get_by_label("Note").fill("Mine")
    ticket = page.locator(".triage [name=ticket]").input_value()
    scripted_lab.work()
    expect(page.locator("#culprit")).to_contain_text(culprit[:7])
    expect(page.locator("[data-live]")).to_have_count(0)
    expect(page.get_by_label("Note")).to_have_value("Mine")
    expect(page.get_by_label("Note")).to_be_focused()
    expect(page.locator(".triage [name=ticket]")).to_have_value(ticket)


def test_an_idle_front_page_and_its_tab_follow_the_lab(scripted_lab, page):
    page.goto("/")
    expect(page).to_have_title(re.compile("^No worker is up"))
    scripted_lab.call(fleet.heartbeat, "one", 1)
    expect(page).to_have_title("Nothing is wrong · jitlab")
    scripted_lab.compare(flags=[NO_PRUNING])
    expect(page.get_by_text("1 alert to look at")).to_be_visible()
    expect(page).to_have_title(re.compile("1 alert"))


def test_a_list_moves_on_around_the_link_that_has_the_focus(scripted_lab, page):
    first = scripted_lab.submit(flags=[NO_PRUNING], title="First")
    page.goto("/jobs")
    page.get_by_role("link", name="First").focus()
    scripted_lab.submit(flags=["-XX:Rounds=2"], title="Second")
    scripted_lab.call(submission.cancel, first)
    expect(page.locator("tbody tr")).to_have_text([re.compile("Second"), re.compile("cancelled")])
    expect(page.get_by_role("link", name="First")).to_be_focused()


def test_a_chart_gains_a_point(scripted_lab, page):
    page.goto("/history")
    for nights in (1, 2):
        scripted_lab.call(schedules.run_now, 1)
        scripted_lab.work()
        expect(page.locator("#code_size .point")).to_have_count(nights)


def test_status_says_when_no_worker_has_a_sandbox_and_when_the_server_has_stopped(
    scripted_lab, server, page, monkeypatch
):
    monkeypatch.setenv("LAB_REQUIRE_SANDBOX", "true")
    monkeypatch.setattr(fleet, "isolation", lambda: Isolation.NONE)
    scripted_lab.call(fleet.heartbeat, "bare", 2)
    page.goto("/status")
    expect(page).to_have_title(re.compile("^No worker takes jobs: LAB_REQUIRE_SANDBOX is set"))
    expect(row(page, "bare")).to_contain_text("not isolated")
    expect(page.get_by_text("Shards running")).to_be_visible()
    server.shutdown()
    expect(page.locator("#out-of-date")).to_contain_text("The lab does not answer")
    expect(page).to_have_title(re.compile("^The lab does not answer"))
    expect(page.get_by_text("Shards running")).to_be_hidden()


def test_a_method_that_did_not_change_is_found_and_leads_back(scripted_lab, checkout, page, tmp_path):
    jar = write_jar(tmp_path / "a.jar", {"q/r/Sieve.class": {"run()V": 5}, "q/Other.class": {"run()V": 9}})
    scripted_lab.call(corpora.add, corpora.CorpusRequest("mine", [jar]))
    scripted_lab.compare(flags=[NO_PRUNING], corpora=["mine"], title="No pruning")
    page.goto("/jobs/1?order=case")
    page.get_by_label("Search cases").fill("Sieve")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="q/r/Sieve.run").click()
    page.get_by_role("link", name="#1 No pruning").click()
    expect(page).to_have_url(re.compile(r"/jobs/1\?order=case&search=Sieve#changes$"))

    page.get_by_label("Find a case, job or commit").fill("q.r.sieve")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="q/r/Sieve.run").click()
    page.get_by_role("link", name="Back to the list").click()
    expect(page.get_by_role("heading", name="Search for q.r.sieve")).to_be_visible()

    page.goto("/corpora/mine")
    link(page, "All cases").click()
    link(page, "Code size").click()
    expect(page.locator("#cases tbody tr")).to_have_text([re.compile("Other"), re.compile("Sieve")])


def test_a_case_is_shrunk_by_its_button_and_leads_back(scripted_lab, checkout, page):
    scripted_lab.compare(diff=checkout.diff("= 4", "= 8"), title="Larger")
    page.goto("/jobs/1?search=large")
    link(page, "p/Util.large").click()
    button(page, "Shrink to a test").dblclick()
    says(page, "Waiting for a worker.")
    button(page, "Cancel").click()
    says(page, "Cancelled.")
    button(page, "Shrink").click()
    says(page, "Waiting for a worker.")
    link(page, "#1 Larger").click()
    expect(page).to_have_url(re.compile(r"/jobs/1\?search=large#changes$"))


def test_the_reference_lists_the_api_and_calls_it(page):
    page.goto("/jobs")
    page.get_by_role("link", name="API reference").click()
    page.locator('[data-path="/api/health"]').click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"workers"')
