"""What a page, a chart or a file says agrees with what the lab found."""

import csv
import html
import io
import json
import re
from datetime import timedelta

from lab.service.catalog import corpora
from lab.service.nightly import schedules
from lab.service.nightly.schedules import ScheduleRequest
from lab.service.triage import alerts
from lab.store.columns import utcnow
from tests.scripted.fixtures import PROGRAMS, only_sqlite, write_jar
from tests.subjects.imported.files import lnt2

pytestmark = only_sqlite


def import_sizes(lab, api, *reports):
    for rev, sizes in enumerate(reports):
        report = lnt2(*({"name": name, "code_size": size} for name, size in sizes.items()))
        sent = api.post(
            "/api/imports", data={"subject": "cc", "rev": rev, "file": (io.BytesIO(report), "r.json")}
        )
        assert sent.status_code == 201
        lab.work()


def steps(page):
    data = re.search(r'id="code_size".*?data-chart="(.*?)"', page.text, re.DOTALL)[1]
    return [point["step"]["label"] for point in json.loads(html.unescape(data))["points"] if point["step"]]


def test_a_tile_says_what_is_left_of_a_step(scripted_lab, api, admin):
    def tile_after(*sizes):
        import_sizes(scripted_lab, api, *({"t": size} for size in sizes))
        return admin.get("/").words

    assert "+0.80%, worse since #2" in tile_after(1000, 1008)
    back = tile_after(1000, 1008, 1004)
    assert ("back from its step at #2" in back, "worse since" in back) == (True, False)


def test_a_tile_does_not_carry_a_step_over_a_new_corpus(scripted_lab, checkout, admin, tmp_path):
    def night(old, new):
        checkout.edit(f"EXPANSION = {old}", f"EXPANSION = {new}")
        checkout.commit("Change the code")
        scripted_lab.call(schedules.run_now, 1)
        scripted_lab.work()
        return admin.get("/").words

    night(4, 4)
    assert "+25.00%, worse since #2" in night(4, 5)
    jar = write_jar(tmp_path / "more.jar", {**PROGRAMS, "p/New.class": {"f()V": 1}})
    scripted_lab.call(corpora.add, corpora.CorpusRequest("programs", [jar]))
    assert "worse since" not in night(5, 4)


def test_a_case_s_chart_and_the_csv_follow_the_tolerance_for_a_case(scripted_lab, api, admin):
    import_sizes(scripted_lab, api, {"a": 1000, "b": 1000}, {"a": 1010, "b": 2000})
    assert steps(admin.get("/jobs/2/case?name=a")) == []
    assert steps(admin.get("/jobs/2/case?name=b")) == ["+100.00%"]
    assert steps(admin.get("/history")) == ["+50.50%"]

    assert "+1.00% worse" in admin.get("/jobs/2").words
    rows = csv.DictReader(io.StringIO(admin.get("/jobs/2/changes.csv?order=change").text))
    assert [(row["case"], row["verdict"], row["difference"], row["change"]) for row in rows] == [
        ("a", "worse", "10", "0.01"),
        ("b", "regression", "1000", "1"),
    ]


def test_a_job_counts_its_own_cases(scripted_lab, admin):
    scripted_lab.submit(flags=["-XX:Rounds=2"], method="p/Util.*")
    assert "0 of 2 cases, and 0 of the baseline's 2" in admin.get("/jobs/1").words
    scripted_lab.work()
    scripted_lab.submit(flags=["-XX:Rounds=3"], method="p/Util.*")
    assert "0 of 2 cases; number 1" in admin.get("/jobs/2").words


def test_a_schedule_is_shown_in_words_until_its_ref_is_gone(scripted_lab, checkout, admin):
    checkout.git("branch", "topic")
    wanted = ScheduleRequest(ref="topic", cron="30 1 ? * sat-sun", time_zone="europe/oslo")
    scripted_lab.call(schedules.save, wanted, 1)
    page = admin.get("/schedules")
    assert "At 01:30 on Saturday and Sunday 30 1 ? * sat-sun Europe/Oslo" in page.words
    assert len(set(re.findall('datetime="(.*?)"', page.text))) == 3

    checkout.git("branch", "--delete", "topic")
    page = admin.get("/schedules")
    assert ("cannot run Unknown revision 'topic'" in page.words, "datetime=" in page.text) == (True, False)


def test_a_remote_s_lost_branch_shows_once_tried_and_its_alert_ends_with_the_schedule(
    scripted_lab, checkout, admin
):
    checkout.git("branch", "topic")
    checkout.git("remote", "add", "origin", str(checkout.root))
    scripted_lab.call(schedules.save, ScheduleRequest(ref="origin/topic"), 1)
    assert "cannot run" not in admin.get("/schedules").words
    checkout.git("branch", "--delete", "topic")
    schedules.fire_due(utcnow() + timedelta(days=1))
    assert "could not run. Cannot fetch origin/topic" in admin.get("/schedules").words

    regression = scripted_lab.compare(flags=["-XX:-ProfileExceptionHandlers"])
    scripted_lab.call(schedules.delete, 1)
    assert [alert.job_id for alert in scripted_lab.call(alerts.unresolved)] == [regression.job]


def test_an_error_page_speaks_plainly_and_leads_on(scripted_lab, admin):
    def ways(page):
        return re.findall('href="(.*?)"', page.text.partition('"Ways on"')[2].partition("</nav>")[0])

    scripted_lab.compare(flags=["-XX:Rounds=2"])
    page = admin.get("/jobs/1/case?name=Absent", headers={"Referer": "http://localhost/jobs/1?search=x"})
    assert ways(page) == ["http://localhost/jobs/1?search=x", "/jobs/1", "/jobs", "/search?q=Absent", "/"]
    assert ways(admin.get("/nowhere", headers={"Referer": "http://localhost.invalid/"})) == ["/"]
    page = admin.submit("/jobs/1/bisect")
    assert (page.status_code, "<h1>The lab could not do that</h1>" in page.text) == (422, True)
