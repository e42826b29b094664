"""The patch, the baseline or the oracle. Each does a piece of checking once, and then reads its result."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Any

from lab.checks import modes
from lab.checks.calls import Calls, Trial
from lab.checks.judging import Report
from lab.checks.modes import Mode
from lab.service.measure import runs, workloads
from lab.store import check_reports
from lab.store.database import transaction
from lab.store.models import Run
from lab.subjects.contents import identify
from lab.subjects.protocol import checking
from lab.subjects.protocol.conversation import Conversation, Launch, Workload


@dataclass(frozen=True)
class Side:
    launch: Launch
    pulse: Callable[[], None]
    flags: Sequence[str] = ()
    machine: str | None = None

    @classmethod
    def of(cls, run: Run, pulse: Callable[[], None]) -> "Side":
        return cls(workloads.launch_of(run, lambda _: pulse()), pulse, run.patch.flags, run.needs)

    def run_programs(self, jar: bytes, mains: Sequence[str], mode: Mode) -> list[Report]:
        flags, digest = [*self.flags, *mode.flags], sha256(jar).hexdigest()
        keys = {main: self._key(flags, digest, main) for main in mains}
        reports = {main: Report(**stored) for main, key in keys.items() if (stored := _load(key))}
        if missing := [main for main in mains if main not in reports]:
            reports |= zip(
                missing, checking.run_programs(self.launch, flags, jar, missing, self.pulse), strict=True
            )
            # The machine may be to blame for any other.
            _save({keys[main]: vars(reports[main]) for main in missing if reports[main].is_whole})
        return [reports[main] for main in mains]

    def invent_calls(self, corpus: Workload, methods: Sequence[str]) -> dict[str, Calls]:
        key = self._key(_content(corpus), methods)
        if stored := _load(key):
            return {method: Calls(**it) for method, it in stored.items()}
        with self._open(corpus) as oracle:
            invented = checking.invent_calls(oracle, methods)
        if not any(it.refusal for it in invented.values()):
            _save({key: {method: vars(it) for method, it in invented.items()}})
        return invented

    def make_calls(self, corpus: Workload, invented: Mapping[str, Calls]) -> dict[str, Trial]:
        key = self._key(self.flags, _content(corpus), {method: vars(it) for method, it in invented.items()})
        if stored := _load(key):
            return {method: Trial(**it) for method, it in stored.items()}
        with self._open(corpus) as subject:
            trials = checking.make_calls(subject, invented)
        if trials and all(it.is_whole for it in trials.values()):
            _save({key: {method: vars(it) for method, it in trials.items()}})
        return trials

    def _open(self, corpus: Workload) -> Conversation:
        return Conversation(self.launch, replace(corpus, flags=[*self.flags, *modes.CALLS.flags]), self.pulse)

    def _key(self, *work: object) -> str:
        return identify([self.launch.source_hash, self.machine, runs.scoring_version(), *work])


def _content(corpus: Workload) -> list[list[str]]:
    """A corpus's files are named for their content."""
    dependencies = [*corpus.classpath, *filter(None, [corpus.library])]
    return [[path.name for path in paths] for paths in (corpus.classes, dependencies)]


def _load(key: str) -> Any:
    with transaction() as session:
        return check_reports.load(session, key)


def _save(reports: Mapping[str, Any]) -> None:
    with transaction() as session:
        check_reports.save(session, reports)
