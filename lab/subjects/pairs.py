"""Timing a baseline and a candidate against each other."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from lab.analysis.cases import OK
from lab.analysis.experiment import OutOfTime, Times
from lab.subjects import cpu, measuring
from lab.subjects.process import SubjectError
from lab.subjects.subject import Launch, Subject, Workload


@dataclass
class Stopwatch:
    base: tuple[Launch, Workload]
    candidate: tuple[Launch, Workload]
    metrics: Sequence[str]
    pulse: Callable[[], None] = lambda: None

    def time_pair(self, cases: Sequence[str], candidate_first: bool, deadline: float) -> Times:
        """In two fresh processes that take turns case by case, so that a slow spell falls on both alike."""

        def pulse() -> None:
            self.pulse()
            if time.monotonic() > deadline:
                raise OutOfTime

        times = {}
        with cpu.one_core(), Subject(*self.base, pulse) as base, Subject(*self.candidate, pulse) as candidate:
            turns = [candidate, base] if candidate_first else [base, candidate]
            for case in cases:
                taken = {subject: self._time(subject, case) for subject in turns}
                times[case] = {name: (taken[base][name], taken[candidate][name]) for name in self.metrics}
                turns.reverse()
        return times

    def _time(self, subject: Subject, case: str) -> dict[str, float]:
        result = subject.measure(case)
        reported = measuring.means(result)
        if result.status != OK or any(reported.get(name, -1) < 0 for name in self.metrics):
            raise SubjectError(
                f"{case} gave no time when it was measured again: {result.reason or result.status}"
            )
        return reported
