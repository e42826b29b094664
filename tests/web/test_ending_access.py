"""In a real browser: access ends when it should, and a page offers only what its user may do."""

from playwright.sync_api import expect

from lab.service.catalog import corpora
from lab.service.ops import accounts
from lab.store.models import Role
from tests.scripted.fixtures import PROGRAMS, only_sqlite, write_jar
from tests.web.browsing import button, choose_in_menu, lacks, link, row, says

pytestmark = only_sqlite


def test_a_cookie_from_before_signing_out_is_worth_nothing_and_no_poll_sets_one(page):
    page.goto("/tokens")
    before = page.context.cookies()
    assert "set-cookie" not in page.request.get("/", headers={"X-Refresh": "1"}).headers
    choose_in_menu(page, "admin-0", "Sign out")
    page.context.add_cookies(before)
    page.goto("/users")
    expect(page.locator("h1")).to_have_text("Sign in")
    assert page.request.get("/api/users").status == 401


def test_links_end_and_a_stale_page_reaches_no_later_user(scripted_lab, page, admin, visitor):
    def has_ended(address):
        return page.request.get(address).status == 404

    leaver = visitor(Role.ADMIN)
    theirs = (
        leaver.submit("/users", name="friend", role="admin").words.partition("http://localhost")[2].split()[0]
    )
    scripted_lab.call(accounts.add_user, "last", Role.VIEWER)
    links = []
    for _ in "12":
        page.goto("/users")
        button(row(page, "last"), "New link").click()
        links.append(page.locator("#link").inner_text())
    assert [*map(has_ended, [*links, theirs])] == [True, False, False]

    link(page, "Back to users").click()
    page.get_by_label("Role of last").select_option("admin")
    for user_id in (2, 4):
        admin.submit(f"/users/{user_id}/remove")
    admin.submit("/users", name="newcomer", role="viewer")
    button(page, "Set").click()
    says(page, "A row that you edited has been removed")
    expect(page.get_by_label("Role of newcomer")).to_have_value("viewer")
    assert admin.submit("/users/4/role", role="admin").status_code == 404
    assert has_ended(theirs)


def test_each_role_is_offered_only_what_it_may_do(scripted_lab, page, tmp_path):
    def upload(**more):
        jar = {"name": "a.jar", "mimeType": "application/zip", "buffer": path.read_bytes()}
        fields, headers = {"name": "mine", "classes": jar, **more}, {"Authorization": f"Bearer {token}"}
        return page.request.post("/api/corpora", multipart=fields, headers=headers).status

    path = write_jar(tmp_path / "a.jar", PROGRAMS)
    _, token = scripted_lab.call(
        lambda session: accounts.issue_token(session, accounts.find(session, 1), "CI")
    )
    scripted_lab.call(accounts.set_role, 1, Role.SUBMITTER)
    assert upload(nightly="true") == 403
    assert [it.name for it in scripted_lab.call(corpora.newest_versions)] == ["programs"]
    assert upload() == 201
    page.goto("/corpora")
    link(page, "Upload a jar").click()
    expect(page.get_by_label("Jars or class files")).to_be_visible()
    lacks(page, "every night")

    scripted_lab.call(accounts.set_role, 1, Role.VIEWER)
    page.goto("/corpora")
    lacks(page, "Upload a jar")
    link(page, "mine").click()
    says(page, "All cases")
    lacks(page, "Measure a patch on it")

    scripted_lab.call(accounts.set_role, 1, Role.ADMIN)
    assert upload(nightly="true") == 201
