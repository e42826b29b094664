import re

import pytest

from lab.service.ops import accounts
from lab.store.models import Role
from lab.web.app import create_app
from tests.scripted.fixtures import only_sqlite

pytestmark = only_sqlite

PASSWORD = "correct horse"
OPEN_TO_ALL = {"/sign-in", "/sign-out", "/welcome/1", "/api/health"}
OWN_ACCOUNT = {"/password", "/tokens", "/tokens/1/revoke", "/api/tokens", "/api/tokens/1"}


def routes(app, *methods):
    """Every route but static files, so that a new one is checked without being listed here."""
    return [
        (method, re.sub(r"<[^>]+>", "1", rule.rule))
        for rule in app.url_map.iter_rules()
        for method in methods
        if method in rule.methods and not rule.endpoint.endswith("static")
    ]


def writes(app):
    return routes(app, "POST", "PUT", "PATCH", "DELETE")


def is_sent_to_sign_in(response):
    if response.request.path.startswith("/api/"):
        return response.status_code == 401 and response.headers["WWW-Authenticate"].startswith("Bearer")
    return response.status_code == 302 and response.location.startswith("/sign-in")


@pytest.fixture
def link(scripted_lab):
    return "/welcome/" + scripted_lab.call(
        lambda session: accounts.new_login_link(session, accounts.admin(session))
    )


def test_every_write_needs_a_user(app):
    stranger = app.test_client()
    let_in = {url for method, url in writes(app) if not is_sent_to_sign_in(stranger.open(url, method=method))}
    assert let_in == OPEN_TO_ALL - {"/api/health"}


def test_without_anonymous_reading_so_does_every_read(scripted_lab, monkeypatch):
    assert create_app().test_client().get("/jobs").status_code == 200
    monkeypatch.setenv("LAB_ANONYMOUS_READING", "false")
    app = create_app()
    let_in = {url for _, url in routes(app, "GET") if not is_sent_to_sign_in(app.test_client().get(url))}
    assert let_in == OPEN_TO_ALL - {"/sign-out"}


def test_what_each_role_may_write(app, visitor):
    def allowed(role):
        page, api = visitor(role), visitor(role, token=True)
        return {
            url
            for method, url in writes(app)
            if (api if url.startswith("/api/") else page).open(url, method=method).status_code != 403
        } - (OPEN_TO_ALL | OWN_ACCOUNT)

    visitor(Role.VIEWER, token=True)  # Token 1 and user 1, which the requests above revoke and remove.
    everything = allowed(Role.ADMIN)
    managing = re.compile("users|builds|repositories|subjects|tolerances|schedules(?!.*/run)")
    for_admins = set(filter(managing.search, everything))
    assert allowed(Role.VIEWER) == set()
    assert allowed(Role.SUBMITTER) == everything - for_admins
    assert {"/users", "/api/schedules"} <= for_admins


def test_a_cookie_alone_writes_nothing(app, admin):
    for method, url in writes(app):
        expected = 401 if url.startswith("/api/") else 400
        assert admin.open(url, method=method).status_code == expected, url
    assert admin.get("/api/users").status_code == 200


def test_a_login_link_sets_the_password_once(app, link):
    browser = app.test_client()
    assert "Choose a password for admin" in browser.get(link).words
    assert "at least 8 characters" in browser.submit(link, password="short").words
    assert "signed in as admin" in browser.submit(link, password=PASSWORD).words
    assert browser.get("/users").status_code == 200

    again = app.test_client().submit(link, password="someone else's")
    assert (again.status_code, "has been used" in again.words) == (404, True)
    browser.submit("/sign-out")
    assert is_sent_to_sign_in(browser.get("/users"))
    assert browser.submit("/sign-in?next=/users", name="admin", password=PASSWORD).request.path == "/users"


@pytest.mark.parametrize("elsewhere", ["//example.invalid", "https://example.invalid", "/\\example.invalid"])
def test_signing_in_never_leads_to_another_site(app, link, elsewhere):
    app.test_client().submit(link, password=PASSWORD)
    landed = app.test_client().submit(f"/sign-in?next={elsewhere}", name="admin", password=PASSWORD)
    assert landed.history[0].location == "/"


def test_guessing_is_stopped(app, link, monkeypatch):
    monkeypatch.setattr(accounts, "ATTEMPTS_FOR_A_NAME", 1)
    browser = app.test_client()
    assert [browser.submit("/sign-in", name="admin", password="guess").status_code for _ in "12"] == [
        422,
        429,
    ]


def test_a_new_password_signs_other_browsers_out(app, link):
    here, there = app.test_client(), app.test_client()
    here.submit(link, password=PASSWORD)
    there.submit("/sign-in", name="admin", password=PASSWORD)
    assert here.submit("/password", current="wrong", password="a new password").status_code == 422
    assert there.get("/tokens").status_code == 200
    here.submit("/password", current=PASSWORD, password="a new password")
    assert here.get("/tokens").status_code == 200
    assert is_sent_to_sign_in(there.get("/tokens"))


def test_a_token_is_shown_once_and_works_until_it_is_revoked(app, admin):
    secret = re.search(
        r"LAB_URL=http://localhost export LAB_TOKEN=(\w+)", admin.submit("/tokens", name="CI").words
    )[1]
    assert secret not in admin.get("/tokens").text
    header = {"Authorization": f"Bearer {secret}"}
    assert app.test_client().get("/api/tokens", headers=header).json[0]["name"] == "CI"
    admin.submit("/tokens/1/revoke")
    refused = app.test_client().get("/api/jobs", headers=header)
    assert (refused.status_code, refused.json["message"]) == (
        401,
        "The token is unknown or has been revoked.",
    )


def test_an_admin_invites_promotes_and_removes_a_user(app, admin):
    link = re.search(r"/welcome/[\w-]+", admin.submit("/users", name="new", role="viewer").text)[0]
    newcomer = app.test_client()
    newcomer.submit(link, password=PASSWORD)
    assert newcomer.get("/jobs/new").status_code == 403
    admin.submit("/users/2/role", role="submitter")
    assert newcomer.get("/jobs/new").status_code == 200
    admin.submit("/users/2/remove")
    assert is_sent_to_sign_in(newcomer.get("/jobs/new"))


def test_every_answer_has_the_security_headers(app):
    for url in ["/", "/api/jobs", "/absent", "/users", "/static/lab.js"]:
        headers = app.test_client().get(url).headers
        assert headers["Content-Security-Policy"].startswith("default-src 'self';")
        assert headers["X-Content-Type-Options"] == "nosniff"


def test_the_cookie_is_secure_behind_https_and_outlasts_a_restart(app, monkeypatch):
    monkeypatch.setenv("LAB_URL", "https://lab.example.invalid")
    restarted = create_app()
    cookie = restarted.test_client().get("/sign-in").headers["Set-Cookie"]
    assert {"Secure", "HttpOnly", "SameSite=Lax"} <= set(cookie.split("; "))
    assert restarted.secret_key == app.secret_key
