"""Comparing any two runs, tolerances, and a history as a table."""

import csv
import io

from lab.service.catalog import corpora
from lab.service.nightly import schedules
from lab.store.models import Role
from tests.scripted.fixtures import only_sqlite, write_jar

TOLERANCES = "/api/corpora/programs/tolerances"


@only_sqlite
def test_any_two_runs_are_compared_without_an_alert(scripted_lab, admin, api, checkout, tmp_path):
    scripted_lab.compare(diff=checkout.diff("= 4", "= 2"), method="*.large")
    jar = write_jar(tmp_path / "next.jar", {"p/Util.class": {"large()V": 500, "new()V": 1}})
    scripted_lab.call(corpora.add, corpora.CorpusRequest("next", [jar]))
    scripted_lab.compare(flags=["-XX:Rounds=2"], corpora=["next"], method="*.new")
    scripted_lab.compare(flags=["-XX:Rounds=2"], corpora=["next"])
    assert [run["id"] for run in api.get("/api/runs").json["items"]] == [6, 5, 4, 3, 2, 1]

    assert "Regression: code size +100.00%" in admin.submit("/runs", base=1, candidate=2).words
    across = api.post("/api/comparisons", json={"base": 6, "candidate": 2}).json
    assert (across["verdict"], across["cases"]["only_base"], across["cases"]["failed"]) == (
        "improvement",
        1,
        0,
    )
    assert across["notices"][0].startswith("The baseline ran on next v1 and the patch on programs v1.")
    assert api.get("/api/alerts").json["total"] == 0
    for base, refusal in {1: "two different runs", 3: "no case in common", 99: "There is no run 99"}.items():
        assert refusal in admin.submit("/runs", base=base, candidate=1).words


@only_sqlite
def test_an_admin_sets_tolerances_on_the_page_or_through_the_api(admin, api, visitor):
    def code_size():
        [found] = [each for each in api.get(TOLERANCES).json if each["name"] == "code_size"]
        return found["run_tolerance"], found["case_tolerance"], found["case_minimum"]

    page, typed = "/corpora/programs/tolerances", {"metric": "code_size", "case": "30", "minimum": "8"}
    assert "Back to the default" in admin.submit(page, run="0.7", **typed).words
    assert [admin.submit(page, run=bad, **typed).status_code for bad in ("", "-1", "nan", "inf")] == [400] * 4
    assert visitor(Role.SUBMITTER).submit(page, run="1", **typed).status_code == 403
    assert code_size() == (0.007, 0.3, 8)

    limits = {"run_tolerance": 0, "case_tolerance": 1, "case_minimum": 0}
    assert api.put(f"{TOLERANCES}/size", json=limits).status_code == 404
    assert api.put(f"{TOLERANCES}/code_size", json=limits).status_code == 200
    assert code_size() == (0, 1, 0)
    assert api.delete(f"{TOLERANCES}/code_size").status_code == 204
    assert code_size() == (0.005, 0.25, 64)


@only_sqlite
def test_a_history_exports_with_text_as_text_and_numbers_as_numbers(scripted_lab, app, checkout):
    checkout.commit('Mend "a", b;=1+1')
    scripted_lab.call(schedules.run_now, 1)
    scripted_lab.work()
    text = app.test_client().get("/history/nightly/programs.csv").text
    [row] = csv.DictReader(io.StringIO(text), quoting=csv.QUOTE_NONNUMERIC)
    assert (row["title"], row["code_size"]) == ('nightly: Mend "a", b;=1+1', 2568)
