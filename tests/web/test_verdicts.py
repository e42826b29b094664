from lab.service import nights, schedules
from lab.service.work import work_once
from tests.scripted.fixtures import only_sqlite

pytestmark = only_sqlite


def test_exact_results_show_while_pairs_run_and_then_the_interval(admin, scripted_lab, checkout, monkeypatch):
    monkeypatch.setenv("LAB_TIMING_SECONDS", "300")
    job = scripted_lab.submit(diff=checkout.diff("PACE = 100", "PACE = 50"))
    while not scripted_lab.report(job).headline:
        assert work_once("test")
    words = admin.get(f"/jobs/{job}").words
    assert "7 cases compared" in words
    assert "The exact metrics are final. Timing, after 0 pairs." in words

    scripted_lab.work()
    words = admin.get(f"/jobs/{job}").words
    assert (
        f"Improvement: compile time {scripted_lab.report(job).metrics['compile_time'].timing.shown}." in words
    )
    assert "Timed in 12 pairs over a sample of 6 cases" in words


def test_the_culprit_is_on_the_pages_and_in_the_api(admin, api, scripted_lab, checkout):
    scripted_lab.call(schedules.run_now, 1)
    scripted_lab.work()
    checkout.edit("EXPANSION = 4", "EXPANSION = 5")
    culprit = checkout.commit("Pad <b>everything</b>")
    job = scripted_lab.call(schedules.run_now, 1).id
    scripted_lab.work()
    nights.follow_up()

    cause = f'Caused by {culprit[:10]} "Pad <b>everything</b>".'
    assert cause in admin.get("/").words
    assert cause in admin.get(f"/jobs/{job}").words
    [alert] = api.get("/api/alerts").json["items"]
    assert (alert["cause"], alert["culprits"]) == (cause, [culprit])
