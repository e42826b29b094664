"""A made-up year of nightlies over 55,000 methods.

The first nights go through the lab's own code: they are stored, compared and alerted on. That takes seconds
a night, so each later night has a patch and totals of its own, but copies the rows of one of those. A night's
rows share nothing with another's except the names of its cases, so a copy takes the room that it would have.
"""

import random
from dataclasses import replace
from datetime import timedelta
from typing import Any

from sqlalchemy import insert, literal, select
from sqlalchemy.orm import Session

from lab.analysis.cases import CaseResult
from lab.analysis.metrics import METRICS, significant
from lab.service.catalog import patches, subjects
from lab.service.jobs import driver, submission
from lab.service.measure import runs
from lab.store import results
from lab.store.columns import utcnow
from lab.store.database import transaction
from lab.store.models import Alert, Base, Corpus, Job, JobKind, Patch, Priority, ResultPage, Run
from lab.subjects.kinds import DEFAULT_SUBJECT, jit
from lab.subjects.source.tree import Source

METHODS = 55_000
NIGHTS = 365
NAME = "large"
HISTORY = "nightly"
# The share of methods whose code changes, in each of the nights that are really stored.
CHANGE_RATES = (0, 0.001, 0, 0.01, 0.0001, 0, 0.6, 0.001, 0.05, 0.001)
SWEEPING_JOB = 1 + CHANGE_RATES.index(max(CHANGE_RATES))

_WORDS = ("get", "set", "read", "write", "check", "parse", "value", "index", "buffer", "stream", "node")
_TYPES = ("I", "J", "Z", "[B", "Ljava/lang/String;", "Ljava/lang/Object;", "Ljava/util/function/Function;")
_TIMED = ("compile_time", "verify_time")


