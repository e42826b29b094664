"""A case's page, and the command on it."""

import html
import re
import shlex
from datetime import timedelta

import pytest
from sqlalchemy import update

from lab.cli import application
from lab.errors import LabError
from lab.service.measure import leases, pipeline, reproduction
from lab.service.ops import sweeper
from lab.service.ops.worker import work_once
from lab.store.columns import utcnow
from lab.store.models import Explanation, Shard
from tests.scripted.fixtures import OFFERS, only_sqlite

CASE = "p/Main.guarded(I)I"
PAGE = f"/jobs/1/case?name={CASE}"
NO_PRUNING = "-XX:-ProfileExceptionHandlers"


def explain_all():
    return sum(iter(lambda: work_once("test"), False))


def run(command):
    application("reproduce")(shlex.split(command)[1:], standalone_mode=False)


def test_workers_explain_a_case_once_and_its_command_gives_the_same_code(scripted_lab, app, capsys):
    scripted_lab.compare(flags=[NO_PRUNING], method="*.guarded")
    browser = app.test_client()
    assert "A worker is compiling this case again" in browser.get(PAGE).words
    assert browser.get(f"/api/jobs/1/explanation?name={CASE}").json["waiting"]
    assert explain_all() == 2

    page = browser.get(PAGE)
    assert explain_all() == 0
    assert f"sub rsp, 200 ; {CASE} 0000 sub rsp, 300" in page.words, "300 needs the program's profile"
    assert "The IR first differs at MATCHING" in page.words
    assert page.text.count('class="flow"') == 2
    answer = browser.get(f"/api/jobs/1/explanation?name={CASE}").json
    assert (answer["first_difference"], answer["candidate"]["compilation"]["same_code"]) == ("MATCHING", True)

    run(html.unescape(re.search(r'id="reproduce-1">(.*?)</pre>', page.text)[1]))
    printed = capsys.readouterr()
    assert printed.out == answer["candidate"]["compilation"]["disassembly"]
    assert "This is the code that run 1 measured." in printed.err
    assert reproduction.compile_from(browser.get(f"/api/runs/2/kit?case={CASE}").data).same_code


@only_sqlite
def test_a_failed_case_shows_its_reason_and_can_be_tried_with_a_mended_compiler(
    scripted_lab, app, checkout, capsys
):
    scripted_lab.compare(diff=checkout.diff("= 4", "= None"), method="*.small")
    assert "TypeError" in app.test_client().get("/jobs/1/case?name=p/Util.small()V").words
    assert explain_all() == 1
    assert (
        'File "lab/compiler/subject.py"' in app.test_client().get("/jobs/1/case?name=p/Util.small()V").words
    )
    assert "All of the baseline's code" in app.test_client().get("/jobs/1/case?name=p/Util.small()V").words
    with pytest.raises(LabError, match="TypeError"):
        run("lab reproduce 1 'p/Util.small()V'")
    run("lab reproduce 1 'p/Util.small()V' --worktree --phase MATCHING")
    printed = capsys.readouterr()
    assert (printed.out, "This is not the code" in printed.err) == ("0 Start === [[ ]] 8", True)
    with pytest.raises(LabError, match="Run 1 has no case 'other'"):
        run("lab reproduce 1 other")


def test_an_explanation_whose_workers_die_fails_and_is_tried_again_later(scripted_lab, app):
    def let_time_pass(session):
        ago = utcnow() - timedelta(seconds=1)
        session.execute(update(Shard).values(lease_expires_at=ago))
        session.execute(update(Explanation).where(Explanation.error.is_not(None)).values(expires_at=ago))

    scripted_lab.compare(flags=["-XX:Misbehave=bailout,*"], method="*.guarded")
    browser = app.test_client()
    browser.get(PAGE)
    for _ in range(3):
        assert scripted_lab.call(leases.claim, "frozen", OFFERS)
        scripted_lab.call(let_time_pass)
        sweeper.sweep()
    assert "tried 3 times. The last time, the worker frozen died" in browser.get(PAGE).words
    scripted_lab.call(let_time_pass)
    browser.get(PAGE)
    assert explain_all() == 1


@only_sqlite
def test_readers_get_every_other_turn_and_leave_a_bounded_queue(scripted_lab, app, monkeypatch):
    monkeypatch.setattr(pipeline, "MAX_ASIDES", 4)
    scripted_lab.compare(flags=[NO_PRUNING])
    for case in (CASE, "p/Main.main()V", "p/Util.small()V", "p/Util.large()V"):
        app.test_client().get(f"/jobs/1/case?name={case}")
    scripted_lab.submit(flags=["-XX:Rounds=2"])

    def asides():
        return scripted_lab.call(lambda session: session.query(Shard).filter_by(aside=True).count())

    assert [asides(), *(work_once("test") and asides() for _ in range(4))] == [4, 3, 3, 2, 2]
    assert app.test_client().get("/api/jobs").json["total"] == 2
