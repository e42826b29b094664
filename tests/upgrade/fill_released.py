"""Runs with the modules of release 0.1: fills a lab through its API, and prints what that API answers."""

import io
import json
import os
import sys
from pathlib import Path

from lab.service.work import work_once

from lab.service import accounts, alerts, corpora, explanations, nights, startup
from lab.store.database import transaction
from lab.subjects import source
from lab.web.app import create_app
from tests.scripted.fixtures import COMPILER, Checkout
from tests.subjects.imported.files import lnt2

CASE = "p/Main.guarded(I)I"


def work():
    nights.follow_up()
    while explanations.work_once() or work_once("old"):
        pass


def post(path, **content):
    answer = api.post(f"/api/{path}", **content)
    assert answer.status_code in (200, 201), answer.text
    return answer.json


def until_timing(job):
    while not api.get(f"/api/jobs/{job}").json["headline"]:
        assert work_once("old")


source.INSTALLED, corpora.BUNDLED_JAR = COMPILER, Path(sys.argv[1])
checkout = Checkout(Path(os.environ["LAB_REPOSITORY"]))
startup.prepare()
with transaction() as session:
    _, token = accounts.issue_token(session, accounts.admin(session), "kept")
    accounts.set_password(session, accounts.add_user(session, "viewer", "viewer"), "an old password")
api = create_app().test_client()
api.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {token}"

post("jobs", json={"flags": ["-XX:-ProfileExceptionHandlers"]})
post("schedules/1/run")
work()
assert api.patch("/api/alerts/1", json={"state": "accepted", "note": "Worth it"}).status_code == 200
for old, new in (("EXPANSION = 4", "EXPANSION = 5"), ("GREETING =", "# A remark.\nGREETING =")):
    checkout.edit(old, new)
    checkout.commit(f"Make it {new}")
post("schedules/1/run")
api.get(f"/api/jobs/1/explanation?name={CASE}")
work()
post("comparisons", json={"base": 2, "candidate": 1})
for revision, size in (("1", 100), ("2", 300)):
    results = io.BytesIO(lnt2({"name": "t", "code_size": size})), "r.json"
    post("imports", data={"subject": "cache", "rev": revision, "file": results})
post("builds", json={"subject": "echo", "name": "old", "command": json.loads(sys.argv[2])})
post("schedules", json={"name": "echoes", "subject": "echo"})
post("schedules/2/run")
work()
with transaction() as session:
    leaver = accounts.add_user(session, "leaver", "submitter")
    alerts.set_state(session, 2, "acknowledged", note="Mine", user=leaver)
    link = accounts.new_login_link(session, accounts.admin(session))
assert api.delete(f"/api/users/{leaver.id}").status_code == 204

os.environ["LAB_TIMING_SECONDS"] = "300"
timing = post("jobs", json={"flags": ["-XX:Rounds=2"]})["job"]
until_timing(timing)
queued = post("jobs", json={"flags": ["-XX:FrequencyEstimator=single-pass"]})["job"]
queued_build = post("jobs", json={"subject": "echo", "flags": ["-O"]})["job"]

paths = ["jobs", "alerts", "runs", "builds", "schedules", "users", "corpora", "histories", "status"]
paths += [f"jobs/{job}{part}" for job in range(1, queued_build + 1) for part in ("", "/changes", "/diff")]
paths += [f"jobs/1/{part}?name={CASE}" for part in ("case", "explanation")]
paths += [f"histories/{each['name']}/{each['corpus']}" for each in api.get("/api/histories").json]
routes = [[rule.rule, sorted(rule.methods)] for rule in api.application.url_map.iter_rules()]
answers = {path: api.get(f"/api/{path}").json for path in paths}
print(
    json.dumps(
        {
            "token": token,
            "link": link,
            "unfinished": [timing, queued, queued_build],
            "answers": answers,
            "routes": routes,
        }
    )
)
