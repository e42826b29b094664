"""Charges each object that a program allocates to a bytecode, whichever tier or native method made it."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from lab.compiler.backend.emitter import emit
from lab.compiler.backend.meters import Meter, insert_meters
from lab.compiler.classfile.structures import Instruction, Method
from lab.compiler.driver.pipeline import Compilation, case_name
from lab.compiler.frontend.outline import Outlined
from lab.compiler.model import abi
from lab.compiler.model.classes import Klass
from lab.compiler.vm.activations import Slots
from lab.compiler.vm.compiled.activation import NativeActivation
from lab.compiler.vm.interpreter.frame import Frame, Step
from lab.compiler.vm.interpreter.routine import Linker, Routine
from lab.compiler.vm.vm import VM


class Charge(NamedTuple):
    method: Method
    bci: int
    klass: Klass
    within: str | None
    """The compiled method or loop entry that held the bytecode. None for the interpreter."""


class AllocationLedger:
    """Slows the interpreter down, so measuring does without it."""

    def __init__(self, vm: VM) -> None:
        self._vm = vm
        self._objects, self._bytes = Counter[Charge](), Counter[Charge]()
        self._meters: list[tuple[str, Meter]] = []
        self._allocate = vm.heap.allocate
        vm.heap.allocate = self._allocate_and_charge  # type: ignore[method-assign]
        vm.linkers.update({op: partial(_keeping_bci, link) for op, link in vm.linkers.items()})
        for routine in vm.routines.values():
            routine.unlink()

    def meter(self, compilation: Compilation) -> None:
        """After the last phase. Only the code that is linked for counting gets the meters."""
        assert compilation.mach
        if meters := insert_meters(compilation.mach):
            self._meters += [(compilation.name, meter) for meter in meters]
            compilation.assembly = emit(compilation.mach, compilation.edges, compilation.barrier_set)

    def charges(self) -> Iterator[tuple[Charge, int, int]]:
        """With objects and bytes. A charge may come more than once."""
        for charge, objects in self._objects.items():
            yield charge, objects, self._bytes[charge]
        for within, meter in self._meters:
            objects, size = meter.sums
            if objects and meter.position:
                yield Charge(meter.position.method, meter.position.bci, meter.klass, within), objects, size

    def _allocate_and_charge(self, class_id: int, size: int) -> int:
        reference = self._allocate(class_id, size)
        if place := self._place():
            method, bci, within = place
            charge = Charge(method, bci, self._vm.classes[class_id], within)
            self._objects[charge] += 1
            self._bytes[charge] += size
        return reference

    def _place(self) -> tuple[Method, int, str | None] | None:
        """None while no bytecode runs, as when the VM makes the arguments of `main`."""
        for top in reversed(self._vm.frames):
            if isinstance(top, Frame) and not isinstance(top.method, Outlined):
                return top.method, top.bci, None
            if isinstance(top, NativeActivation):
                site, code = top.cache.sites.get(top.processor.on_stack(top.stack_pointer), (None, None))
                if code and (bytecode := _bytecode_at(site)):
                    return *bytecode, case_name(code.method, code.osr_bci)
        return None


def _bytecode_at(site: abi.Site | None) -> tuple[Method, int] | None:
    if isinstance(site, abi.TrapSite):
        innermost = site.debug().frames[-1]
        return innermost.method, innermost.bci
    return site.bytecodes[0] if isinstance(site, abi.CallSite) else None


def _keeping_bci(link: Linker, routine: Routine, instruction: Instruction) -> Step:
    """A frame usually learns its `bci` only when it calls or throws."""
    step, bci = link(routine, instruction), instruction.bci

    def located(frame: Frame, stack: Slots, local: Slots) -> int:
        frame.bci = bci
        return step(frame, stack, local)

    return located
