"""What the server does for every form, with no help from a script."""

import html
import io
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

import pytest
from playwright.sync_api import expect
from sqlalchemy import select

import lab.web
from lab.errors import Conflict
from lab.service.jobs import lists
from lab.service.nightly import schedules
from lab.service.ops import receipts
from lab.service.triage import alerts
from lab.settings import settings
from lab.store.models import AlertState, Base, Role
from lab.web.posting import drafts
from tests.scripted.fixtures import only_sqlite
from tests.web.markup import crawl

NO_PRUNING = "-XX:-ProfileExceptionHandlers"
PASSWORD = "correct horse"


def fields_of(page, button):
    """The hidden and the kept fields of the first form that has that button."""
    form = next(
        it for it in re.findall("<form.*?</form>", page.text, re.DOTALL) if f">{button}</button>" in it
    )
    inputs = re.findall(r'<input type="(?:hidden|checkbox)"[^>]* name="(\w+)" value="([^"]*)"', form)
    return {name: html.unescape(value) for name, value in inputs}


def test_every_form_that_posts_has_a_ticket():
    templates = (Path(lab.web.__file__).parent / "templates").rglob("*.html")
    forms = [
        it for path in templates for it in re.findall('(?s)<form[^>]*"post".*?</form>', path.read_text())
    ]
    assert len(forms) >= 3
    assert [form for form in forms if "ticket(" not in form] == []


def test_a_form_that_is_sent_many_times_at_once_takes_effect_once(scripted_lab, app, admin):
    fields = fields_of(admin.get("/jobs/new"), "Measure") | {"flags": NO_PRUNING, "corpora": "programs"}

    def send(**changed):
        window = app.test_client()
        window.set_cookie("jitlab", admin.get_cookie("jitlab").value)
        return window.post("/jobs/new", data=fields | changed).location

    with ThreadPoolExecutor(3) as pool:
        assert [*pool.map(lambda _: send(), range(3))] == ["/jobs/1"] * 3
    assert send(title="Gone back and edited") == "/jobs/2"


@only_sqlite
def test_a_second_post_gets_the_first_answer(scripted_lab, admin):
    def twice(page, button, action=None, **typed):
        fields = fields_of(admin.get(page), button) | typed
        first, second = (admin.post(action or page, data=fields) for _ in "12")
        assert first.status_code < 400, first.words
        assert (first.status, first.location, first.text) == (second.status, second.location, second.text)
        return second

    scripted_lab.submit(flags=[NO_PRUNING])
    twice("/jobs/1", "Cancel", "/jobs/1/cancel")
    twice("/jobs/1", "Retry", "/jobs/1/retry")
    scripted_lab.work()
    assert twice("/runs", "Compare", base=3, candidate=4).location == "/jobs/2"
    assert twice("/schedules", "Run now", "/schedules/1/run").location == "/jobs/3"
    twice("/schedules/1", "Save", name="n", cron="0 3 * * *", time_zone="UTC", ref="HEAD", corpora="programs")
    token = re.search(r"lab_\w{48}", twice("/tokens", "Issue token", name="CI").text)[0]
    assert len(admin.get("/api/tokens").json) == 1
    link = re.search(r"/welcome/[\w-]+", twice("/users", "Add user", name="new", role="viewer").text)[0]

    tables = Base.metadata.sorted_tables
    stored = scripted_lab.call(lambda session: str([session.execute(select(it)).all() for it in tables]))
    assert (token in stored, link[9:] in stored) == (False, False)

    twice(link, "Set password and sign in", password=PASSWORD)
    fields = fields_of(admin.get("/password"), "Change password") | {
        "current": PASSWORD,
        "password": "another one",
    }
    before = admin.get_cookie("jitlab").value
    for _ in "12":  # As a browser does that drops the first answer.
        admin.set_cookie("jitlab", before)
        assert "Your password is changed" in admin.post("/password", data=fields, follow_redirects=True).words
    assert admin.get("/tokens").status_code == 200


@only_sqlite
def test_an_answer_is_repeated_to_no_other_browser_and_not_after_signing_out(app, admin):
    fields = fields_of(admin.get("/tokens"), "Issue token") | {"name": "CI"}
    assert "lab_" in admin.post("/tokens", data=fields).text
    assert app.test_client().post("/tokens", data=fields).location.startswith("/sign-in")
    from_elsewhere = app.test_client().post("/tokens", data=fields, headers={"Sec-Fetch-Site": "cross-site"})
    assert "Set-Cookie" not in from_elsewhere.headers
    admin.submit("/sign-out")
    assert admin.post("/tokens", data=fields).location.startswith("/sign-in")


@only_sqlite
def test_an_old_form_is_not_taken_and_is_kept_only_for_its_user(scripted_lab, app, admin, monkeypatch):
    fields = fields_of(admin.get("/jobs/new"), "Measure") | {"title": "Last month's", "corpora": "programs"}
    monkeypatch.setattr(receipts, "LIFETIME", timedelta(seconds=-1))
    assert app.test_client().post("/jobs/new", data=fields).location == "/sign-in?next=/jobs/new"
    page = admin.post("/jobs/new", data=fields, follow_redirects=True)
    assert ("Nothing was saved" in page.words, "Last month" in page.text) == (True, True)
    assert scripted_lab.call(lists.recent).total == 0


