import gc
import os
import shutil

import pytest

from lab.service.results.comparing import tune_collector
from tests.needs import require
from tests.servers import postgres_server, redis_server

pytest_plugins = ["tests.scripted.fixtures"]

tune_collector()  # As workers and commands do.


@pytest.fixture(scope="module", autouse=True)
def _old_objects_left_alone():
    """Each IR test collects garbage, and would walk all that earlier modules have imported and cached."""
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _no_settings_from_the_shell():
    """A developer's own LAB_URL or LAB_DATABASE_URL must never lead a test to a real lab."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("LAB_")]:
            patch.delenv(name)
        patch.setenv("LAB_TIMING_SECONDS", "0")  # A test of timed metrics sets its own budget.
        patch.setenv("LAB_COUNTER", "none")  # The scripted compiler's times are made up, and its work is not.
        patch.setenv("LAB_CHECKS", "none")  # A test of checks names the batches that it needs.
        yield


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as server:
        yield server


@pytest.fixture(scope="session")
def redis():
    with redis_server() as server:
        yield server


@pytest.fixture(scope="module")
def playwright():
    """For one module only, since a process can run only one Playwright at a time."""
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="module")
def chromium(playwright):
    program = require(shutil.which("chromium") or shutil.which("google-chrome"), "Chromium is not installed")
    return playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def firefox(playwright):
    """Over WebDriver BiDi, since Playwright's usual protocol needs its own patched build."""
    program = require(shutil.which("firefox") or shutil.which("firefox-esr"), "Firefox is not installed")
    offline = {"network.dns.disabled": True, "network.proxy.type": 0}
    wishes = offline | {"dom.confirm_repost.testing.always_accept": True}
    with playwright.firefox.launch(
        channel="moz-firefox", executable_path=program, firefox_user_prefs=wishes
    ) as browser:
        yield browser


@pytest.fixture(params=["sqlite", "postgresql"])
def lab_environment(request, tmp_path, monkeypatch):
    """Point the environment at an empty lab that is not yet migrated, and return the variables set.

    A test that needs one kind only is marked `only_sqlite` or `only_postgresql`.
    """
    home = tmp_path / "home"
    home.mkdir(exist_ok=True)
    if request.param == "sqlite":
        database_url = f"sqlite:///{home / 'lab.sqlite'}"
        broker_url = f"sqla+sqlite:///{home / 'broker.sqlite'}"
    else:
        server, broker = map(request.getfixturevalue, ("postgres", "redis"))
        database_url = server.new_database()
        request.addfinalizer(lambda: server.drop(database_url))  # Once on disk, its 300 files go slowly.
        broker.flush()
        broker_url = broker.url
    variables = {"LAB_HOME": str(home), "LAB_DATABASE_URL": database_url, "LAB_BROKER_URL": broker_url}
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    return variables
