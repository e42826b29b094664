import io
import re
from base64 import b64encode

import pytest

from lab.analysis.metrics import METRICS
from lab.service.ops import demo
from tests.scripted.fixtures import CASES, only_sqlite, write_jar

NO_PRUNING = "-XX:-ProfileExceptionHandlers"


def test_a_job_from_submission_to_an_accepted_alert(scripted_lab, api):
    submitted = api.post("/api/jobs", json={"flags": [NO_PRUNING]})
    assert (submitted.status_code, submitted.json["job"], submitted.json["verdict"]) == (201, 1, None)
    assert [job["id"] for job in api.get("/api/status").json["queue"]] == [1]
    assert api.post("/api/jobs/1/cancel").json["status"] == "cancelled"
    assert api.post("/api/jobs/1/retry").json["status"] == "queued"
    scripted_lab.work()

    report = api.get("/api/jobs/1").json
    assert (report["verdict"], report["cases"]["compared"]) == ("regression", CASES)
    assert list(report["metrics"]) == [name for name in METRICS if name in report["metrics"]]
    assert api.get("/api/jobs?active=true").json["total"] == 0
    assert api.get("/api/jobs").json["items"][0]["user"]["name"] == "admin-0"
    [worst] = api.get("/api/jobs/1/changes?metric=code_size&order=change&reverse=true&size=1").json["items"]
    sides = api.get("/api/jobs/1/case", query_string={"name": worst["case"]}).json
    assert [sides[side]["metrics"]["code_size"] for side in sides] == [worst["base"], worst["candidate"]]

    assert api.get("/api/alerts?state=open").json["items"][0]["job_id"] == 1
    alert = api.patch("/api/alerts/1", json={"state": "accepted", "note": "Intended"}).json
    assert (alert["state"], alert["set_by"]["name"]) == ("accepted", "admin-0")
    assert api.get("/api/alerts?state=open").json["total"] == 0


@only_sqlite
def test_histories(scripted_lab, api):
    scripted_lab.call(demo.queue, demo.drafts())
    scripted_lab.work()
    assert api.get("/api/histories").json == [{"name": "demo", "corpus": "programs"}]
    for query in ["", "?case=p/Main.guarded(I)I"]:
        points = api.get(f"/api/histories/demo/programs{query}").json
        assert [point["metrics"]["pruning_rate"] for point in points] == [0, 0, 0.5, 0.5, 0]


@only_sqlite
def test_a_corpus_of_several_files_and_its_schedule(api, tmp_path):
    jars = [write_jar(tmp_path / f"{name}.jar", {f"{name}.class": {"m()V": 9}}) for name in "AB"]
    files = [(io.BytesIO(jar.read_bytes()), "same-name.jar") for jar in jars]
    assert api.post("/api/corpora", data={"name": "two", "classes": files}).json["case_count"] == 2
    assert [corpus["name"] for corpus in api.get("/api/corpora").json] == ["programs", "two"]

    schedule = {"name": "weekly", "cron": "0 3 * * 1", "corpora": ["two"]}
    assert api.post("/api/schedules", json=schedule).json["id"] == 2
    assert api.put("/api/schedules/2", json=schedule | {"enabled": False}).json["enabled"] is False
    assert api.post("/api/schedules/2/run").json["corpora"][0]["name"] == "two"
    assert api.delete("/api/schedules/2").status_code == 204
    assert [each["name"] for each in api.get("/api/schedules").json] == ["nightly"]


@only_sqlite
def test_users_and_tokens(app, api):
    user = api.post("/api/users", json={"name": "ci", "role": "viewer"}).json
    assert api.patch(f"/api/users/{user['id']}", json={"role": "admin"}).json["role"] == "admin"
    link = api.post(f"/api/users/{user['id']}/link").json["url"]
    assert "password for ci" in app.test_client().get(link).words
    assert api.delete(f"/api/users/{user['id']}").status_code == 204
    token = api.post("/api/tokens", json={"name": "second"}).json
    assert api.delete(f"/api/tokens/{token['id']}").status_code == 204
    assert [each["name"] for each in api.get("/api/tokens").json] == ["test"]


@only_sqlite
def test_every_refusal_is_one_message(app, api):
    app.config["MAX_CONTENT_LENGTH"] = 2**20
    for response, status, message in [
        (api.post("/api/jobs", json={"flag": []}), 422, "flag: Extra inputs are not permitted"),
        (api.post("/api/jobs", json={"flags": ["-XX:Round=1"]}), 422, "Did you mean Rounds?"),
        (api.post("/api/jobs", json={"corpora": ["absent"]}), 404, "This lab has: programs."),
        (api.post("/api/jobs", json=[]), 422, "Input should be"),
        (api.put("/api/schedules/1", data="null", content_type="application/json"), 422, "a JSON object"),
        (api.post("/api/jobs", data="{"), 400, "could not understand"),
        (api.post("/api/jobs", data=" " * 2**21), 413, "at most 1 MiB"),
        (api.post("/api/corpora", data={"name": "x"}), 422, "classes"),
        (api.get("/api/jobs?size=0"), 422, "size: Input should be greater"),
        (api.get("/api/jobs/7"), 404, "There is no job 7."),
        (api.delete("/api/jobs"), 405, "not allowed"),
    ]:
        assert (response.status_code, list(response.json)) == (status, ["message"])
        assert message in response.json["message"]


@only_sqlite
def test_an_upload_stays_in_its_tree_and_cannot_pass_for_a_known_commit(api, checkout):
    def submit(commit, *paths):
        upload = {
            "commit": commit,
            "message": "Forged",
            "files": dict.fromkeys(paths, b64encode(b"x").decode()),
        }
        return api.post("/api/jobs", json={"rev": commit, "base": "main", "uploads": [upload]})

    for paths in [["../x.py"], ["/tmp/x.py"], ["a", "a/b"], ["a\0"], ["a//b"], ["x" * 300]]:
        assert "cannot be the path" in submit("f" * 40, *paths).json["message"]
    assert submit(checkout.commit("Genuine"), "subject.py").json["title"] == "Genuine"


@only_sqlite
def test_health_says_when_the_database_is_gone(api, monkeypatch, tmp_path):
    assert api.get("/api/health").json == {"workers": 0}
    monkeypatch.setenv("LAB_DATABASE_URL", f"sqlite:///{tmp_path}/absent/lab.sqlite")
    assert [api.get(url).status_code for url in ("/api/health", "/")] == [503, 503]


@pytest.fixture
def document(api):
    return api.get("/api/openapi.json")


@only_sqlite
def test_the_openapi_document_has_every_route_and_no_loose_reference(app, document):
    routes = {re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", rule.rule) for rule in app.url_map.iter_rules()}
    assert set(document.json["paths"]) == {url for url in routes if url.startswith("/api/")} - {
        "/api/openapi.json"
    }
    references = set(re.findall(r'"\$ref":\s*"([^"]+)"', document.text))
    known = {
        f"#/components/{kind}/{name}" for kind, named in document.json["components"].items() for name in named
    }
    assert references <= known
