import html
import re
from threading import Thread

import pytest
from flask.testing import FlaskClient
from jinja2 import FileSystemBytecodeCache
from werkzeug.serving import make_server

from lab.service.ops import accounts
from lab.store.database import transaction
from lab.store.models import Role
from lab.web.app import create_app


class Visitor(FlaskClient):
    """A client that fills in forms as a browser does, with the CSRF token that a page gave it."""

    def open(self, *arguments, **options):
        response = super().open(*arguments, **{"buffered": True, **options})
        markup = response.text if response.mimetype == "text/html" else ""
        response.words = " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).split())
        return response

    def submit(self, url, **fields):
        token = re.search(r'name="csrf_token"[^>]* value="([^"]+)"', self.get("/sign-in").text)[1]
        return self.post(url, data={"csrf_token": token, **fields}, follow_redirects=True)


@pytest.fixture(scope="session")
def compiled_templates(tmp_path_factory):
    return FileSystemBytecodeCache(tmp_path_factory.mktemp("templates"))


@pytest.fixture
def app(scripted_lab, compiled_templates):
    app = create_app()
    app.jinja_env.bytecode_cache = compiled_templates
    app.testing = True
    app.test_client_class = Visitor
    return app


@pytest.fixture
def visitor(app):
    """`visitor(role)` is a signed-in browser, and `visitor(role, token=True)` an API client."""

    def make(role, *, token=False):
        client = app.test_client()
        with transaction() as session:
            user = accounts.add_user(session, f"{role}-{len(accounts.users(session))}", role)
            if token:
                _, secret = accounts.issue_token(session, user, "test")
                client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {secret}"
            else:
                with client.session_transaction() as cookie:
                    cookie["sign_in"] = accounts.begin_sign_in(session, user)
        return client

    return make


@pytest.fixture
def admin(visitor):
    return visitor(Role.ADMIN)


@pytest.fixture
def api(visitor):
    return visitor(Role.ADMIN, token=True)


@pytest.fixture
def server(app):
    server = make_server("127.0.0.1", 0, app, threaded=True)
    Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
    yield server
    server.shutdown()


@pytest.fixture
def locale():
    return "en-US"


@pytest.fixture
def browser(chromium):
    return chromium


@pytest.fixture
def page(browser, server, admin, locale):
    """Signed in as an admin."""
    address, faults = f"http://127.0.0.1:{server.port}", []
    with browser.new_context(base_url=address, locale=locale) as context:
        context.add_cookies([{"name": "jitlab", "value": admin.get_cookie("jitlab").value, "url": address}])
        context.set_default_timeout(120_000)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda it: it.url.startswith((address, "data:")) or faults.append(it.url))
        yield page
    assert faults == []
