"""The pages, over a lab whose compiler is the scripted one."""

import csv
import html
import io
import json
import re

import pytest
from sqlalchemy import func, select

from lab.service.catalog import corpora
from lab.service.jobs import submission
from lab.service.ops import demo
from lab.store.models import Blob, Job, Role
from tests.scripted.fixtures import CASES, only_sqlite, write_jar
from tests.web.markup import cases_in, crawl

NO_PRUNING = "-XX:-ProfileExceptionHandlers"
MARKUP = "<img src=x onerror=alert(1)>"


def test_every_link_leads_somewhere_and_text_stays_text(scripted_lab, admin, checkout, tmp_path):
    jar = write_jar(tmp_path / "odd.jar", {"q/Odd.class": {f"{MARKUP}()V": 300}, f"q/{MARKUP}.class": "{"})
    scripted_lab.call(corpora.add, corpora.CorpusRequest("odd", [jar]))
    checkout.commit(MARKUP)
    scripted_lab.call(demo.queue, demo.drafts())
    worse = checkout.diff("EXPANSION = 4", f"EXPANSION = 8  # {MARKUP}")
    scripted_lab.submit(diff=worse, corpora=["programs", "odd"], title=MARKUP)
    scripted_lab.submit(diff=checkout.diff("EXPANSION = 4", f"raise ImportError('{MARKUP}')"))
    scripted_lab.call(submission.cancel, scripted_lab.submit(flags=["-XX:Rounds=2"]))
    admin.submit("/schedules/1/run")
    scripted_lab.work()
    scripted_lab.submit(flags=["-XX:Rounds=3"])
    admin.submit("/alerts/1", state="acknowledged", note=MARKUP)
    admin.submit("/tokens", name=MARKUP)

    pages = [page for page in crawl(admin) if page.mimetype == "text/html"]
    assert [page.request.url for page in pages if MARKUP in page.text] == []
    shown_on = {page.request.path for page in pages if MARKUP in page.words}
    assert {"/", "/jobs/6", "/jobs/6/case", "/jobs/7", "/alerts", "/tokens", "/corpora/odd"} <= shown_on


@only_sqlite
def test_an_empty_lab_says_what_to_do_next(app):
    for url, advice in {
        "/": "Choose New job",
        "/alerts": "A job raises one",
        "/history": "Run a schedule now",
        "/status": "No worker is up",
    }.items():
        assert advice in app.test_client().get(url).words


@only_sqlite
def test_a_job_shows_its_progress_and_then_its_verdict(scripted_lab, admin):
    page = admin.submit("/jobs/new", flags=f" {NO_PRUNING} ", corpora="programs")
    assert page.request.path == "/jobs/1"
    assert f"Waiting for a worker: 0 of {CASES} cases, and 0 of the baseline's {CASES}" in page.words
    assert "The job was cancelled" in admin.submit("/jobs/1/cancel").words
    admin.submit("/jobs/1/retry")
    scripted_lab.work()

    page = admin.get("/jobs/1")
    assert "Regression: pruning rate 50% → 0%" in page.words
    assert f"{CASES} cases compared" in page.words
    assert "Code size lower is better 2,568 bytes 2,668 bytes +3.89% regression" in page.words
    assert cases_in(page)[:2] == ["p/Main", "p/Main.guarded(I)I"]
    assert f'value="{NO_PRUNING}"' in admin.get("/jobs/new?like=1").text


@only_sqlite
def test_an_alert_stays_on_the_front_page_until_someone_decides(scripted_lab, admin):
    scripted_lab.compare(flags=[NO_PRUNING])
    assert "1 alert to look at" in admin.get("/").words
    admin.submit("/alerts/1", state="acknowledged")
    assert "1 alert to look at" in admin.get("/").words
    assert admin.submit("/alerts/1", state="recovered").status_code == 400
    assert "Set to accepted by admin-0" in admin.submit("/alerts/1", state="accepted", note="Intended").words
    assert "to look at" not in admin.get("/").words


@only_sqlite
def test_changes_are_sorted_searched_paged_and_exported(scripted_lab, admin, checkout, tmp_path):
    sizes = {f"m{size}()V": size for size in range(1, 61)}
    jar = write_jar(tmp_path / "many.jar", {"=SUM.class": sizes})
    scripted_lab.call(corpora.add, corpora.CorpusRequest("many", [jar]))
    scripted_lab.compare(diff=checkout.diff("EXPANSION = 4", "EXPANSION = 8"), corpora=["many"])

    by_size = "/jobs/1?metric=code_size&order=difference"
    assert cases_in(admin.get(by_size)) == [f"=SUM.m{size}()V" for size in range(1, 51)]
    following = html.unescape(
        re.search(r'href="([^"#]*)[^"]*">Next', admin.get(f"{by_size}&reverse").text)[1]
    )
    assert cases_in(admin.get(f"/jobs/1{following}")) == [f"=SUM.m{n}()V" for n in range(10, 0, -1)]
    assert cases_in(admin.get(f"{by_size}&search=M6")) == ["=SUM.m6()V", "=SUM.m60()V"]
    page = admin.get("/jobs/1?search=absent&order=nonsense&page=x")
    assert "No difference matches" in page.words
    assert "up 50% or more 60 worse" in page.words
    assert "Pruning rate: no profile" in page.words

    rows = list(csv.DictReader(io.StringIO(admin.get("/jobs/1/changes.csv?order=base&reverse=1").text)))
    assert (len(rows), rows[0]["case"], rows[0]["candidate"]) == (60, "'=SUM.m60()V", "480")


