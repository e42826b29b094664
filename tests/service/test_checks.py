"""The check stage, from a patch to its verdict, its alert and its bisection."""

import pytest

from lab.cli import rendering
from lab.service.measure.checks import choice
from lab.service.measure.stages import checking
from lab.service.nightly import schedules
from lab.service.triage import alerts, notifications
from lab.store.models import AlertState, Job
from lab.subjects.protocol.conversation import Conversation
from lab.subjects.sandbox.process import SubjectError
from lab.subjects.source import tree
from lab.web.app import create_app
from tests.scripted.fixtures import only_sqlite
from tests.scripted.nights import commit, harmless, night, the_alert

SMALL, LARGE = "p/Util.small()V", "p/Util.large()V"
RIGHT = "MISCOMPILED = []"


def wrong(*methods):
    return f"MISCOMPILED = {[*methods]}"


@pytest.fixture(autouse=True)
def _only_calls(monkeypatch):
    """The scripted compiler runs no bytecode."""
    monkeypatch.setenv("LAB_CHECKS", "calls")


def test_a_miscompile_is_one_failed_case_with_its_example_on_every_surface(scripted_lab, checkout, capsys):
    report = scripted_lab.compare(diff=checkout.diff(RIGHT, wrong(LARGE, SMALL)))
    assert (report.headline, report.cases.failed) == (
        f"Regression: 2 checks of compiled code failed. Miscompiled: {SMALL}.",
        1,
    )
    [row] = report.changes
    assert (row.case, row.kind, row.status) == (f"checks:calls/{SMALL}", "check", "failed")
    assert row.reason == f"{SMALL} gave 73, expected 72, for (1) (and 1 more like it)"
    line = (
        "4 checks of compiled code, with 4 of the 5 methods of the corpus: 2 failed. Not checked: 1 because"
    )
    assert report.checks.line.startswith(line)

    rendering.print_text(report)
    page = create_app().test_client().get(f"/jobs/{report.job}").text
    _, told = scripted_lab.call(lambda session: notifications._message(alerts.unresolved(session)[0]))
    lists = (create_app().test_client().get(path).text for path in ("/", "/jobs", "/alerts", "/api/jobs"))
    for surface in (
        capsys.readouterr().out,
        rendering.markdown(report).replace("\\", ""),
        page,
        told,
        *lists,
    ):
        assert line in surface
    assert f'id="{row.case}"' in page
    assert "<dt>Actual</dt><dd><code>73</code>" in page


@only_sqlite
@pytest.mark.parametrize("is_installed", [False, True])
def test_a_patch_cannot_agree_with_its_own_interpreter(scripted_lab, checkout, monkeypatch, is_installed):
    commit(checkout, "ANSWER = 72", "ANSWER = 71")
    if is_installed:
        monkeypatch.setattr(tree, "INSTALLED", checkout.root / "lab/compiler")
    checks = scripted_lab.compare().checks
    assert [(each.count, each.expected, each.actual) for each in checks.failures] == [(4, "72", "71")]
    assert (checking.OLDER_ORACLE in checks.line) == is_installed


@only_sqlite
def test_what_the_baseline_gets_wrong_too_is_named_and_not_blamed(scripted_lab, checkout):
    commit(checkout, RIGHT, wrong(SMALL))
    harmless(checkout)
    report = scripted_lab.compare()
    assert (report.verdict, report.cases.failed) == ("unchanged", 0)
    assert f"Failing under the baseline too: 1 (checks:calls/{SMALL})." in report.checks.line


@only_sqlite
def test_a_crash_in_one_call_fails_that_check_alone(scripted_lab, checkout):
    crash = 'for how in ["segfault"] * ("small" in case):'
    diff = checkout.diff('for how in self.faults(f"call {case}"):', crash, "subject.py")
    report = scripted_lab.compare(diff=diff)
    assert [(row.case, row.status) for row in report.changes] == [(f"checks:calls/{SMALL}", "crash")]
    assert (report.checks.methods_checked, report.checks.failed) == (4, 1)


@only_sqlite
def test_an_old_compiler_on_either_side_says_what_was_left_out(scripted_lab, checkout, monkeypatch):
    commit(checkout, '["call"]', "[]")
    assert "4 because the subject is too old to call single methods" in scripted_lab.compare().checks.line
    commit(checkout, "CAPABILITIES = []", 'CAPABILITIES = ["call"]')
    checks = scripted_lab.compare().checks
    assert (checks.methods_checked, checking.OWN_ORACLE in checks.line) == (4, True)


