import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest
from playwright.sync_api import expect

from tests.servers import running, wait_until

LAB = [sys.executable, "-m", "lab.cli"]
PRUNING = '[ProfileExceptionHandlers]\ntype = "bool"\ndefault = '
PATIENCE_MILLISECONDS = 180_000


@pytest.fixture
def environment(real_checkout, tmp_path):
    return os.environ | {"LAB_HOME": str(tmp_path / "home"), "LAB_REPOSITORY": str(real_checkout.root)}


@contextmanager
def serving(environment, *options, stop=signal.SIGTERM):
    """Yield `lab serve` once it has said where it is, and that address."""
    command = [*LAB, "serve", "--no-demo", "--port=0", *options]
    with running(command, stop=stop, env=environment, stdout=subprocess.PIPE, text=True) as process:
        yield process, re.search(r"(http://\S+)\. ", process.stdout.readline())[1]


def printed_link(process):
    return next(line.strip() for line in process.stdout if "/welcome/" in line)


def is_closed(address):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", httpx.URL(address).port)) != 0


@pytest.fixture
def page(chromium):
    page = chromium.new_page()
    page.set_default_timeout(PATIENCE_MILLISECONDS)
    expect.set_options(timeout=PATIENCE_MILLISECONDS)
    return page


def test_a_newcomer_finds_which_methods_their_diff_made_worse(page, environment, real_checkout, small_jar):
    faults, requests = [], []
    page.on("pageerror", lambda fault: faults.append(fault))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda request: requests.append(request.url))

    with serving(environment, "--workers=2") as (process, address):
        page.goto(printed_link(process))
        page.get_by_label("New password").fill("correct horse")
        page.get_by_role("button", name="Set password").click()

        page.get_by_role("link", name="upload a jar").click()
        page.get_by_label("Name").fill("mine")
        page.get_by_label("Jars or class files").set_input_files(small_jar)
        page.get_by_role("button", name="Upload").click()

        page.get_by_role("link", name="Measure a patch on it").click()
        page.get_by_label("Diff").fill(real_checkout.diff(f"{PRUNING}true", f"{PRUNING}false", "flags.toml"))
        page.get_by_role("button", name="Measure").click()

        expect(page.get_by_role("progressbar")).to_be_visible()
        expect(page.get_by_role("progressbar")).to_be_hidden()  # With no help: the page follows the job.
        assert "Regression: pruning rate" in page.locator(".verdict h2").inner_text()

        page.get_by_label("Metric").select_option("code_size")
        page.wait_for_url("**metric=code_size**")
        worst = page.locator("#changes tbody tr").first
        assert re.search(r"programs/Resources.*code size.*\+\d", worst.inner_text(), re.DOTALL)
        worst.get_by_role("link").click()
        expect(page.get_by_text("The machine code differs.")).to_be_visible()

        page.goto(f"{address}/schedules/1")
        page.get_by_label("programs").uncheck()
        page.get_by_label("mine").check()
        page.get_by_role("button", name="Save").click()
        page.get_by_role("button", name="Run now").click()
        expect(page.get_by_text("nothing earlier to compare with")).to_be_visible()
        page.get_by_role("link", name="its history").click()
        page.locator("#code_size .point").click(force=True)
        page.wait_for_url("**/jobs/2?corpus=mine")

        page.set_viewport_size({"width": 360, "height": 700})
        for path in ["/", "/jobs/1", "/jobs/new", "/status"]:
            page.goto(address + path)
            assert page.evaluate("document.documentElement.scrollWidth") == 360, path
        page.goto("about:blank")

    assert faults == []
    assert [url for url in requests if not url.startswith(address)] == []
    assert (process.returncode, is_closed(address)) == (0, True)

    with serving(environment, "--workers=0") as (process, address):
        assert httpx.get(f"{address}/api/jobs/1", timeout=120).json()["verdict"] == "regression"
        process.terminate()
        assert "/welcome/" not in process.stdout.read()


@pytest.mark.slow
def test_a_lab_that_is_killed_outright_leaves_its_port_free(environment):
    with serving(environment, "--workers=0", stop=signal.SIGKILL) as (process, address):
        printed = printed_link(process)
        assert "Choose a password" in httpx.get(printed, timeout=120).text
        fresh = subprocess.check_output([*LAB, "login-link"], env=environment, text=True).strip()
        assert [httpx.get(link, timeout=120).status_code for link in (printed, fresh)] == [404, 200]

        port = f"--port={httpx.URL(address).port}"
        second = subprocess.run([*LAB, "serve", port], env=environment, capture_output=True, text=True)
        assert (second.returncode, "Choose another with --port" in second.stderr) == (2, True)
    wait_until(lambda: is_closed(address), "the port to close")