@only_sqlite
def test_a_chart_marks_its_steps_and_links_to_their_jobs(scripted_lab, admin):
    scripted_lab.call(demo.queue, demo.drafts())
    scripted_lab.work()
    data = re.search(r'id="pruning_rate".*?data-chart="(.*?)"', admin.get("/history").text, re.DOTALL)[1]
    points = json.loads(html.unescape(data))["points"]
    assert [point["value"] for point in points] == [0, 0, 0.5, 0.5, 0]
    assert [point["step"] and point["step"]["worse"] for point in points] == [None, None, False, None, True]
    assert points[4]["url"] == "/jobs/5?corpus=programs"
    assert "-50 points, worse since #5" in admin.get("/").words


@only_sqlite
def test_a_diff_is_the_same_patch_however_it_arrives(scripted_lab, admin, checkout):
    diff = checkout.diff("EXPANSION = 4", "EXPANSION = 8")
    saved = "\ufeff" + diff.replace("\n", "\r\n").rstrip()
    admin.submit("/jobs/new", corpora="programs", diff=diff)
    admin.submit("/jobs/new", corpora="programs", diff=saved)
    admin.submit("/jobs/new", corpora="programs", diff_file=(io.BytesIO(saved.encode()), "my.diff"))
    admin.submit("/jobs/new", corpora="programs", diff=admin.get("/jobs/1/diff").text)
    assert len({scripted_lab.report(job).patch for job in (1, 2, 3, 4)}) == 1


@only_sqlite
def test_a_refused_form_names_the_cause_keeps_what_was_typed_and_stores_nothing(
    scripted_lab, admin, checkout
):
    def stored():
        return [
            scripted_lab.call(lambda s, t=t: s.scalar(select(func.count()).select_from(t)))
            for t in (Job, Blob)
        ]

    before = stored()
    stale = checkout.diff("EXPANSION = 4", "EXPANSION = 8").replace("-EXPANSION = 4", "-EXPANSION = 5")
    for fields, message in [
        ({"diff": stale}, "does not apply"),
        ({"flags": "-XX:Round=2"}, "Did you mean Rounds?"),
        ({"rev": "--output=x"}, "Unknown revision"),
        ({"flags": NO_PRUNING, "method": "absent*"}, "matches no case"),
        ({"diff": stale, "diff_file": (io.BytesIO(b"x"), "x.diff")}, "not both"),
        ({"diff_file": (io.BytesIO(), "x.diff")}, "x.diff is empty"),
        ({"diff_file": (io.BytesIO(stale.encode("utf-16")), "x.diff")}, "x.diff is not UTF-8"),
    ]:
        page = admin.submit("/jobs/new", corpora="programs", title="My idea", **fields)
        assert (page.status_code, message in page.words, 'value="My idea"' in page.text) == (422, True, True)
    page = admin.submit("/upload", name="notes", classes=(io.BytesIO(b"text"), "../../my notes.jar"))
    assert "my_notes.jar is not a jar" in page.words
    assert "Choose at least one corpus" in admin.submit("/jobs/new", flags=NO_PRUNING).words
    assert stored() == before


@only_sqlite
def test_an_uploaded_jar_can_be_measured_every_night(admin, tmp_path):
    jar = write_jar(tmp_path / "mine.jar", {"q/A.class": {"a()V": 5, "b()V": 5}, "q/Bad.class": "{"})
    page = admin.submit("/upload", name="mine", classes=(io.BytesIO(jar.read_bytes()), "我.jar"), nightly="y")
    assert "1 class file could not be read" in page.words
    assert "Cases2" in page.words
    assert "programs, mine" in admin.get("/schedules").words


@only_sqlite
def test_schedules_are_made_changed_and_deleted(admin, visitor):
    fields = {"name": "weekly", "cron": "0 3 * * 1", "ref": "main", "corpora": "programs"}
    assert "Unknown time zone" in admin.submit("/schedules/new", time_zone="Mars", **fields).words
    assert (
        "0 3 * * 1 Europe/Oslo"
        in admin.submit("/schedules/new", time_zone="Europe/Oslo", enabled="y", **fields).words
    )
    assert "disabled" in admin.submit("/schedules/2", time_zone="UTC", **fields).words
    assert "Run now" not in visitor(Role.VIEWER).get("/schedules").words
    assert "weekly" not in admin.submit("/schedules/2/delete").words


@pytest.mark.parametrize(
    "url", ["/jobs/99999999999999999999", "/corpora/%00", "/history?name=x", "/jobs/1/case?name=x"]
)
@only_sqlite
def test_what_does_not_exist_is_not_found(scripted_lab, admin, url):
    scripted_lab.submit(flags=[NO_PRUNING])
    assert admin.get(url).status_code == 404
