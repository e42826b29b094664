"""Watches a program run, to say where its instructions, allocations and deoptimizations come from."""

from collections import Counter, defaultdict

from lab.compiler.classfile.structures import ClassFile, Method
from lab.compiler.driver.allocations import AllocationLedger
from lab.compiler.driver.cases import Report, find_case
from lab.compiler.driver.explanation import Explanation, Recorder, explain
from lab.compiler.driver.machine import Machine
from lab.compiler.driver.pipeline import PHASES, Compilation, case_name
from lab.compiler.errors import InputError
from lab.compiler.vm.compiled.code_cache import Installed

*_, _LAST_PHASE = PHASES


class Breakdown:
    """Make it before the program runs, and ask it afterwards."""

    def __init__(self, machine: Machine, followed: str | None = None) -> None:
        """Each compilation of the method or loop entry `followed` is kept."""
        if not machine.tier:
            raise InputError("this machine cannot run compiled code, so there is nothing to break down")
        self._vm, self._tier, self._followed = machine.vm, machine.tier, followed
        self._ledger = AllocationLedger(machine.vm)
        self._recorders: defaultdict[Compilation, Recorder] = defaultdict(Recorder)
        self._explanations: list[Explanation] = []
        machine.tier.after_phase = self._after_phase

    def report(self) -> Report:
        methods = [
            {"method": name, "compilations": [*map(self._tier.instructions_of, codes)]}
            for name, codes in self._installed().items()
        ]
        return {"methods": methods, "allocations": self._allocations(), "deoptimizations": self._traps()}

    def compilation(self, number: int | None) -> tuple[int | None, Explanation]:
        """Of what was followed: that one, counting from 1, or the last, or with None the busiest.

        What the program never compiled is compiled now, with the profile that it left, and has no number.
        """
        assert self._followed
        if not (ran := [*map(self._tier.instructions_of, self._installed().get(self._followed, ()))]):
            case = find_case(self._followed, self._class_file)
            return None, explain(Compilation(self._vm.context(), *case))
        number = min(number, len(ran)) if number else ran.index(max(ran)) + 1
        return number, self._explanations[number - 1]

    def _class_file(self, name: str) -> ClassFile | None:
        klass = self._vm.hierarchy.find(name)
        return klass.file if klass else None

    def _after_phase(self, compilation: Compilation) -> None:
        is_done = compilation.phase == _LAST_PHASE
        if compilation.name == self._followed:
            self._recorders[compilation].record(compilation)
            if is_done:
                self._explanations.append(self._recorders[compilation].explanation(compilation))
        if is_done:
            self._ledger.meter(compilation)

    def _installed(self) -> dict[str, list[Installed]]:
        installed = defaultdict(list)
        for code in self._tier.cache.installed:
            installed[case_name(code.method, code.osr_bci)].append(code)
        return installed

    def _allocations(self) -> list[Report]:
        objects, sizes = Counter[tuple[Method, int, str]](), Counter[tuple[Method, int, str]]()
        holders: defaultdict[tuple[Method, int, str], Counter[str]] = defaultdict(Counter)
        for (method, bci, klass, within), count, size in self._ledger.charges():
            site = method, bci, klass.name
            objects[site] += count
            sizes[site] += size
            if within:
                holders[site][within] += size
        return [
            _place(*site[:2])
            | {"type": site[2], "objects": objects[site], "bytes": size}
            | {"within": max(holders[site], key=holders[site].__getitem__, default=None)}
            for site, size in sizes.items()
        ]

    def _traps(self) -> list[Report]:
        installed, traps = self._installed(), []
        for (method, bci, reason, code), count in Counter(self._tier.deoptimizations).items():
            within = case_name(code.method, code.osr_bci)
            where = {"within": within, "compilation": installed[within].index(code) + 1}
            traps.append(_place(method, bci) | {"reason": reason, "count": count} | where)
        return traps


def _place(method: Method, bci: int) -> Report:
    return {"method": method.id, "bci": bci, "line": method.code.line_at(bci) if method.code else None}
