"""The programs of a set of classes: profiling one, measuring it, and saying where its counts come from."""

import io
import sys
import traceback
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from time import process_time

from lab.compiler.driver.breakdown import Breakdown
from lab.compiler.driver.cases import Cases, Report, failure
from lab.compiler.driver.machine import Machine
from lab.compiler.driver.python_gc import collect_if_due
from lab.compiler.errors import InputError


class Programs:
    def __init__(self, cases: Cases, arguments: Mapping[str, list[str]]) -> None:
        self._cases, self._arguments = cases, arguments

    def profile(self, program: str, path: Path) -> Report:
        with self._machine(interpret_only=True) as machine:
            result = self._run(machine, program)
        if result["status"] == "ok":
            machine.vm.profiles.save(path)
        return {"status": result["status"], "reason": result["reason"]}

    def measure(self, program: str) -> Report:
        with self._machine() as machine:
            started = process_time()
            result = self._run(machine, program)
            if machine.tier and result["status"] == "ok":
                statistics = machine.statistics() | {
                    "run_time": process_time() - started - machine.tier.seconds_compiling,
                    "interpreted": machine.vm.profiles.steps() + machine.tier.stack.requests,
                }
                del statistics["compiled_methods"]
                result |= {"metrics": statistics, "observed": machine.tier.observed()}
        return result

    def explain(self, program: str, method: str | None, number: int | None) -> Report:
        """With a method: one of its compilations, and not the whole program."""
        with self._machine() as machine:
            breakdown = Breakdown(machine, method)
            machine.vm.run_main(program, self._arguments.get(program, []))
            totals = {"metrics": machine.statistics()}
            if not method:
                return totals | breakdown.report()
            number, shown = breakdown.compilation(number)
            return totals | {"compilation": number} | shown.report()

    @contextmanager
    def _machine(self, interpret_only: bool = False) -> Iterator[Machine]:
        collect_if_due()
        machine = Machine(
            self._cases.class_paths,
            self._cases.context.flags,
            io.StringIO(),
            sys.stderr,
            library=self._cases.library,
            interpret_only=interpret_only,
            counting=True,
        )
        with closing(machine.vm):
            yield machine

    def _run(self, machine: Machine, program: str) -> Report:
        output = machine.vm.stdout
        assert isinstance(output, io.StringIO)
        try:
            exit_code = machine.vm.run_main(program, self._arguments.get(program, []))
        except InputError as error:
            return failure(program, "crash", str(error))
        except Exception:
            return failure(program, "crash", traceback.format_exc())
        result: Report = {"case": program, "status": "ok", "reason": None, "metrics": {}}
        return result | {"output": output.getvalue(), "exit_code": exit_code}
