"""A lab that the released code has filled opens whole, and goes on where it was."""

import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from lab.service.catalog import corpora
from lab.service.ops import accounts, startup
from lab.store.database import engine
from lab.subjects.source import tree
from lab.web.app import create_app
from tests.scripted.fixtures import COMPILER, PROGRAMS, ScriptedLab, write_jar
from tests.service.test_extending import ECHO
from tests.subjects.imported.files import lnt2

RELEASE = "3662a9b"
HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    archive = subprocess.run(["git", "-C", HERE.parents[1], "archive", RELEASE], capture_output=True)
    if archive.returncode:
        pytest.skip(f"needs a clone that has the commit {RELEASE}")
    root = tmp_path_factory.mktemp("released")
    subprocess.run(["tar", "-x", "-C", root], input=archive.stdout, check=True)
    shutil.copy(HERE / "fill_released.py", root)
    return root


def kept(old, new):
    """`new`, without the keys that `old` lacks."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: kept(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [*map(kept, old, new)]
    return new


@pytest.mark.usefixtures("quick_pairs")
def test_a_released_lab_opens_whole(released, lab_environment, checkout, tmp_path, monkeypatch):
    jar = write_jar(tmp_path / "programs.jar", PROGRAMS)
    (echo := tmp_path / "echo.py").write_text(ECHO)
    fill = [sys.executable, "fill_released.py", jar, json.dumps([sys.executable, str(echo), "100"])]
    before = json.loads(
        subprocess.check_output(fill, cwd=released, env=os.environ | {"PYTHONPATH": str(released)})
    )

    monkeypatch.setattr(tree, "INSTALLED", COMPILER)
    monkeypatch.setattr(corpora, "BUNDLED_JAR", jar)
    startup.prepare()
    lab, api = ScriptedLab(), create_app().test_client()
    api.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {before['token']}"
    for path, old in before["answers"].items():
        new = api.get(f"/api/{path}").json
        for job in (old, new) if "changes" in old else ():  # A report ranks its rows by today's rule.
            job["changes"].sort(key=lambda row: (row["case"], row["metric"] or ""))
        assert kept(old, new) == old, path
    routes = [[rule.rule, sorted(rule.methods)] for rule in api.application.url_map.iter_rules()]
    assert [route for route in before["routes"] if route not in routes] == []
    jobs = api.get("/api/jobs").json["items"][::-1]
    kinds = "trial night night step runs import import night trial trial trial"
    assert [job["kind"] for job in jobs] == kinds.split()
    for page in ("", "history", "schedules", "subjects", "alerts", *(f"jobs/{job['id']}" for job in jobs)):
        assert api.get(f"/{page}").status_code == 200
    assert lab.call(accounts.sign_in, "viewer", "an old password", "here").role == "viewer"
    assert lab.call(accounts.owner_of_link, before["link"]).name == "admin"
    logs = {it["id"]: it["events"] for it in api.get("/api/alerts").json["items"] if it["events"]}
    assert {
        alert: [(it["user"]["name"], it["state"], it["note"]) for it in log] for alert, log in logs.items()
    } == {
        1: [("admin", "accepted", "Worth it")],
        2: [("someone", "acknowledged", "Mine")],
    }

    monkeypatch.setenv("LAB_TIMING_SECONDS", "300")
    lab.work()
    timed, queued, of_build = map(lab.report, before["unfinished"])
    assert (timed.status, timed.metrics["compile_time"].timing.pairs) == ("done", 12)
    assert (queued.verdict, of_build.verdict) == ("regression", "unchanged")

    monkeypatch.setenv("LAB_TIMING_SECONDS", "0")
    accepted = lab.compare(rev="HEAD~2", flags=["-XX:-ProfileExceptionHandlers"])
    assert accepted.headline.startswith("No new regression. Accepted earlier")
    nights = [api.post(f"/api/schedules/{schedule}/run").json["job"] for schedule in (1, 2)]
    lab.work()
    assert [lab.report(job).verdict for job in nights] == ["unchanged", "unchanged"]

    def imported(revision, size):
        results = io.BytesIO(lnt2({"name": "t", "code_size": size})), "r.json"
        answer = api.post("/api/imports", data={"subject": "cache", "rev": revision, "file": results}).json
        return answer["new"], answer["baseline"], answer["verdict"]

    alerts = api.get("/api/alerts").json["total"]
    assert imported("2", 300) == (False, "cache/1", "regression")
    assert imported("2", 301) == (True, "cache/1", "regression")
    assert imported("3", 301) == (True, "cache/2", "unchanged")
    assert api.get("/api/alerts").json["total"] == alerts
    engine().dispose()
