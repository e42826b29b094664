"""Runs a batch under a patch and under the oracle, and compares what they print.

Only a program that fails costs more: the baseline runs it, to see whose fault it is, and then it is traced.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from lab.analysis.checks import Failure, Findings, grouped, name_of
from lab.checks import modes
from lab.checks.driver import mains
from lab.checks.driver.columns import columns
from lab.checks.driver.support import numbers
from lab.checks.java.classes import Class
from lab.checks.java.types import class_name
from lab.checks.kernels import Kernel, Program
from lab.checks.modes import Mode
from lab.checks.suite import Batch, jar

NOT_COMPILED = "the subject did not compile and enter them"
IN_A_CRASH = "their program crashed or hung"
UNNAMED = "The subject does not name the methods that it entered, so they were only counted."

_MOVE = re.compile(r".(load|store|const_.*|ipush)|ldc.*|pop.?|goto|.?return")


@dataclass(frozen=True)
class Report:
    """What a subject says of running one main class."""

    output: str = ""
    entered: list[str | None] = field(default_factory=list)
    """For each compilation that ran: its method, if the subject names it."""
    crash: str | None = None
    refusal: str | None = None
    """Why it was not run at all."""

    @property
    def is_whole(self) -> bool:
        return not (self.crash or self.refusal)


Runner = Callable[[bytes, Sequence[str], Mode], Sequence[Report]]
"""Given a jar, runs each of those main classes."""


class _OracleFailed(Exception):
    pass


class _Check(NamedTuple):
    program: Program
    kernel: Kernel | None = None
    """None stands for a program that crashed."""
    number: int = 0


def judge(batch: Batch, patch: Runner, baseline: Runner, oracle: Runner) -> Findings:
    programs = list(batch.programs())
    try:
        return _Judge(batch, programs, patch, baseline, oracle).findings()
    except _OracleFailed as error:
        return Findings(unchecked={f"the oracle has no answers ({error})": _size(programs)})


def _size(programs: Sequence[Program]) -> int:
    return sum(kernel.checks for program in programs for kernel in program.methods)


class _Judge:
    def __init__(
        self, batch: Batch, programs: Sequence[Program], patch: Runner, baseline: Runner, oracle: Runner
    ) -> None:
        self.batch, self.patch, self.baseline, self.oracle = batch, patch, baseline, oracle
        self.programs = programs
        self.summaries = _Jar(self.programs, mains.summary)
        self.expected = self._ask_oracle(self.summaries, self.programs)
        self.reports = self.summaries.run(patch, batch.mode, self.programs)

    def findings(self) -> Findings:
        failed = [
            check for program in self.programs for check in self._failed(program, self.reports[program])
        ]
        doubted = self.programs if self.batch.is_fresh else [check.program for check in failed]
        before = self.summaries.run(self.baseline, self.batch.mode, doubted)
        old = {check for program, report in before.items() for check in self._failed(program, report)}
        mended = sorted(map(self._name, old.difference(failed)))
        old |= {check for check in failed if _Check(check.program) in old}
        own, inherited = [it for it in failed if it not in old], [it for it in failed if it in old]
        unchecked = self._unchecked(set(failed))
        notes = [UNNAMED] * any(None in report.entered for report in self.reports.values())
        if mended and self.batch.is_fresh:
            notes.append(f"Failing under the baseline alone: {len(mended)}, from {mended[0]}.")
        return Findings(
            _size(self.programs) - unchecked.total(),
            dict(unchecked),
            self._shown(own),
            self._shown(inherited),
            notes,
        )

    def _ask_oracle(self, files: "_Jar", programs: Sequence[Program]) -> dict[Program, list[list[int]]]:
        reports = files.run(self.oracle, modes.INTERPRETED, programs)
        for report in reports.values():
            if problem := report.crash or report.refusal or (report.entered and "it ran compiled code"):
                raise _OracleFailed(problem.strip().splitlines()[-1])
        return {program: _rows(report) for program, report in reports.items()}

    def _failed(self, program: Program, report: Report) -> Iterator[_Check]:
        if report.refusal:
            return
        expected, actual = self.expected[program], _rows(report)
        if report.crash or [*map(len, actual)] != [*map(len, expected)]:
            yield _Check(program)
            return
        for kernel, right, found in zip(program.methods, expected, actual, strict=True):
            if right != found:
                wrong = {
                    column.check for column, a, b in zip(columns(kernel), right, found, strict=True) if a != b
                }
                yield from (_Check(program, kernel, n) for n in range(kernel.checks) if {n, None} & wrong)

    def _unchecked(self, failed: set[_Check]) -> Counter[str]:
        """A wrong answer counts, whatever gave it. A right one counts only from compiled code."""
        reasons = Counter[str]()
        for program, report in self.reports.items():
            reason = report.refusal or (IN_A_CRASH if _Check(program) in failed else NOT_COMPILED)
            for kernel in program.methods:
                if reason != NOT_COMPILED or not _was_entered(program, kernel, report):
                    reasons[reason] += sum(
                        _Check(program, kernel, n) not in failed for n in range(kernel.checks)
                    )
        return +reasons

    def _shown(self, failed: Sequence[_Check]) -> list[Failure]:
        checks = {self._name(check): check for check in failed}
        groups = grouped(self._failure(name, check) for name, check in checks.items())
        programs = list(dict.fromkeys(checks[each.check].program for each in groups if not each.is_crash))
        if not programs:
            return groups
        traces = _Jar(programs, mains.trace)
        expected, actual = (
            self._ask_oracle(traces, programs),
            traces.run(self.patch, self.batch.mode, programs),
        )
        for number, group in enumerate(groups):
            check = checks[group.check]
            if not group.is_crash:
                groups[number] = _with_example(
                    group, check, expected[check.program], _rows(actual[check.program])
                )
        return groups

    def _name(self, check: _Check) -> str:
        program, kernel, number = check
        method = f".{program.methods[kernel].signature.name}.{number}" if kernel else ""
        return name_of(self.batch.name, program.name + method)

    def _failure(self, name: str, check: _Check) -> Failure:
        program, kernel, number = check
        if kernel is None:
            families = list(dict.fromkeys(each.family for each in program.methods))
            ending = self.reports[program].crash or "its output cannot be read"
            return Failure(name, families, [], "", actual=ending, is_crash=True)
        instructions = [each for each in kernel.instructions(number) if not _MOVE.fullmatch(each)]
        return Failure(name, [kernel.family], instructions, kernel.source(number), len(instructions))


class _Jar:
    def __init__(self, programs: Sequence[Program], driver: Callable[[Program], Class]) -> None:
        self._mains: Mapping[Program, Class] = {program: driver(program) for program in programs}
        self._bytes = jar(programs, self._mains.values())

    def run(self, runner: Runner, mode: Mode, programs: Sequence[Program]) -> dict[Program, Report]:
        names = {program: class_name(self._mains[program].type) for program in programs}
        return dict(zip(names, runner(self._bytes, [*names.values()], mode) if names else [], strict=True))


def _rows(report: Report) -> list[list[int]]:
    return [*map(numbers, report.output.splitlines())]


def _was_entered(program: Program, kernel: Kernel, report: Report) -> bool:
    if None in report.entered:
        return len(report.entered) >= len(program.methods)
    return program.methods[kernel].id in report.entered


def _with_example(
    group: Failure, check: _Check, expected: list[list[int]], actual: list[list[int]]
) -> Failure:
    """The first call at which the traces differ."""
    program, kernel, number = check
    assert kernel
    kernels, noted = list(program.methods), columns(kernel)
    first = sum(each.inputs.calls for each in kernels[: kernels.index(kernel)])
    calls = slice(first, first + kernel.inputs.calls)
    for call, (right, found) in enumerate(zip(expected[calls], actual[calls], strict=False)):
        for column, a, b in zip(noted, right, found, strict=False):
            if a != b and column.check in (None, number):
                input = kernel.inputs.describe(call)
                return replace(group, input=input, expected=column.describe(a), actual=column.describe(b))
    return replace(group, actual="a wrong answer, which did not come again when it was traced")
