"""Timing a baseline and a candidate against each other."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field

from lab.analysis.cases import OK
from lab.analysis.experiment import OutOfTime, Times
from lab.analysis.metrics import RUN_TIME
from lab.subjects.protocol import measuring
from lab.subjects.protocol.conversation import Conversation, Launch, Workload
from lab.subjects.sandbox import cpu
from lab.subjects.sandbox.process import Pulse, SubjectError


@dataclass
class Stopwatch:
    base: tuple[Launch, Workload]
    candidate: tuple[Launch, Workload]
    metrics: Sequence[str]
    pulse: Pulse = lambda: None
    _kept: list[Conversation] = field(default_factory=list)

    @contextmanager
    def keeping_its_subjects(self) -> Iterator[None]:
        """For all pairs within. A program is a fresh process anyway."""
        with cpu.one_core(), Conversation(*self.base) as base, Conversation(*self.candidate) as candidate:
            self._kept[:] = base, candidate
            try:
                yield
            finally:
                self._kept.clear()

    def time_pair(self, cases: Sequence[str], candidate_first: bool, deadline: float) -> Times:
        """In two fresh processes that take turns case by case, so that a slow spell falls on both alike."""

        def pulse() -> None:
            self.pulse()
            if time.monotonic() > deadline:
                for subject in self._kept:
                    subject.stop()  # Its late reply would be taken for the next.
                raise OutOfTime

        times = {}
        with nullcontext() if self._kept else self.keeping_its_subjects():
            base, candidate = self._kept
            base.pulse = candidate.pulse = pulse
            turns = [candidate, base] if candidate_first else [base, candidate]
            for case in cases:
                taken = {subject: self._time(subject, case) for subject in turns}
                if any(RUN_TIME not in it for it in taken.values()):  # An old JIT: one clock for both.
                    taken = {subject: it | {RUN_TIME: subject.seconds} for subject, it in taken.items()}
                times[case] = {name: (taken[base][name], taken[candidate][name]) for name in self.metrics}
                turns.reverse()
        return times

    def _time(self, subject: Conversation, case: str) -> dict[str, float]:
        result = subject.time(case)
        reported = measuring.means(result)
        known = measuring.means(measuring.clocked(subject, result))
        if result.status != OK or any(known.get(name, -1) < 0 for name in self.metrics):
            raise SubjectError(
                f"{case} gave no time when it was measured again: {result.reason or result.status}"
            )
        return reported
