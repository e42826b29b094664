"""A method as the interpreter keeps it: its steps, its counters and its profile."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial

from lab.compiler.classfile.bytecode import INVOKES
from lab.compiler.classfile.descriptors import signature, slots
from lab.compiler.classfile.structures import Instruction, Method
from lab.compiler.model.classes import Klass
from lab.compiler.model.method_data import MethodData
from lab.compiler.vm.activations import Slots
from lab.compiler.vm.interpreter.frame import LEAVE, Frame, Step
from lab.compiler.vm.interpreter.tier import Tier
from lab.compiler.vm.runtime import Runtime

Linker = Callable[["Routine", Instruction], Step]


class _MustInitialize(Exception):
    """Linking pushed a class's initialization, and has to start again when that is done."""


def _link(bci: int, frame: Frame, stack: Slots, local: Slots) -> int:
    return frame.routine.link(bci, frame)


_UNLINKED: list[Step] = []
"""By bytecode index, a step that links the instruction there. All methods share them."""


def _unlinked(size: int) -> list[Step]:
    _UNLINKED.extend(partial(_link, bci) for bci in range(len(_UNLINKED), size))
    return _UNLINKED[:size]


class Routine:
    def __init__(self, vm: Runtime, method: Method, tier: Tier, linkers: Mapping[str, Linker]) -> None:
        assert method.code
        self.vm = vm
        self.method = method
        self._tier = tier
        self._linkers = linkers
        self.instructions = method.code.instructions
        self.continuations = {
            each.bci: (each.next, slots([signature(each.operand.descriptor).result]))
            for each in self.instructions.values()
            if each.op in INVOKES
        }
        self.invocations = 0
        self.loop_counts: defaultdict[int, int] = defaultdict(int)
        """Back edges taken, by loop head. A tier may reset these two counters to profile for longer."""
        existing = vm.profiles.existing(method)
        self.data = existing or MethodData(method)
        """Until the method is warm this is scratch, so that steps need not ask whether to count."""
        self._is_warm = existing is not None

        descriptors = method.argument_descriptors
        self._parameter_rows = [
            (slots(descriptors[:number]), row) for number, row in self.data.layout.parameter_cells.items()
        ]
        self._other_locals = [0] * (method.code.max_locals - slots(descriptors))
        self._is_synchronized = method.is_synchronized
        self._max_depth: int = vm.flags.MaxStackDepth
        self.steps = _unlinked(method.code.size)

    def unlink(self) -> None:
        self.steps[:] = _unlinked(len(self.steps))

    def link(self, bci: int, frame: Frame) -> int:
        instruction = self.instructions[bci]
        frame.bci = bci
        try:
            self.steps[bci] = self._linkers[instruction.op](self, instruction)
        except _MustInitialize:
            return LEAVE
        return bci

    def initialized(self, klass: Klass) -> Klass:
        """For a linker whose instruction initializes a class."""
        if not self.vm.initializer.initialize(klass):
            raise _MustInitialize
        return klass

    def cell(self, instruction: Instruction) -> int:
        return self.data.layout.bytecode_cells[instruction.bci]

    def call(self, arguments: Slots) -> None:
        vm = self.vm
        frames = vm.frames
        if len(frames) > self._max_depth:
            raise vm.error("StackOverflowError")
        self.invocations += 1
        if self.invocations > self._tier.invocation_threshold and (
            compiled := self._tier.enter(self.method, arguments)
        ):
            frames.append(compiled)
            return
        data = self.data
        data.invocations += 1
        if self._is_warm or self._warm_up():
            data = self.data
            for slot, row in self._parameter_rows:
                if reference := arguments[slot]:
                    data.record_type(row, vm.class_of(reference).name)
        locks = [self._lock(arguments)] if self._is_synchronized else []
        arguments += self._other_locals
        frames.append(Frame(self, 0, arguments, [], locks))

    def _lock(self, arguments: Slots) -> int:
        vm = self.vm
        reference = vm.mirror(vm.load(self.method.owner)) if self.method.is_static else arguments[0]
        vm.heap.lock(reference)
        return reference

    def back_edge(self, frame: Frame, head: int) -> int:
        """Count a jump backwards, and return where to go on."""
        self.data.back_edges += 1
        if not self._is_warm:
            self._warm_up()
        count = self.loop_counts[head] = self.loop_counts[head] + 1
        if count > self._tier.back_edge_threshold:
            frame.bci = head
            if compiled := self._tier.enter_loop(frame):
                self.vm.frames[-1] = compiled
                return LEAVE
        return head

    def _warm_up(self) -> bool:
        """Give the method its profile, if it has run enough."""
        if self.data.invocations + self.data.back_edges > self.vm.flags.ProfileStartThreshold:
            self.data = self.vm.profiles.data(self.method)
            self.data.invocations += 1
            self._is_warm = True
            self.unlink()
        return self._is_warm
