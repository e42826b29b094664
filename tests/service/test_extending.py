"""A new stage and a new kind of subject each take one class, and one row of a table."""

import sys
from dataclasses import replace

from lab.analysis.cases import CaseResult
from lab.service.catalog import subjects
from lab.service.measure.stages import STAGES
from lab.service.measure.stages.stage import RunStage
from lab.service.nightly import schedules
from lab.service.triage import alerts
from lab.subjects.kinds import KINDS
from lab.subjects.kinds.kind import Capability, Draft, Kind
from lab.subjects.protocol.conversation import Launch
from tests.scripted.fixtures import CASES, only_sqlite

ECHO = """
import json, sys
print('{"type": "hello", "protocol": 1}', flush=True)
for request in map(json.loads, sys.stdin):
    result = {"type": "result", "case": "all", "status": "ok", "metrics": {"code_size": int(sys.argv[1])}}
    replies = {"open": {"type": "ready"}, "list": {"type": "cases", "cases": [{"case": "all"}]}}
    print(json.dumps(replies.get(request["type"], result)), flush=True)
"""


class Sizes(Kind):
    """Its revisions are the sizes that it reports."""

    name = "sizes"
    capabilities = frozenset({Capability.MEASURE})

    def resolve(self, revision):
        return Draft(revision, f"size {revision}", "A size", source_hash=revision)

    def launch(self, version, read_source, pulse):
        return Launch([sys.executable, "-c", ECHO, version.revision])


class Weighing(RunStage):
    name = "weigh"
    activity = "Weighing"
    needs = Capability.DIFF

    def plan(self, session, run):
        return [["p/Util.large()V"], ["p/Util.small()V"]]

    def perform(self, attempt):
        with attempt.subject() as subject:
            [case] = attempt.shard.cases
            return {"case": f"weight of {case}", "metrics": subject.measure(case).metrics}

    def results(self, outputs):
        return (replace(CaseResult(each["case"]), metrics=each["metrics"]) for each in outputs)


@only_sqlite
def test_a_new_kind_gets_jobs_schedules_and_alerts_and_skips_the_stages_that_it_cannot_do(
    scripted_lab, monkeypatch
):
    monkeypatch.setitem(KINDS, Sizes.name, Sizes)
    monkeypatch.setitem(STAGES, Weighing.name, Weighing())
    scripted_lab.call(subjects.ensure, "toy", Sizes)
    report = scripted_lab.compare(subject="toy", rev="200", base="100")
    assert (report.patch, report.headline) == ("size 200", "Regression: code size +100.00%.")
    assert [alert.job_id for alert in scripted_lab.call(alerts.unresolved)] == [report.job]

    schedule = scripted_lab.call(
        schedules.save, schedules.ScheduleRequest(name="toy", subject="toy", ref="100")
    )
    assert scripted_lab.call(schedules.run_now, schedule.id).status == "done"


@only_sqlite
def test_a_new_stage_is_leased_and_its_results_are_compared(scripted_lab, checkout, monkeypatch):
    monkeypatch.setitem(STAGES, Weighing.name, Weighing())
    report = scripted_lab.compare(diff=checkout.diff("EXPANSION = 4", "EXPANSION = 8"))
    assert report.cases.compared == CASES + 2
    assert ("weight of p/Util.large()V", 1600, 3200) in [
        (it.case, it.base, it.candidate) for it in report.changes
    ]