@only_sqlite
def test_a_job_without_checks_says_so(scripted_lab, checkout, monkeypatch):
    monkeypatch.setenv("LAB_CHECKS", "none")
    report = scripted_lab.compare(diff=checkout.diff(RIGHT, wrong(SMALL)))
    assert (report.verdict, report.checks.line) == (
        "unchanged",
        "No code was checked. LAB_CHECKS left out all.",
    )


@only_sqlite
@pytest.mark.parametrize(
    ("tuning", "verdict"), [(f"{RIGHT}  # Right.", "inconclusive"), (wrong(SMALL), "regression")]
)
def test_checks_that_break_down_allow_no_pass_and_hide_no_failure(
    scripted_lab, checkout, monkeypatch, tuning, verdict
):
    def break_down(*_):
        raise SubjectError("it went wrong")

    monkeypatch.setenv("LAB_CHECKS", "calls ints")
    monkeypatch.setattr(checking.judging, "judge", break_down)
    report = scripted_lab.compare(diff=checkout.diff(RIGHT, tuning))
    assert (report.verdict, report.checks.methods_checked) == (verdict, 4)
    assert "Some checks could not be run to their end: ints." in report.headline
    assert "Not run to their end: ints." in report.checks.line


@only_sqlite
def test_a_compiler_is_not_asked_twice(scripted_lab, checkout, monkeypatch):
    diff = checkout.diff(RIGHT, wrong(SMALL))
    first = scripted_lab.compare(diff=diff)
    monkeypatch.setattr(Conversation, "_start", lambda _: pytest.fail("a subject was started"))
    assert scripted_lab.compare(diff=diff).checks == first.checks


@only_sqlite
def test_accepting_a_failed_check_excuses_no_other_that_joins_its_group(scripted_lab, checkout):
    scripted_lab.compare(diff=checkout.diff(RIGHT, wrong(SMALL)))
    scripted_lab.call(alerts.set_state, the_alert(scripted_lab).id, AlertState.ACCEPTED)
    again = scripted_lab.compare(diff=checkout.diff(RIGHT, f"{wrong(SMALL)}  # Again."))
    assert again.headline == "No new regression. Accepted earlier: 1 check of compiled code failed."
    assert scripted_lab.compare(diff=checkout.diff(RIGHT, wrong(SMALL, LARGE))).verdict == "regression"


@only_sqlite
def test_a_night_bisects_a_failed_check_and_recovers_only_once_it_has_passed(
    scripted_lab, checkout, monkeypatch
):
    night(scripted_lab)
    harmless(checkout)
    culprit = commit(checkout, RIGHT, wrong(SMALL))
    harmless(checkout)
    night(scripted_lab)
    assert the_alert(scripted_lab).culprits == [culprit]

    harmless(checkout)
    assert night(scripted_lab).checks.inherited
    commit(checkout, wrong(SMALL), RIGHT)
    with monkeypatch.context() as patch:
        patch.setenv("LAB_CHECKS", "none")
        night(scripted_lab)
    assert the_alert(scripted_lab).state is AlertState.OPEN
    harmless(checkout)
    night(scripted_lab)
    assert the_alert(scripted_lab).state is AlertState.RECOVERED


@only_sqlite
def test_each_night_has_seeds_of_its_own_and_repeats_those_that_failed(scripted_lab, checkout, monkeypatch):
    def batches(job_id):
        return scripted_lab.call(lambda session: choice.for_job(session, session.get(Job, job_id)).batches)

    def fail_one(batch, *_):
        return checking.Findings(1, inherited=[checking.Failure("", [""], [], "")] * (batch.name == failing))

    monkeypatch.setenv("LAB_CHECKS", "fresh")
    monkeypatch.setattr(checking.judging, "judge", fail_one)
    first = scripted_lab.call(schedules.run_now, 1).id
    failing, *passing = batches(first)
    scripted_lab.work()
    assert f"own seeds start at {failing.partition('-')[2]}." in scripted_lab.report(first).checks.line
    harmless(checkout)
    second = batches(night(scripted_lab).job)
    assert (len(second), set(second) & {failing, *passing}) == (len(passing) + 2, {failing})
    assert batches(scripted_lab.submit()) == []


@only_sqlite
def test_a_wrong_program_whose_method_cannot_be_named_says_why(scripted_lab, checkout, monkeypatch):
    monkeypatch.setenv("LAB_CHECKS", "naming")
    report = scripted_lab.compare(diff=checkout.diff('"hello"', '"goodbye"'))
    assert (report.headline, report.notices) == ("Regression: 1 case newly failed.", [])
    assert report.changes[0].reason.startswith("no method is named, since its profile cannot be read: line 1")
