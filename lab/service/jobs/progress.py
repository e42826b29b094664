"""How far a job has come, where it stands in the queue, and how long it has left."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from lab.service.catalog import subjects
from lab.service.measure import fleet, made_builds, runs
from lab.service.measure.stages import STAGES
from lab.service.measure.stages.stage import ComparisonStage
from lab.store.models import ACTIVE, Corpus, Job, Run, Shard, Status, Worker
from lab.wording.numbers import count


@dataclass(frozen=True)
class Progress:
    done: int  # Cases, of the patch's runs and the baseline's.
    total: int
    activity: str
    position: int | None = None  # Among the unfinished jobs, from 1.
    seconds_left: int | None = None  # An estimate, when there is something to go by.
    waiting_for: str | None = None  # What it needs, and no worker that is up has.
    tally: str = ""  # The cases of each side, in words. Empty while their number is unknown.

    @property
    def outlook(self) -> str:
        """Its position and time left, in words."""
        parts = [f"number {self.position} in the queue"] if self.position else []
        if self.seconds_left is not None:
            minutes = round(self.seconds_left / 60)
            parts.append(f"about {count(minutes, 'minute')} left" if minutes else "under a minute left")
        return ", ".join(parts)


class _Pending(NamedTuple):
    """An unfinished run."""

    turn: tuple[int, int]
    corpus: str
    cases: int
    done: int


class Queue:
    """The unfinished work at one moment. It is read once, however many jobs are asked about."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._seconds_a_case = cache(partial(_seconds_a_case, session))

    def progress(self, job: Job) -> Progress:
        its_runs = runs.of_job(job)
        done, total = self._cases(its_runs)
        if job.status not in ACTIVE:
            return Progress(done, total, job.status.capitalize())
        unfinished = [run for run in its_runs if run.status in ACTIVE]
        pending = [self._runs[run.id] for run in unfinished if run.id in self._runs]
        lacking = self._lacking(unfinished)
        activity = (
            f"Waiting, since no worker that is up has {lacking}"
            if lacking
            else self._activity(job, unfinished)
        )
        seconds_left = self._seconds_left(pending)
        return Progress(done, total, activity, self.position(job), seconds_left, lacking, self._tally(job))

    def logs(self, job: Job) -> dict[str, str]:
        """By the side, the end of the log of each build that is under way."""
        made = {
            made_builds.key_of(run): side
            for it in job.comparisons
            for side, run in (("baseline", it.base), ("patch", it.candidate))
        }
        running = (
            select(Shard.product, Shard.log).filter_by(status=Status.RUNNING).where(Shard.product.in_(made))
        )
        return {made[product or ""]: log for product, log in self._session.execute(running) if log}

    def position(self, job: Job) -> int:
        """Among the unfinished jobs, from 1."""
        return 1 + sum(turn < (-job.priority, job.id) for turn in self._turns)

    def _cases(self, of_runs: Sequence[Run]) -> tuple[int, int]:
        """How many are measured, and how many there are."""
        done = sum(run.case_count for run in of_runs if run.status is Status.DONE)
        begun = (self._runs.get(run.id) for run in of_runs if run.status in ACTIVE)
        return done + sum(each.done for each in begun if each), sum(run.case_count for run in of_runs)

    def _tally(self, job: Job) -> str:
        done, total = self._cases([each.candidate for each in job.comparisons])
        ready, needed = self._cases([it.base for it in job.comparisons if it.base is not it.candidate])
        of_baseline = f", and {ready:,} of the baseline's {needed:,}" if ready < needed else ""
        return f"{done:,} of {count(total, 'case')}{of_baseline}" if total else ""

    def _activity(self, job: Job, unfinished: Sequence[Run]) -> str:
        if isinstance(stage := STAGES.get(job.stage or ""), ComparisonStage):
            return stage.describe(sum(self._done_in_comparisons.get(each.id, 0) for each in job.comparisons))
        if not unfinished:
            return "Comparing"
        if not self._workers:
            return "Waiting for a worker"
        reached = {run.stage for run in unfinished if run.status is Status.RUNNING}
        return next((STAGES[name].activity for name in reversed(STAGES) if name in reached), "Queued")

    def _lacking(self, unfinished: Sequence[Run]) -> str | None:
        if self._workers and not any(worker.slots for worker in self._workers):
            return "a sandbox, which LAB_REQUIRE_SANDBOX asks for"
        offered = fleet.offered(self._workers)
        for run in unfinished if self._workers else ():
            if run.needs and run.needs not in offered:
                return subjects.kind_of(run.patch.subject, self._workers).describe_need(run.patch.version)
        return None

    def _seconds_left(self, own: Sequence[_Pending]) -> int | None:
        """Until those runs end, at the pace of the last run of each corpus. None with nothing to go by."""
        slots = sum(worker.slots for worker in self._workers)
        if not own or not slots:
            return None
        last = max(each.turn for each in own)
        ahead = [each for each in self._runs.values() if each.turn <= last]
        if not all(self._seconds_a_case(each.corpus) for each in ahead):
            return None
        return round(
            sum(max(it.cases - it.done, 0) * self._seconds_a_case(it.corpus) for it in ahead) / slots
        )

    @cached_property
    def _workers(self) -> Sequence[Worker]:
        return fleet.live_workers(self._session)

    @cached_property
    def _turns(self) -> list[tuple[int, int]]:
        unfinished = select(Job.priority, Job.id).where(Job.status.in_(ACTIVE))
        return [(-priority, job_id) for priority, job_id in self._session.execute(unfinished)]

    @cached_property
    def _runs(self) -> dict[int, _Pending]:
        in_shards = select(func.coalesce(func.sum(Shard.cases_done), 0)).where(Shard.run_id == Run.id)
        query = select(Run.id, Run.priority, Corpus.name, Run.case_count, in_shards.scalar_subquery()).join(
            Run.corpus
        )
        rows = self._session.execute(query.where(Run.status.in_(ACTIVE)))
        return {
            run_id: _Pending((-priority, run_id), corpus, cases, done)
            for run_id, priority, corpus, cases, done in rows
        }

    @cached_property
    def _done_in_comparisons(self) -> dict[int | None, int]:
        query = select(Shard.comparison_id, func.sum(Shard.cases_done)).group_by(Shard.comparison_id)
        return dict(iter(self._session.execute(query)))


def _seconds_a_case(session: Session, corpus: str) -> float:
    """From its newest whole run, or else from the shards that are done. 0 if there is neither."""
    measured = select(Run).join(Run.corpus).where(Corpus.name == corpus, Run.worker_seconds > 0)
    whole = measured.where(Run.status == Status.DONE, Run.case_count > 0)
    if run := session.scalar(whole.order_by(Run.method.is_not(None), Run.id.desc()).limit(1)):
        return run.worker_seconds / run.case_count
    cases = select(func.sum(Shard.cases_done)).where(Shard.run_id == Run.id, Shard.status == Status.DONE)
    begun = measured.where(Run.status.in_(ACTIVE)).with_only_columns(
        Run.worker_seconds, cases.scalar_subquery()
    )
    return next((seconds / count for seconds, count in session.execute(begun) if count), 0.0)
