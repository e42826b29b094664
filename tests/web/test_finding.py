"""Any case, job, commit or history can be reached without typing its address."""

import csv
import io

import pytest
from playwright.sync_api import expect
from sqlalchemy import update

from lab.analysis.cases import finder, found_among
from lab.service.catalog import corpora
from lab.service.nightly import schedules
from lab.store.models import Comparison, Role
from tests.scripted.fixtures import CASES, only_sqlite, write_jar
from tests.subjects.imported.files import lnt2
from tests.web.browsing import button, link, says
from tests.web.markup import cases_in, links, section

NO_PRUNING = "-XX:-ProfileExceptionHandlers"


def send(admin, subject, rev, **sizes):
    report = lnt2(*({"name": name, "code_size": size} for name, size in sizes.items()))
    return admin.submit("/import", subject=subject, rev=rev, file=(io.BytesIO(report), "report.json"))


@pytest.mark.parametrize(
    ("text", "is_found"),
    [
        *(
            (it, True)
            for it in ("ENTRY", "util/map$e", "java.util.Map.Entry.getKey", " Entry::get", "y#getKey")
        ),
        *((it, True) for it in ("*", "java/*.get???(", "Map*Key*", "([I)")),
        *((it, False) for it in ("Map.getKey", "Key*Map", "j.va", "[a-z]", "Entry$getKey", "\\")),
    ],
)
def test_what_a_search_finds(text, is_found):
    name = "java/util/Map$Entry.getKey([I)V"
    assert bool(finder(text)(name)) is bool(found_among([name], text)) is is_found


def test_every_case_of_a_job_a_run_a_corpus_and_a_history_is_listed(scripted_lab, admin):
    assert admin.get("/corpora/programs/cases").words.count("not measured") == CASES
    scripted_lab.call(schedules.run_now, 1)
    scripted_lab.compare(flags=[NO_PRUNING], title="No pruning", method="*.small")

    for url in ("/jobs/1/cases", "/runs/1", "/corpora/programs/cases", "/history/nightly/programs/cases"):
        assert len(cases_in(admin.get(url))) == CASES
        by_size = admin.get(f"{url}?search=p.util&order=code_size&reverse=1")
        assert cases_in(by_size) == ["p/Util.large()V", "p/Util.small()V"]
        assert "1,600 bytes" in admin.get(links(section(by_size, "cases").partition("<tbody")[2])[0]).words
    for reverse in ("", "&reverse=1"):  # Only a program has them.
        assert cases_in(admin.get(f"/runs/1?order=instructions{reverse}"))[0] == "p/Main"
    rows = list(csv.DictReader(io.StringIO(admin.get("/corpora/programs/cases?format=csv&search=Util").text)))
    assert [(row["job"], row["code_size"]) for row in rows] == [("1", "1600"), ("2", "8")]
    runs = admin.get("/runs").words
    assert (runs.count("#2 No pruning"), runs.count("as its baseline"), runs.count("#1 nightly")) == (2, 1, 1)


@only_sqlite
def test_one_box_finds_cases_jobs_and_commits(scripted_lab, admin, checkout, tmp_path):
    commit = checkout.commit("Guard 100% of the loops")
    scripted_lab.compare(flags=[NO_PRUNING], title="Ärger")
    jar = write_jar(tmp_path / "new.jar", {"q/Guard.class": {"run()V": 5}})
    scripted_lab.call(corpora.add, corpora.CorpusRequest("new", [jar]))

    page = admin.get("/search?q=guard")
    assert cases_in(page) == ["p/Main.guarded(I)I", "q/Guard.run()V"]
    assert "not measured" in section(page, "cases")
    [of_commit] = links(section(page, "commits"))
    assert "#1 Ärger" in admin.get(of_commit).words
    for text in ("#1", "ärger", commit[:7], commit, "-xx:*handlers", "100%"):
        assert links(section(admin.get("/search", query_string={"q": text}), "jobs")) == ["/jobs/1"], text
    for text in ("_", "%%", "\0", "9" * 30):
        assert "No case, job or commit matches" in admin.get("/search", query_string={"q": text}).words


@only_sqlite
def test_imports_come_by_a_form_and_push_no_history_off_the_front_page(scripted_lab, page, admin, visitor):
    scripted_lab.call(schedules.run_now, 1)
    report = lnt2({"name": "steady", "code_size": 100}, {"name": "gone", "code_size": 5})
    page.goto("/jobs")
    link(page, "Import results").click()
    page.locator("#subject").fill("a")
    page.locator("#rev").fill("1")
    page.locator("#file").set_input_files(
        {"name": "r.json", "mimeType": "application/json", "buffer": report}
    )
    button(page, "Import").click()
    page.wait_for_url("**/jobs/2")
    assert "stored before" in send(admin, "a", "1", steady=100, gone=5).words
    for subject, rev in (("a", "2"), ("b", "1"), ("c", "1")):
        send(admin, subject, rev, steady=100, added=7)
    scripted_lab.work()

    page.goto("/")
    expect(page.locator(".heading h2")).to_have_text(
        ["nightly on programs", "a on imported", "b on imported"]
    )
    link(page, "c on imported").click()
    link(page, "a on imported").click()
    link(page, "All cases").click()
    expect(page.locator("#cases code")).to_have_text(["added", "gone", "steady"])
    link(page, "steady").click()
    says(page, "This case in the history a")

    refused = admin.submit("/import", subject="a", rev="3", file=(io.BytesIO(b"{"), "broken.json"))
    assert (refused.status_code, "broken.json" in refused.words, 'value="3"' in refused.text) == (
        422,
        True,
        True,
    )
    assert visitor(Role.VIEWER).get("/import").status_code == 403


@only_sqlite
def test_a_history_is_sorted_by_each_cases_newest_value_as_it_grows(admin):
    def listed(query):
        return cases_in(admin.get(f"/history/cc/imported/cases?order={query}"))

    send(admin, "cc", "1", a=3, b=2, gone=5)
    assert listed("code_size") == ["b", "a", "gone"]
    send(admin, "cc", "2", a=1, b=9, tied=9)
    assert listed("code_size") == ["a", "gone", "b", "tied"]
    assert listed("code_size&reverse=1") == ["b", "tied", "gone", "a"]
    failing = lnt2({"name": "b", "compile_status": 1}, {"name": "tied", "compile_time": 1})
    admin.submit("/import", subject="cc", rev="3", file=(io.BytesIO(failing), "report.json"))
    assert listed("code_size&reverse=1") == ["gone", "a", "b", "tied"]
    assert listed("status") == ["b", "a", "gone", "tied"]
    assert listed("status&reverse=1") == ["a", "gone", "tied", "b"]


@only_sqlite
def test_a_run_that_no_job_points_to_is_listed_too(scripted_lab, admin):
    scripted_lab.compare(flags=[NO_PRUNING], method="*.small")
    scripted_lab.call(
        lambda session: session.execute(update(Comparison).values(base_id=Comparison.candidate_id))
    )
    assert admin.get("/runs").words.count("#1 ") == 1
    assert [cases_in(admin.get(f"/runs/{run}")) for run in (1, 2)] == [["p/Util.small()V"]] * 2


@only_sqlite
def test_the_way_back_stays_in_the_lab(scripted_lab, admin):
    scripted_lab.compare(flags=[NO_PRUNING])
    for back in ("//example.invalid", "/\\example.invalid", "javascript:alert(1)", "/\t/example.invalid"):
        page = admin.get("/jobs/1/case", query_string={"name": "p/Main", "back": back})
        assert (page.status_code, "Back to the list" in page.words) == (200, False)