@only_sqlite
def test_another_browsers_page_signs_nobody_out(admin, visitor):
    admin.get("/")
    admin.post("/sign-out", data=fields_of(visitor(Role.VIEWER).get("/"), "Sign out"))
    assert admin.get("/users").status_code == 200


@only_sqlite
def test_a_draft_is_for_its_user_alone_and_holds_no_password(admin, visitor):
    job = fields_of(admin.get("/jobs/new"), "Measure") | {"title": "My secret plan", "csrf_token": "old"}
    password = fields_of(admin.get("/password"), "Change password") | {
        "password": PASSWORD,
        "csrf_token": "old",
    }
    way_back = admin.post("/jobs/new", data=job).location
    assert admin.post("/password", data=password).location == "/password"
    assert "My secret plan" in admin.get(way_back).text
    assert "My secret plan" not in visitor(Role.ADMIN).get(way_back).text
    assert len([*settings().home.glob("drafts/*/*")]) == 1

    for number in range(drafts.MOST_FOR_A_USER + 1):
        admin.post("/jobs/new", data=job | {"title": number})
    assert len([*settings().home.glob("drafts/*/*")]) == drafts.MOST_FOR_A_USER


@only_sqlite
def test_a_form_does_not_go_on_without_a_file_that_is_no_longer_kept(scripted_lab, admin, checkout):
    upload = io.BytesIO(checkout.diff("= 4", "= 8").encode()), "my.diff"
    fields = fields_of(admin.get("/jobs/new"), "Measure") | {"corpora": "programs"}
    refused = admin.post("/jobs/new", data=fields | {"flags": "-XX:Round=2", "diff_file": upload})
    shutil.rmtree(settings().home / "drafts")
    mended = fields_of(refused, "Measure") | {"corpora": "programs", "flags": "-XX:Rounds=2"}
    assert "my.diff is no longer kept" in admin.post("/jobs/new", data=mended).words
    assert scripted_lab.call(lists.recent).total == 0


@only_sqlite
def test_a_stale_page_reaches_no_later_schedule(scripted_lab):
    scripted_lab.call(schedules.delete, 1)
    assert scripted_lab.call(schedules.save, schedules.ScheduleRequest()).id == 2


@only_sqlite
def test_a_schedule_that_changes_while_it_is_being_saved_is_a_conflict(scripted_lab):
    seen = scripted_lab.call(schedules.request_of, 1)
    scripted_lab.call(schedules.save, seen.model_copy(update={"enabled": False}), 1)
    with pytest.raises(Conflict):
        scripted_lab.call(schedules.save, seen, 1, seen=seen)


def test_an_alerts_log_only_grows(scripted_lab, checkout, page, admin, visitor, api):
    for old, new in (("What", "All"), ("= 4", "= 8")):
        checkout.edit(old, new)
        checkout.commit("Change")
        scripted_lab.call(schedules.run_now, 1)
        scripted_lab.work()
    leaver = visitor(Role.SUBMITTER)
    leaver.submit("/alerts/1", state="acknowledged", note="Looking")
    admin.submit("/alerts/1", state="acknowledged", note="From an old form")
    noted = api.patch("/api/alerts/1", json={"state": "acknowledged", "note": "From a script"}).json
    assert (noted["note"], noted["set_by"]["name"]) == ("From a script", "submitter-2")
    assert api.delete(f"/api/users/{noted['set_by']['id']}").status_code == 204
    checkout.edit("= 8", "= 4")
    checkout.commit("Take it back")
    scripted_lab.call(schedules.run_now, 1)
    scripted_lab.work()

    [alert] = api.get("/api/alerts").json["items"]
    assert [(it["user"] and it["user"]["name"], it["state"], it["note"]) for it in alert["events"]] == [
        ("submitter-2", "acknowledged", "Looking"),
        ("admin-0", None, "From an old form"),
        ("admin-1", None, "From a script"),
        (None, "recovered", "Job 3 no longer shows it."),
    ]
    page.goto("/jobs/2")
    shown = [
        r"Set to acknowledged by submitter-2 \(removed\), .+: Looking",
        "Note by admin-0, .+: From an old form",
        "Note by admin-1, .+: From a script",
        "Set to recovered by the lab, .+: Job 3 no longer shows it",
    ]
    expect(page.locator(".alert-event")).to_have_text([*map(re.compile, shown)])
    with pytest.raises(Conflict, match="the lab has set this alert to recovered"):
        scripted_lab.call(alerts.set_state, 1, AlertState.ACCEPTED, events_seen=3)


@pytest.mark.parametrize("role", [Role.VIEWER, Role.SUBMITTER])
@only_sqlite
def test_no_link_or_button_leads_to_what_the_role_may_not_do(scripted_lab, app, visitor, role):
    if role is Role.SUBMITTER:
        scripted_lab.compare(flags=[NO_PRUNING], method="*.guarded")
    browser = visitor(role)
    pages = crawl(browser)  # Which fails at a link that is refused.
    actions = {it for page in pages if page.words for it in re.findall('"post" action="([^"]*)', page.text)}
    assert [action for action in actions if browser.post(action).status_code == 403] == []
