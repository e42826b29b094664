"""A compiler from git, as people meet it: on the command line, in pages and in the API."""

import json
from contextlib import nullcontext

import pytest

from lab.cli import bisect, compare
from lab.cli.connection import LocalLab
from lab.service.jobs import lists
from lab.service.nightly import nights
from lab.service.results import history
from lab.service.triage import alerts
from lab.store.models import Role
from lab.subjects.kinds.git import Git
from tests.cli.conftest import command, run_lab
from tests.from_git.conftest import CONFIG, Tiny
from tests.scripted.fixtures import only_sqlite
from tests.scripted.nights import night
from tests.web.conftest import admin, api, app, compiled_templates, visitor

__all__ = ["admin", "api", "app", "command", "compiled_templates", "run_lab", "visitor"]  # Fixtures.

pytestmark = only_sqlite
TINY = "--subject", "tiny", "--corpus", "sums", "--format", "json"


@pytest.fixture
def lab_command(scripted_lab, command, monkeypatch):
    """Its jobs are done in this process, as it waits for them."""

    def report(_self, job):
        nights.follow_up()
        scripted_lab.work()
        return scripted_lab.report(job)

    monkeypatch.setattr(LocalLab, "report", report)
    for module in (compare, bisect):
        monkeypatch.setattr(module, "workers", lambda _: nullcontext())
    return command


def test_a_clone_s_own_commits_and_uncommitted_work_are_measured(lab_command, tiny, tmp_path, monkeypatch):
    (config := tmp_path / "tiny.toml").write_text(CONFIG)
    assert lab_command("subject", "add-git", "tiny", f"file://{tiny.root}", "--config", config)[0] == 0
    assert lab_command("subject", "list")[1] == f"tiny\tgit\tfile://{tiny.root}\tany worker\n"
    tiny.git("clone", "--quiet", ".", str(tmp_path / "clone"))
    tiny.git("clone", "--quiet", "--bare", ".", str(tmp_path / "bare"))
    (clone := Tiny(tmp_path / "clone")).git("remote", "set-url", "origin", str(tmp_path / "bare"))
    monkeypatch.chdir(clone.root / "padding")
    clone.git("switch", "--quiet", "--create", "topic")
    clone.write("Pad", more=100)
    clone.commit("Do nothing")

    code, out, _ = lab_command("compare", *TINY)
    assert (code, json.loads(out)["baseline"]) == (1, f"tiny/{tiny.git('rev-parse', 'HEAD')[:10]}")
    assert [
        "uploaded" in json.loads(out)["notices"][0],
        "left origin/develop" in json.loads(out)["notices"][1],
    ] == [True] * 2

    (clone.root / "padding/new.txt").write_text("-150\n")
    code, out, _ = lab_command("compare", "--worktree", *TINY)
    assert (code, json.loads(out)["verdict"]) == (0, "improvement")

    code, out, err = lab_command("reproduce", 1, "one in b.tiny")
    assert (code, out.count("nop"), "This is the code that run 1 measured" in err) == (0, 200, True)
    assert lab_command("reproduce", 1, "one in b.tiny", "--worktree")[1].count("nop") == 50
    assert lab_command("subject", "remove", "tiny")[:2] == (0, "Removed tiny\n")


def test_bisect_steps_over_a_commit_that_does_not_build(lab_command, scripted_lab, tiny):
    good = tiny.write("Say nothing", quiet=0)
    tiny.write("Break it", broken="(")
    tiny.write("Mend it", broken=None, other=0)
    culprit = tiny.write("Pad", more=100)
    last = tiny.write("Say nothing again", still=0)
    code, out, _ = lab_command("bisect", "--good", good, "--bad", "HEAD", *TINY)
    assert (code, json.loads(out)["culprits"]) == (0, [culprit])
    assert not scripted_lab.call(alerts.recent).total

    code, out, _ = lab_command("bisect", "--good", culprit, "--bad", last, *TINY)
    assert (code, json.loads(out)["cause"]) == (2, "Not bisected. No metric differs between the two commits.")
    code, _, err = lab_command("bisect", "--good", last, "--bad", good, *TINY)
    assert (code, "the bad commit must be the later" in err) == (2, True)


