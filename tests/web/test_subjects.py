import io
import re

from lab.store.models import Role
from tests.scripted.fixtures import only_sqlite
from tests.subjects.imported.files import benchmark, jmh, score


@only_sqlite
def test_an_admin_registers_a_build_and_the_forms_offer_its_subject(admin, api, visitor):
    refused = admin.submit("/subjects/new", subject="hotspot", name="25", place="jdk")
    assert "must be an absolute path" in refused.words
    page = admin.submit("/subjects/new", subject="cc", name="14", place="/opt/cc/subject '<two words>'")
    assert "/opt/cc/subject <two words> none, so its jobs cannot run" in page.words
    assert [each["command"] for each in api.get("/api/builds").json] == [["/opt/cc/subject", "<two words>"]]
    for url in ("/jobs/new?subject=cc", "/schedules/new"):
        assert 'value="cc"' in admin.get(url).text
    assert (
        "No worker has cc/14" in admin.submit("/jobs/new", subject="cc", corpora="programs", flags="-O").words
    )

    build = {"subject": "hotspot", "name": "25", "folder": "/opt/jdk"}
    assert visitor(Role.SUBMITTER, token=True).post("/api/builds", json=build).status_code == 403
    assert api.post("/api/builds", json=build).status_code == 201
    assert api.delete("/api/builds/cc/14").status_code == 204
    assert [each["subject"] for each in api.get("/api/builds").json] == ["hotspot"]


@only_sqlite
def test_imported_results_have_every_page(admin, api):
    def upload(rev, level):
        data = jmh(benchmark("p.<B>.run", score("ops/s", [level, level + 1, level + 2])))
        return api.post(
            "/api/imports", data={"subject": "cache", "rev": rev, "file": (io.BytesIO(data), "r.json")}
        )

    upload("a", 1000)
    report, again = upload("b", 500).json, upload("b", 500).json
    assert (report["verdict"], report["new"], again["new"]) == ("regression", True, False)

    page = admin.get(f"/jobs/{report['job']}")
    assert "Throughput higher is better 1,001 ops/s 501 ops/s" in page.words
    case = re.search(r'href="(/jobs/\d+/case[^"]+)"', page.text)[1].replace("&amp;", "&")
    for url in (case, "/", "/history?name=cache"):
        assert "Throughput" in admin.get(url).words
    assert admin.get("/corpora/imported").status_code == 200
    assert 'value="imported"' not in admin.get("/jobs/new").text