class Year:
    def __init__(self) -> None:
        self._chance = random.Random(1)
        self._source = Source.installed()
        self._methods = [self._compiled(self._method(number)) for number in range(METHODS)]
        self.watched = self._methods[0].case  # Its times are new even in a night that is a copy.

    def fill(self) -> None:
        with transaction() as session:
            session.add(corpus := self._corpus())
        nights: list[int] = []
        for night in range(NIGHTS):
            with transaction() as session:
                patch = self._patch(session, night)
                before = session.get_one(Job, nights[-1]) if nights else None
                if night < len(CHANGE_RATES):
                    job = self._store(session, corpus, patch, before, CHANGE_RATES[night])
                else:
                    assert before
                    model = session.get_one(Job, self._chance.choice(nights[1 : len(CHANGE_RATES)]))
                    job = self._copy(session, model, patch, before)
                job.created_at = job.finished_at = utcnow() - timedelta(days=NIGHTS - night)
            nights.append(job.id)

    def _method(self, number: int) -> CaseResult:
        pick, owner = self._chance.choices, random.Random(number // 9)
        name = "java/{}/{}".format(owner.choice(_WORDS), "".join(owner.choices(_WORDS, k=3)).title())
        case = f"{name}.{''.join(pick(_WORDS, k=2))}{number}({''.join(pick(_TYPES, k=number % 4))})V"
        size = 1 + int(self._chance.lognormvariate(3.5, 1.4))
        return CaseResult(case, fingerprint=self._hash(), metrics={"bytecode_size": size, "irreducible": 0})

    def _compiled(self, method: CaseResult) -> CaseResult:
        size, chance = method.metrics["bytecode_size"], self._chance
        exact = {
            "code_size": int(size * chance.uniform(3, 4)),
            "verify_checks": int(size * chance.uniform(4, 6)),
            "freq_accuracy": significant(chance.uniform(0.99, 1)) if size > 200 else 1,
        }
        return replace(method, code_hash=self._hash(), metrics={**method.metrics, **exact})

    def _time(self, size: float) -> float:
        return float(f"{size / 10_000 * self._chance.uniform(0.8, 1.2):.4g}")

    def _hash(self) -> str:
        return self._chance.randbytes(8).hex()

    def _corpus(self) -> Corpus:
        names = [method.case for method in self._methods]
        empty: dict[str, Any] = {"classpath": [], "programs": [], "skipped": [], "expected": {}, "digest": ""}
        return Corpus(
            name=NAME, version=1, classes=["0.jar"], osr=False, case_count=METHODS, case_names=names, **empty
        )

    def _patch(self, session: Session, night: int) -> Patch:
        """Each night has a commit that touches the compiler, so each stores the whole source."""
        source = Source({**self._source.files, "night.py": str(night).encode()})
        draft = jit.draft_of(self._chance.randbytes(20).hex(), f"Day {night}", source)
        return patches.store(session, subjects.find(session, DEFAULT_SUBJECT).id, draft)

    def _store(self, session: Session, corpus: Corpus, patch: Patch, before: Job | None, rate: float) -> Job:
        for index in self._chance.sample(range(METHODS), int(rate * METHODS)):
            self._methods[index] = self._compiled(self._methods[index])
        for method in self._methods:
            times = {name: self._time(method.metrics["bytecode_size"]) for name in _TIMED}
            method.metrics = {**method.metrics, **times}
        job = Job(
            kind=JobKind.NIGHT,
            title=f"{HISTORY}: {patch.message}",
            patch=patch,
            baseline=before.patch if before else patch,
            has_baseline=before is not None,
            priority=Priority.SCHEDULE,
            history=HISTORY,
        )
        submission.measure(session, job, [session.merge(corpus)])
        run = job.comparisons[0].candidate
        run.cpu = "one kind"
        runs.finish(session, run, self._methods)
        driver.advance(session, job.id)
        return job

    def _copy(self, session: Session, model: Job, patch: Patch, before: Job) -> Job:
        [compared], last = model.comparisons, before.comparisons[0].candidate
        totals = {name: self._next_total(name, last, compared.candidate) for name in last.totals}
        run = _clone(session, compared.candidate, patch_id=patch.id, reuse_key=patch.digest, totals=totals)
        columns = ResultPage.number, ResultPage.cases_blob, ResultPage.columns
        pages = select(literal(run.id), *columns).where(ResultPage.run_id == compared.candidate_id)
        session.execute(insert(ResultPage).from_select([ResultPage.run_id, *columns], pages))
        page = session.get_one(ResultPage, (run.id, results.spread(self.watched) % run.page_count))
        metrics = page.columns["metrics"]
        times = {name: [*map(self._time, metrics["bytecode_size"])] for name in _TIMED}
        page.columns = page.columns | {"metrics": metrics | times}

        title = f"{HISTORY}: {patch.message}"
        job = _clone(session, model, title=title, patch_id=patch.id, baseline_id=before.patch_id)
        job.place = job.id
        _clone(session, compared, job_id=job.id, base_id=last.id, candidate_id=run.id)
        if alert := session.scalar(select(Alert).filter_by(job_id=model.id)):
            _clone(session, alert, job_id=job.id, patch_id=patch.id)
        return job

    def _next_total(self, name: str, last: Run, model: Run) -> float:
        if METRICS[name].kind == "timed":
            return significant(model.totals[name] * self._chance.gauss(1, 0.03))
        moves = METRICS[name].unit != "ratio" and self._chance.random() < 0.7
        return round(last.totals[name] * self._chance.gauss(1, 0.003)) if moves else last.totals[name]


def _clone(session: Session, record: Base, **changes: object) -> Any:
    """Inside the database, so that a comparison's changes are not unpacked."""
    table = type(record).__table__
    columns = [column for column in table.columns if column.name != "id"]
    values = [literal(changes[c.name], c.type) if c.name in changes else c for c in columns]
    new = insert(table).from_select(columns, select(*values).where(table.c.id == record.id))
    return session.get_one(type(record), session.scalars(new.returning(table.c.id)).one())