def test_only_an_admin_registers_a_repository(visitor, admin, api, tiny):
    wanted = {"name": "other", "repository": str(tiny.root), "config": CONFIG}
    assert visitor(Role.SUBMITTER, token=True).post("/api/repositories", json=wanted).status_code == 403
    assert visitor(Role.SUBMITTER).submit("/subjects/git", **wanted).status_code == 403
    assert (
        "unknown key 'bulid'" in admin.submit("/subjects/git", **wanted | {"config": "bulid = 'make'"}).words
    )
    assert f"other {tiny.root}" in admin.submit("/subjects/git", **wanted).words
    assert api.post("/api/repositories", json=wanted | {"name": "third"}).status_code == 201
    assert api.delete("/api/repositories/other").status_code == 204
    admin.submit("/subjects/third/remove")
    assert [each["name"] for each in api.get("/api/repositories").json] == ["tiny"]


@pytest.mark.slow
def test_a_new_schedule_fills_its_history_and_then_alerts_bisects_and_recovers(scripted_lab, tiny, admin):
    tiny.write("Pad", more=100)
    tiny.write("Break it", broken="(")
    tiny.write("Mend it", broken=None, other=0)
    form = {"name": "tiny", "cron": "0 2 * * *", "time_zone": "UTC", "subject": "tiny", "ref": "develop"}
    assert admin.submit("/schedules/new", **form, corpora="sums", backfill=30, enabled="y").status_code == 200
    nights.follow_up()
    scripted_lab.work()
    points = scripted_lab.call(history.series, "tiny", "sums")
    assert [(it.title, it.verdict) for it in points] == [
        ("tiny: Write a compiler", "inconclusive"),
        ("tiny: Pad", "regression"),
        ("tiny: Mend it", "unchanged"),
    ]
    assert {job.priority for job in scripted_lab.call(lists.recent).items} == {0}
    assert not scripted_lab.call(alerts.recent).total

    culprit = tiny.write("Pad again", again=200)
    tiny.write("Say nothing", quiet=0)
    assert night(scripted_lab, 2).baseline == points[-1].patch
    [alert] = scripted_lab.call(alerts.unresolved)
    assert alert.culprits == [culprit]
    tiny.write("Take it back", again=None)
    assert (night(scripted_lab, 2).verdict, scripted_lab.call(alerts.unresolved)) == ("improvement", [])

    breaker = tiny.write("Break it again", broken="(")
    tiny.write("An innocent commit", innocent=0)
    assert night(scripted_lab, 2).headline == "The patch does not build."
    assert scripted_lab.call(alerts.unresolved)[0].culprits == [breaker]


def test_a_shallow_clone_that_cannot_be_recognized_is_not_passed_over_in_silence(
    scripted_lab, tiny, tmp_path, monkeypatch, caplog
):
    tiny.write("Pad", more=100)
    tiny.git("clone", "--quiet", "--bare", ".", str(tmp_path / "mirror"))
    tiny.git("clone", "--quiet", "--depth=1", f"file://{tmp_path}/mirror", str(tmp_path / "clone"))
    monkeypatch.chdir(tmp_path / "clone")
    settings = Git.configured(str(tiny.root), CONFIG)

    assert Git("tiny", settings=settings, is_client=True).in_checkout("HEAD") is None
    assert "git fetch --unshallow" in caplog.text

    caplog.clear()
    Tiny(tmp_path / "clone").git("fetch", "--quiet", "--unshallow")
    assert Git("tiny", settings=settings, is_client=True).in_checkout("HEAD")
    assert caplog.text == ""
