"""A program's page and the inlining tree, with the real compiler."""

import re
import zipfile

import pytest

from lab.service.catalog import corpora
from lab.service.ops import startup
from lab.store.database import engine
from lab.subjects.protocol.messages import Call
from lab.web.inlining import Tree
from tests.compiler.sessions import needs_x86
from tests.scripted.fixtures import ScriptedLab, only_sqlite, write_jar
from tests.web.markup import links

PROGRAM = "programs/Resources"
PAGE = f"/jobs/1/case?name={PROGRAM}"


@pytest.fixture
def scripted_lab(lab_environment, real_checkout, tmp_path, monkeypatch):
    """With the real compiler, and one of the bundled programs."""
    with zipfile.ZipFile(corpora.BUNDLED_JAR) as jar:
        entries = {name: jar.read(name) for name in jar.namelist() if name.startswith(PROGRAM)}
    monkeypatch.setattr(corpora, "BUNDLED_JAR", write_jar(tmp_path / "programs.jar", entries))
    startup.prepare()
    yield ScriptedLab()
    engine().dispose()


def opened(lab, browser, url):
    assert "A worker is" in browser.get(url).words
    lab.work()
    return browser.get(url)


def first_row(page, panel):
    return re.search(rf'id="{panel}".*?<tbody><tr>(.*?)</tr>', page.text, re.DOTALL)[1]


def link_in(row):
    return links(row)[0]


@needs_x86
@only_sqlite
def test_a_program_leads_from_its_worst_site_to_the_call_that_was_not_inlined(scripted_lab, app):
    scripted_lab.compare(flags=["-XX:CompileCommand=dontinline,*::close"], method=PROGRAM)
    browser = app.test_client()
    page = opened(scripted_lab, browser, f"{PAGE}&back=/jobs/1?search=Res")
    assert "other totals" not in page.words
    assert "toned worse" in first_row(page, "methods")

    sides = browser.get(f"/api/jobs/1/breakdown?name={PROGRAM}").json
    base, patch = (sides[side]["breakdown"]["metrics"]["allocated_bytes"] for side in ("base", "candidate"))
    worst = first_row(page, "allocations")
    assert "Resources.use" in worst
    assert f">+{patch - base:,.0f}<" in worst

    method = opened(scripted_lab, browser, link_in(worst))
    assert re.search(
        r"differs @\d+, line \d+ \S+\.close\(\)V \d+ inlined: hot not inlined: marked dontinline",
        method.words,
    )
    assert 'href="/jobs/1?search=Res"' in method.text
    assert "The IR first differs at AFTER_PARSING" in method.words
    assert "not deterministic" not in method.words
    answer = browser.get("/api" + link_in(worst).replace("/compiled", "/explanation")).json
    assert answer["first_difference"] == "AFTER_PARSING"

    assert browser.get(link_in(worst) + "&compilation=9").status_code == 404
    assert browser.get(f"/jobs/1/compiled?name={PROGRAM}&method=p/C.m()V").status_code == 404
    assert scripted_lab.work() == 0


@needs_x86
@only_sqlite
def test_a_side_that_cannot_explain_is_named_and_the_other_is_shown(scripted_lab, app, real_checkout):
    real_checkout.edit(', "explain_programs"', "", "subject.py")
    real_checkout.edit('"inlining":', '"unknown":', "driver/explanation.py")
    real_checkout.commit("Forget how to explain")
    scripted_lab.compare(diff=real_checkout.git("diff", "HEAD", "HEAD~"), method=f"{PROGRAM}*")
    browser = app.test_client()
    page = opened(scripted_lab, browser, PAGE)
    assert "The baseline's compiler reports only a program's totals" in page.words
    assert "Instructions by method" in page.words
    method = opened(scripted_lab, browser, link_in(first_row(page, "methods"))).words
    assert "All of the patch's code" in method
    assert re.search(r"AFTER_PARSING ?0 Start", method)

    case = opened(scripted_lab, browser, f"{PAGE}.use(I)I").words
    assert "The baseline's compiler does not report its inlining" in case
    assert "inlined: hot" in case
    assert "decided differently" not in case


def test_calls_are_paired_by_their_place_in_the_tree():
    def calls(*rows):
        return [Call(depth=d, bci=bci, method=name, inlined=yes, reason="") for d, bci, name, yes in rows]

    base = calls((0, 9, "b", True), (1, 1, "c", True), (0, 2, "a", True), (1, 1, "c", False))
    patch = calls((0, 2, "a", False), (0, 9, "b", True), (1, 1, "c", True), (0, 9, "b", False))
    rows = [(row.call.method, row.differs) for row in Tree.of({"Baseline": base, "Patch": patch}).rows]
    assert rows == [("a", True), ("c", True), ("b", False), ("c", False), ("b", True)]
