"""A case's page, and the command on it."""

import html
import re
import shlex
from datetime import timedelta

import pytest
from sqlalchemy import update

from lab.cli import application
from lab.errors import LabError
from lab.service import explanations, kits, sweeper
from lab.store.columns import utcnow
from lab.store.models import Explanation
from tests.scripted.fixtures import only_sqlite

CASE = "p/Main.guarded(I)I"
PAGE = f"/jobs/1/case?name={CASE}"
NO_PRUNING = "-XX:-ProfileExceptionHandlers"


def explain_all():
    return sum(iter(explanations.work_once, False))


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
    assert kits.compile_from(browser.get(f"/api/runs/2/kit?case={CASE}").data).same_code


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
        session.execute(update(Explanation).values(expires_at=utcnow() - timedelta(seconds=1)))

    scripted_lab.compare(flags=["-XX:Misbehave=bailout,*"], method="*.guarded")
    browser = app.test_client()
    browser.get(PAGE)
    for _ in range(3):
        assert scripted_lab.call(explanations._claim)
        scripted_lab.call(let_time_pass)
        sweeper.sweep()
    assert "Its worker died 3 times." in browser.get(PAGE).words
    scripted_lab.call(let_time_pass)
    browser.get(PAGE)
    assert explain_all() == 1
