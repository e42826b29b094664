"""The lab among the real servers that a team puts around it, all started here on loopback."""

import email
import email.policy
import re
import shutil
import ssl
import subprocess
import sys
from contextlib import contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import Queue
from threading import Thread

import httpx
import pytest
from aiosmtpd.controller import Controller
from playwright.sync_api import expect
from sqlalchemy import update

from lab.service.nightly import schedules
from lab.service.ops import accounts
from lab.store.columns import utcnow
from lab.store.models import Schedule
from tests.needs import require
from tests.scripted.fixtures import Checkout, only_sqlite
from tests.servers import free_port, running, wait_until

CELERY = [sys.executable, "-m", "workers", "--quiet"]


@pytest.fixture
def mailbox(monkeypatch):
    """What an SMTP server receives, to which the lab is told to send."""

    class Mailbox(Queue):
        async def handle_DATA(self, _server, _session, envelope):  # noqa: N802
            self.put(email.message_from_bytes(envelope.content, policy=email.policy.default))
            return "250 OK"

    server = Controller(
        Mailbox(), hostname="127.0.0.1", port=free_port(), server_hostname="localhost", ready_timeout=120
    )
    server.start()
    people = "from=lab@example.invalid&to=team@example.invalid"
    monkeypatch.setenv(
        "LAB_NOTIFY_URLS", f"mailto://127.0.0.1:{server.port}?smtp=127.0.0.1&format=text&{people}"
    )
    yield server.handler
    server.stop()


@pytest.fixture
def remote(checkout, tmp_path):
    """A clone that `git daemon` serves as the checkout's origin."""
    upstream, port = Checkout(tmp_path / "upstream"), free_port()
    checkout.git("clone", "--quiet", ".", str(upstream.root))
    checkout.git("remote", "add", "origin", f"git://127.0.0.1:{port}/upstream")
    daemon = [f"{checkout.git('--exec-path').strip()}/git-daemon", "--listen=127.0.0.1", f"--port={port}"]
    with running([*daemon, "--export-all", f"--base-path={tmp_path}"]):
        wait_until(
            lambda: checkout.git("ls-remote", "origin"), "git", ignoring=[subprocess.CalledProcessError]
        )
        yield upstream


@pytest.mark.parametrize("lab_environment", ["postgresql"], indirect=True)
@pytest.mark.slow
def test_a_retry_in_the_browser_and_a_slow_commit_from_its_push_to_the_mail(
    scripted_lab, page, remote, mailbox, monkeypatch
):
    monkeypatch.setenv("LAB_TIMING_SECONDS", "300")
    monkeypatch.setenv("LAB_URL", "http://lab.example.invalid")
    scripted_lab.call(schedules.save, schedules.ScheduleRequest(ref="origin/main"), 1)
    page.goto("/schedules")
    page.get_by_role("button", name="Run now").click()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("The job was cancelled")).to_be_visible()

    with running([*CELERY, "worker", "--concurrency=1"]):
        page.get_by_role("button", name="Retry").click()
        expect(page.get_by_text("nothing earlier to compare with")).to_be_visible(timeout=300_000)
        page.goto("about:blank")

        remote.edit("PACE = 100", "PACE = 110")
        culprit = remote.commit("Dawdle à la carte")
        remote.edit("What", "All")
        remote.commit("Reword")
        scripted_lab.call(lambda session: session.execute(update(Schedule).values(due_at=utcnow())))
        with running([*CELERY, "beat"]):
            mail = mailbox.get(timeout=300)

    lines = mail.get_content().splitlines()
    assert (mail["To"], mail["Subject"]) == ("team@example.invalid", "jitlab: nightly: Reword")
    assert lines[0].startswith("Regression: compile time +")
    assert lines[1].startswith(f'Caused by {culprit[:10]} "Dawdle à la carte"')
    assert lines[-1] == "http://lab.example.invalid/jobs/2"


@contextmanager
def https_proxy(port, to_port, folder):
    """It does what docs/operations.md asks of one."""

    class Proxy(BaseHTTPRequestHandler):
        def forward(self):
            inner = HTTPConnection("127.0.0.1", to_port)
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            inner.request(self.command, self.path, body, {**self.headers, "X-Forwarded-Proto": "https"})
            with inner.getresponse() as answer:
                self.send_response_only(answer.status)
                for header in answer.getheaders():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(answer.read())
            inner.close()

        do_GET = do_POST = forward  # noqa: N815

    openssl = require(shutil.which("openssl"), "OpenSSL is not installed")
    request = (
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=lab -keyout key -out cert"
    )
    subprocess.run([openssl, *request.split()], cwd=folder, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(folder / "cert", folder / "key")
    with ThreadingHTTPServer(("127.0.0.1", port), Proxy) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield
        server.shutdown()


@only_sqlite
def test_links_and_sign_ins_behind_an_https_proxy(scripted_lab, chromium, tmp_path, monkeypatch):
    outer, inner = free_port(), free_port()
    monkeypatch.setenv("LAB_URL", address := f"https://127.0.0.1:{outer}")
    secret = scripted_lab.call(lambda session: accounts.new_login_link(session, accounts.admin(session)))
    gunicorn = [sys.executable, "-m", "gunicorn", "--config=python:lab.web.gunicorn_config"]
    with (
        running([*gunicorn, f"--bind=127.0.0.1:{inner}"]),
        https_proxy(outer, inner, tmp_path),
        chromium.new_context(base_url=address, ignore_https_errors=True) as context,
    ):
        wait_until(
            lambda: httpx.get(f"http://127.0.0.1:{inner}/api/health"), "it", ignoring=[httpx.HTTPError]
        )
        page = context.new_page()
        page.goto(f"/welcome/{secret}")
        page.get_by_label("New password").fill("correct horse")
        page.get_by_role("button", name="Set password").click()
        page.get_by_role("button", name="admin").click()
        assert [cookie["secure"] for cookie in context.cookies()] == [True]
        with page.expect_navigation():
            page.get_by_role("button", name="Sign out").click()

        page.goto("/users")
        page.get_by_label("Name").fill("admin")
        page.get_by_label("Password").fill("correct horse")
        page.get_by_role("button", name="Sign in").click()
        page.wait_for_url(f"{address}/users")
        page.get_by_label("Name").fill("newcomer")
        page.get_by_role("button", name="Add user").click()
        expect(page.locator("#link")).to_have_text(re.compile(f"^{address}/welcome/"))
