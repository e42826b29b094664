"""Forms in a real browser: nothing typed is lost, a second click is harmless, and people do not collide."""

import re
import sys

import pytest
from playwright.sync_api import expect
from sqlalchemy import update

from lab.service.catalog import builds, corpora, tolerances
from lab.service.jobs import lists, stored_runs
from lab.service.measure import fleet
from lab.service.nightly import schedules
from lab.service.ops import accounts
from lab.service.ops.worker import work_once
from lab.store.models import Job, Role
from tests.scripted.fixtures import PROGRAMS, only_sqlite, write_jar
from tests.web.browsing import button, choose_in_menu, row, says

pytestmark = only_sqlite
NO_PRUNING = "-XX:-ProfileExceptionHandlers"
PASSWORD = "correct horse"


@pytest.fixture(params=["chromium", pytest.param("firefox", marks=pytest.mark.slow)])
def browser(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def page(page):
    """Over BiDi, to leave a page that is still loading counts as a failure of the next."""

    def goto(address, at_once=page.goto):
        page.wait_for_load_state()
        return at_once(address)

    page.goto = goto
    return page


@pytest.fixture
def locale():
    """One that writes 0,5."""
    return "de-DE"


def sign_in(page, password=PASSWORD):
    page.get_by_label("Name").fill("admin-0")
    page.get_by_label("Password").fill(password)
    button(page, "Sign in").dblclick()


def test_a_refused_form_keeps_its_files(scripted_lab, page, checkout, tmp_path):
    (diff := tmp_path / "my.diff").write_text(checkout.diff("= 4", "= 8"))
    page.goto("/jobs/new")
    page.get_by_label("Or a file").set_input_files(diff)
    for flag in ("-XX:Round=2", "-XX:Roundz=2", "-XX:Rounds=2"):
        page.get_by_label("Flags", exact=True).fill(flag)
        with page.expect_navigation():
            button(page, "Measure").click()
    says(page, "+EXPANSION = 8")

    page.get_by_role("link", name="Edit as a new job").click()
    page.get_by_label("Flags", exact=True).fill("-XX:Rounds=3")
    button(page, "Measure").click()
    expect(page.locator("h1")).to_have_text("#2 A diff -XX:Rounds=3")

    (wrong := tmp_path / "notes.jar").write_text("No jar")
    page.goto("/upload")
    page.get_by_label("Name").fill("mine")
    page.get_by_label("Jars or class files").set_input_files(wrong)
    page.locator("summary").click()
    needed = [write_jar(tmp_path / f"{name}.jar", {f"{name}/A.class": {"a()V": 1}}) for name in "xy"]
    page.get_by_label("Dependencies").set_input_files(needed)
    button(page, "Upload").click()
    expect(page.get_by_label("Keep y.jar")).to_be_visible()
    page.get_by_label("Jars or class files").set_input_files(write_jar(tmp_path / "right.jar", PROGRAMS))
    button(page, "Upload").click()
    page.wait_for_url("**/corpora/mine")
    assert len(scripted_lab.call(corpora.latest, "mine").classpath) == 2


def test_a_job_is_asked_for_again_with_its_baselines_diff_and_its_cases(scripted_lab, page, checkout):
    for size in (8, 6):
        scripted_lab.compare(diff=checkout.diff("= 4", f"= {size}"), method="*.large")
    first = scripted_lab.report(scripted_lab.call(stored_runs.compare, 1, 3).id)
    page.goto("/jobs/3/case?name=p/Util.large()V")
    says(page, "--diff job-3.diff --base-diff job-3-baseline.diff")
    assert "+EXPANSION = 8" in page.request.get("/jobs/3/baseline-diff").text()

    as_a_step = update(Job).filter_by(id=3).values(method=None, cases=["p/Util.large()V"])
    scripted_lab.call(lambda session: session.execute(as_a_step))
    page.goto("/jobs/3")
    page.get_by_role("link", name="Edit as a new job").click()
    expect(page.get_by_label("Only the 1 case of #3")).to_be_checked()
    button(page, "Measure").click()
    page.wait_for_url("**/jobs/4")
    scripted_lab.work()
    again = scripted_lab.report(4)
    assert (again.patch, again.baseline, again.verdict) == (first.patch, first.baseline, "improvement")
    assert again.cases.compared == 1


@pytest.mark.slow
def test_a_form_outlasts_signing_out_and_a_new_password(scripted_lab, page, checkout, tmp_path):
    scripted_lab.call(lambda session: accounts.set_password(session, accounts.find(session, 1), PASSWORD))
    page.goto(f"/jobs/{scripted_lab.submit(flags=[NO_PRUNING])}")
    page.get_by_role("link", name="Sign in").click()
    sign_in(page)
    expect(page.locator("h1")).to_have_text(f"#1 {NO_PRUNING}")

    (diff := tmp_path / "my.diff").write_text(checkout.diff("= 4", "= 8"))
    page.goto("/jobs/new")
    page.get_by_label("Title").fill("My idea")
    page.get_by_label("Or a file").set_input_files(diff)
    other = page.context.new_page()
    other.goto("/tokens")
    choose_in_menu(other, "admin-0", "Sign out")
    button(page, "Measure").click()
    says(page, "Nothing was saved")
    sign_in(page)
    expect(page.get_by_label("Title")).to_have_value("My idea")

    older = page.context.new_page()
    older.goto("/tokens")
    other.goto("/password")
    other.get_by_label("Current password").fill(PASSWORD)
    other.get_by_label("New password").fill("another one")
    button(other, "Change password").dblclick()
    says(other, "Your password is changed")
    button(page, "Measure").click()
    says(page, "Nothing was saved")
    button(page, "Measure").click()
    expect(page.locator("h1")).to_have_text("#2 My idea")
    says(page, "+EXPANSION = 8")
    choose_in_menu(older, "admin-0", "Sign out")
    expect(older.get_by_role("link", name="Sign in")).to_be_visible()


def test_a_note_outlasts_signing_out_while_its_page_follows_the_job(scripted_lab, page, admin, monkeypatch):
    monkeypatch.setenv("LAB_TIMING_SECONDS", "300")
    job = scripted_lab.submit(flags=[NO_PRUNING], method="*.guarded")
    while not scripted_lab.report(job).verdict:
        assert work_once("test")
    page.goto("/jobs/1")
    page.get_by_label("Note").fill("Half a thought")
    admin.submit("/sign-out")
    expect(button(page, "Cancel")).to_be_hidden()
    expect(page.get_by_label("Note")).to_have_value("Half a thought")


def test_saving_one_row_saves_all_that_were_edited(scripted_lab, page, admin):
    page.goto("/corpora/programs/tolerances")
    totals = page.locator("[name^=run-]")
    names = [totals.nth(number).get_attribute("name").removeprefix("run-") for number in range(4)]
    admin.submit("/corpora/programs/tolerances", metric=names[3], run=9, case=9, minimum=9)
    for number, typed in enumerate(["0,5", "7", "1,000"]):
        totals.nth(number).fill(typed)
    button(page, "Save").click()
    says(page, "1,000 could be 1000 or 1.000")
    totals.nth(2).fill("1.25")
    button(page, "Save").dblclick()
    says(page, "Jobs that end from now on")
    saved = scripted_lab.call(tolerances.metrics_of, "programs")
    assert [saved[name].run_tolerance for name in names] == [0.005, 0.07, 0.0125, 0.09]

    for name in ("one", "two"):
        scripted_lab.call(accounts.add_user, name, Role.VIEWER)
    page.goto("/users")
    page.get_by_label("Role of one").select_option("submitter")
    page.get_by_label("Role of two").select_option("admin")
    button(page, "Set").click()
    says(page, "The role of one is now submitter. The role of two is now admin.")
    page.get_by_label("Role of two").select_option("viewer")
    page.get_by_label("Name").fill("three")
    button(page, "Add user").dblclick()
    says(page, "A login link for three")
    roles = {user.name: user.role for user in scripted_lab.call(accounts.users)}
    assert (roles["two"], roles["three"]) == ("viewer", "submitter")


def test_two_people_do_not_undo_each_other(scripted_lab, page, visitor):
    scripted_lab.compare(flags=[NO_PRUNING], method="*.guarded")
    colleague = visitor(Role.ADMIN)
    page.goto("/jobs/1")
    page.get_by_label("Note").fill("Seen on ARM too")
    colleague.submit("/alerts/1", state="accepted", note="Worth it")
    page.get_by_label("Note").press("Enter")
    log = [re.compile("Set to accepted by admin-1.*Worth it"), re.compile("Note by admin-0.*Seen on ARM too")]
    expect(page.locator(".alert-event")).to_have_text(log)

    page.get_by_label("Note").fill("Noise")
    colleague.submit("/alerts/1", state="open")
    button(page, "Mark invalid").click()
    says(page, "Nothing was saved. Since you opened the page, admin-1 has set this alert to open.")
    expect(page.get_by_label("Note")).to_have_value("Noise")
    button(page, "Mark invalid").click()
    says(page, "The alert is now invalid.")

    page.goto("/schedules/1")
    scripted_lab.call(schedules.save, schedules.ScheduleRequest(enabled=False), 1)
    page.get_by_label("When").fill("0 5 * * *")
    button(page, "Save").click()
    says(page, "Enabled: was on, and is now off.")
    button(page, "Save").click()
    page.wait_for_url("**/schedules")
    [saved] = scripted_lab.call(schedules.every)
    assert (saved.cron, saved.enabled) == ("0 5 * * *", False)


def test_a_double_click_or_a_reload_does_it_once(scripted_lab, page, admin):
    page.goto("/jobs/new")
    page.get_by_label("Flags", exact=True).fill(NO_PRUNING)
    button(page, "Measure").dblclick()
    button(page, "Cancel").dblclick()
    says(page, "The job was cancelled")
    button(page, "Retry").dblclick()
    expect(button(page, "Cancel")).to_be_visible()
    page.goto("/schedules")
    button(page, "Run now").dblclick()
    page.wait_for_url("**/jobs/2")
    scripted_lab.work()
    page.goto("/runs")
    expect(row(page, "#2 nightly")).to_have_count(1)
    for side, job in (("Baseline", "#2 nightly"), ("Patch", f"#1 {NO_PRUNING}")):
        row(page, job).get_by_role("link", name=side, exact=True).first.click()
    button(page, "Compare").dblclick()
    page.wait_for_url("**/jobs/3")
    assert scripted_lab.call(lists.recent).total == 3

    page.goto("/tokens")
    page.get_by_label("What is it for?").fill("laptop")
    button(page, "Issue token").dblclick()
    shown = page.locator("#token").inner_text()
    page.reload()
    assert (page.locator("#token").inner_text(), len(admin.get("/api/tokens").json)) == (shown, 1)


@pytest.mark.slow
def test_what_is_hard_to_undo_is_asked_first(scripted_lab, page, admin):
    def answer(question, yes):
        expect(page.locator("h1")).to_have_text(question)
        button(page, yes).dblclick()
        expect(page.locator("h1")).not_to_have_text(question)

    for name in ("one", "two"):
        scripted_lab.call(accounts.add_user, name, Role.VIEWER)
        admin.submit("/tokens", name=name)
    page.goto("/users")
    button(row(page, "one"), "Remove").dblclick()
    answer("Remove the user one?", "Remove")
    assert [user.name for user in scripted_lab.call(accounts.users)] == ["admin-0", "two"]
    page.goto("/tokens")
    button(page, "Revoke").dblclick()
    answer("Revoke the token two of admin-0?", "Revoke")
    assert [token["name"] for token in admin.get("/api/tokens").json] == ["one"]
    page.goto("/schedules/1")
    button(page, "Delete").click()
    answer("Delete the schedule nightly?", "Delete")
    assert scripted_lab.call(schedules.every) == []

    scripted_lab.call(builds.register, builds.BuildRequest(subject="cc", name="1", command=[sys.executable]))
    scripted_lab.call(fleet.heartbeat, "idle", 1)
    scripted_lab.submit(subject="cc", flags=["-O"])
    page.goto("/subjects/new")
    for field, typed in {"subject": "cc", "name": "1", "place": "/bin/true"}.items():
        page.locator(f"#{field}").fill(typed)
    button(page, "Register").click()
    page.get_by_role("link", name="Go back").click()
    button(page, "Register").click()
    answer("Replace the build cc/1?", "Replace")
    button(row(page, "/bin/true"), "Remove").click()
    says(page, "1 unfinished job would be left waiting")
    answer("Remove the build cc/1?", "Remove")

    page.goto("/users")
    page.get_by_label("Role of admin-0").select_option("viewer")
    button(page, "Set").click()
    answer("Make yourself a viewer?", "Change my role")
    says(page, "The role of admin-0 is now viewer.")
