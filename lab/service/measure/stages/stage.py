"""What a stage says of itself. The pipeline queues, leases, retries and times out its shards."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any, ClassVar

from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from lab.analysis.cases import CaseResult
from lab.service.measure import leases, workloads
from lab.service.measure.leases import Lease
from lab.store.database import transaction
from lab.store.models import Comparison, Run, Shard
from lab.subjects.kinds.kind import Capability
from lab.subjects.protocol import standby
from lab.subjects.protocol.conversation import Conversation

_RENEW_SECONDS = 1.0


class Attempt:
    """One worker's attempt at one shard."""

    def __init__(self, lease: Lease, shard: Shard) -> None:
        self.shard = shard
        self.run = shard.run
        self.cases_done = 0
        self._log: str | None = None
        self._lease = lease
        self._renewed = time.monotonic()

    @property
    def comparison_id(self) -> int:
        """Of a ComparisonStage's shard."""
        assert self.shard.comparison_id
        return self.shard.comparison_id

    def subject(self) -> AbstractContextManager[Conversation]:
        return standby.subject_for(self.run.id, *workloads.of_run(self.run, self.report), self.pulse)

    def report(self, log: str) -> None:
        """A pulse, with the end of a log for the job's page to show."""
        self._log = log or self._log
        self.pulse()

    @contextmanager
    def fenced(self) -> Iterator[Session]:
        """A transaction in which to store something before the shard ends. It raises LeaseLost."""
        with transaction() as session:
            leases.renew(session, self._lease, self.cases_done, self._log)
            yield session

    def pulse(self) -> None:
        """Call this often. It keeps the lease, or raises LeaseLost."""
        if time.monotonic() - self._renewed >= _RENEW_SECONDS:
            # The work goes on while the database restarts; the fence decides later whether it counts.
            with suppress(DBAPIError), transaction() as session:
                leases.renew(session, self._lease, self.cases_done, self._log)
            self._renewed = time.monotonic()


class Stage(ABC):
    name: ClassVar[str]  # Stored, so it never changes.
    activity: ClassVar[str]  # What a job's progress says.
    needs: ClassVar[Capability] = Capability.MEASURE  # A subject that lacks it skips the stage.

    @abstractmethod
    def perform(self, attempt: Attempt) -> object:
        """On a worker, outside any transaction: the shard's output, as JSON. A SubjectError fails it."""


class RunStage(Stage):
    """A step of one run. If a shard fails, so does the run."""

    failure: ClassVar[str] = "could not be measured on {corpus}"  # Finishes "The patch".

    @abstractmethod
    def plan(self, session: Session, run: Run) -> Iterable[list[Any]]:
        """The cases of each shard, once the stages before are done."""

    def product(self, run: Run) -> str | None:
        """What its shard makes, if other runs need the same. Theirs then wait, and find it made."""
        return None

    def conclude(self, session: Session, run: Run, outputs: Iterable[Any]) -> None:
        """Note in the run what later stages need."""
        return

    def results(self, outputs: Iterable[Any]) -> Iterable[CaseResult]:
        """What it adds to the run's stored results."""
        return ()


class ComparisonStage(Stage):
    """A step of one comparison, once its runs have been compared. If a shard fails, the job says so."""

    left_undone: ClassVar[str]  # Finishes "The corpus was not".
    may_acquit: ClassVar[bool] = False  # Then the verdict waits for it, and the runs are compared again.

    @abstractmethod
    def plan(self, session: Session, comparison: Comparison) -> Iterable[list[Any]]:
        """The cases of each shard."""

    @abstractmethod
    def conclude(self, session: Session, comparison: Comparison, outputs: Sequence[Any]) -> None:
        """Add what was found to the comparison."""

    def conclude_in_part(
        self, session: Session, comparison: Comparison, outputs: Sequence[Any], lost: Sequence[list[Any]]
    ) -> None:
        """In place of `conclude`, with the cases of each shard that failed."""
        return

    def describe(self, cases_done: int) -> str:
        return self.activity


class Aside(Stage):
    """Work on a finished run that a reader has asked for. It belongs to no job."""

    @abstractmethod
    def conclude(self, session: Session, shard: Shard) -> None:
        """Keep the outcome of a shard that is done, or has failed."""
