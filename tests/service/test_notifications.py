"""Against webhooks on loopback: one that answers, one that hangs, and a port where nothing listens."""

import json
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import Queue
from threading import Thread

import pytest
from apprise import Apprise
from apprise.plugins.slack import NotifySlack

from lab.errors import LabError
from lab.service.jobs import driver
from lab.service.measure import runs
from lab.service.nightly import nights, schedules
from lab.service.ops.worker import work_once
from lab.service.triage import alerts, notifications
from lab.service.triage.notifications import Endpoint
from lab.store.columns import utcnow
from lab.store.database import transaction
from tests.scripted.fixtures import only_sqlite


@pytest.fixture
def webhook():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.received.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(server.status)
            self.end_headers()
            self.wfile.write(b"ok")  # As Slack does.

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.received, server.status, server.url = Queue(), 200, f"json://127.0.0.1:{server.server_port}/"
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def fail_a_night(lab):
    lab.call(alerts.raise_unsubmitted, lab.call(schedules.every)[0], "No network.")


def test_a_scheduled_alert_is_sent_once_and_a_one_off_never(scripted_lab, checkout, webhook, monkeypatch):
    monkeypatch.setenv("LAB_URL", "https://lab.example/")
    scripted_lab.compare(flags=["-XX:-ProfileExceptionHandlers"], method="*.guarded")
    for _ in range(2):
        scripted_lab.call(schedules.run_now, 1)
        scripted_lab.work()
        checkout.edit("\nEXPANSION =", "\nEXPANSION = 2 *")
        checkout.commit("Grow")
    nights.follow_up()
    with ThreadPoolExecutor(4) as beats:
        list(beats.map(lambda _: Endpoint(webhook.url, 1).deliver(), range(4)))
    Endpoint(webhook.url, 1).deliver(utcnow() + timedelta(hours=1))

    [message] = webhook.received.queue
    assert message["title"] == "jitlab: nightly: Grow"
    assert message["message"].startswith("Regression: code size +100.00%")
    assert message["message"].endswith("https://lab.example/jobs/3")


@only_sqlite
def test_a_message_waits_for_its_culprit_but_not_for_ever(scripted_lab, checkout, webhook):
    scripted_lab.call(schedules.run_now, 1)
    scripted_lab.work()
    checkout.edit("EXPANSION = 4", "EXPANSION = 5")
    culprit = checkout.commit("Pad")
    checkout.edit("What", "All")
    checkout.commit("Reword")
    scripted_lab.call(schedules.run_now, 1)
    while work_once("test"):
        if scripted_lab.call(alerts.recent).total and not scripted_lab.call(alerts.recent).items[0].culprits:
            Endpoint(webhook.url, 1).deliver()
            Endpoint(f"{webhook.url}late", 2).deliver(utcnow() + timedelta(minutes=16))
    assert "Bisecting, with 2 commits left." in webhook.received.get_nowait()["message"]
    assert webhook.received.empty()

    Endpoint(webhook.url, 1).deliver()
    assert f'Caused by {culprit[:10]} "Pad".' in webhook.received.get_nowait()["message"].splitlines()


@only_sqlite
def test_a_failed_night_that_turns_out_to_regress_is_told_as_that_too(scripted_lab, checkout, webhook):
    scripted_lab.call(schedules.run_now, 1)
    scripted_lab.work()
    checkout.edit("EXPANSION = 4", "EXPANSION = 5")
    checkout.commit("Pad")
    with transaction() as session:
        job = schedules.run_now(session, 1)
        runs.fail(session, job.comparisons[0].candidate, "Its worker died.")
        driver.advance(session, job.id)
    for _ in range(2):
        nights.follow_up()
        scripted_lab.work()
        Endpoint(webhook.url, 1).deliver()
        scripted_lab.call(schedules.run_now, 1)
        scripted_lab.work()
    told = [message["message"].split()[:2] for message in webhook.received.queue]
    assert told == [["The", "patch"], ["Regression:", "code"]]


@only_sqlite
def test_what_an_endpoint_refused_is_sent_again_later_for_a_day(scripted_lab, webhook):
    fail_a_night(scripted_lab)
    webhook.status, sent = 500, []
    for minutes in (0, 1, 11, 25 * 60):
        Endpoint(webhook.url, 1).deliver(utcnow() + timedelta(minutes=minutes))
        sent.append(webhook.received.qsize())
    assert sent == [1, 1, 2, 2]


@only_sqlite
def test_beat_gets_past_wrong_and_dead_endpoints(scripted_lab, webhook, monkeypatch):
    fail_a_night(scripted_lab)
    with socket.create_server(("127.0.0.1", 0)) as hanging, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        dead = [f"json://127.0.0.1:{each.getsockname()[1]}/?rto=600" for each in (hanging, closed)]
        monkeypatch.setenv("LAB_NOTIFY_URLS", "\r\n".join(["nonsense://secret", *dead, webhook.url]))
        with subprocess.Popen([sys.executable, "-m", "workers", "--quiet", "beat"]) as beat:
            try:
                assert "No network." in webhook.received.get(timeout=120)["message"]
                assert scripted_lab.compare(flags=["-XX:Rounds=2"], method="*.small").verdict == "unchanged"
            finally:
                beat.kill()


@only_sqlite
def test_slack_gets_the_message_as_text(scripted_lab, webhook, monkeypatch):
    url, stand_in = "slack://T0/B0/secret", f"http://127.0.0.1:{webhook.server_port}"
    monkeypatch.setattr(NotifySlack, "webhook_url", stand_in)
    assert Apprise.instantiate(url).webhook_url == stand_in  # Before anything is sent.
    scripted_lab.call(alerts.raise_unsubmitted, scripted_lab.call(schedules.every)[0], "No ref <!channel>.")
    for hours in (0, 1):
        Endpoint(url, 1).deliver(utcnow() + timedelta(hours=hours))
    [message] = webhook.received.queue
    [told] = message["attachments"]
    assert told["title"] == "jitlab: a schedule could not run"
    assert told["text"] == "The schedule nightly could not run. No ref &lt;!channel&gt;."


def test_a_wrong_url_is_named_without_its_secret(monkeypatch):
    monkeypatch.setenv("LAB_NOTIFY_URLS", "nonsense://secret")
    with pytest.raises(LabError, match=r"^URL 1 of LAB_NOTIFY_URLS is not one that Apprise can send to\.$"):
        notifications.endpoints()


@only_sqlite
def test_a_notification_names_what_was_not_compared(scripted_lab, checkout, webhook):
    scripted_lab.call(
        schedules.save, schedules.ScheduleRequest(flags=["-XX:Misbehave=crash,p/Util.small()V"]), 1
    )
    for old, new in (("= 4", "= 5"), ("= 5", "= 6")):
        checkout.edit(old, new)
        checkout.commit("Grow the code")
        scripted_lab.call(schedules.run_now, 1)
        scripted_lab.work()
    Endpoint(webhook.url, 1).deliver()
    assert (
        "1 case failing on both sides, and not compared: p/Util.small()V."
        in webhook.received.get_nowait()["message"]
    )
