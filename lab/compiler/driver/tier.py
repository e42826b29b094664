"""When to compile, and what to do after a speculation fails."""

from __future__ import annotations

from collections.abc import Callable
from itertools import accumulate
from time import process_time
from typing import NamedTuple

from lab.compiler.classfile.descriptors import SLOTS, kinds_of
from lab.compiler.classfile.structures import Method
from lab.compiler.driver.pipeline import Compilation
from lab.compiler.errors import Bailout
from lab.compiler.frontend.analysis import live_at_loop_entry
from lab.compiler.frontend.monitors import monitors_held
from lab.compiler.frontend.outline import Outlined
from lab.compiler.model.abi import SMALL_FRAME
from lab.compiler.vm.activations import Activation, Slots
from lab.compiler.vm.compiled.activation import NativeActivation, NativeStack
from lab.compiler.vm.compiled.code_cache import CodeCache, Installed
from lab.compiler.vm.compiled.processor import Processor
from lab.compiler.vm.heap import HeapFull
from lab.compiler.vm.interpreter.frame import Frame
from lab.compiler.vm.interpreter.tier import Tier
from lab.compiler.vm.vm import VM

_REPROFILED_SHARE = 0.25
"""Of a threshold: how long a method is interpreted again after its code is discarded."""


class Deoptimization(NamedTuple):
    method: Method
    bci: int
    reason: str
    code: Installed


class CompilingTier(Tier):
    def __init__(self, vm: VM, counting: bool = False) -> None:
        """With `counting`, the code counts its instructions and blocks."""
        self.vm, self.counting = vm, counting
        self.invocation_threshold = vm.flags.CompileThreshold
        self.back_edge_threshold = vm.flags.BackEdgeThreshold
        self.processor = Processor(vm.heap)
        self.cache = CodeCache(vm, self.processor)
        self.stack = NativeStack(self.cache, on_trap=self._speculation_failed)
        self.deoptimizations: list[Deoptimization] = []
        self.seconds_compiling = 0.0
        self.after_phase: Callable[[Compilation], None] | None = None
        self._declined: set[tuple[Method, int | None]] = set()

    def enter(self, method: Method, arguments: Slots) -> Activation | None:
        if not (code := self.code_for(method)):
            return None
        kinds = kinds_of(method.argument_descriptors)
        slots = accumulate((SLOTS[kind] for kind in kinds), initial=0)
        return NativeActivation(
            self.stack, code, [(kind, arguments[slot]) for kind, slot in zip(kinds, slots, strict=False)]
        )

    def enter_loop(self, frame: Frame) -> Activation | None:
        method, bci = frame.method, frame.bci
        assert method.code
        if frame.stack or not (code := self.code_for(method, bci)):
            return None
        # A stack overflow at the entry would skip the handlers of the frame that is replaced.
        has_room = self.stack.has_room(code.frame_size + SMALL_FRAME)
        if not has_room or len(frame.locks) != method.is_synchronized + monitors_held(method.code, bci):
            return None
        live = live_at_loop_entry(method.code, bci)
        arguments = [(kind, frame.locals[local]) for local, kind in live.items()]
        return NativeActivation(self.stack, code, arguments + [("A", lock) for lock in frame.locks])

    def close(self) -> None:
        self.processor.close()

    def code_for(self, method: Method, osr_bci: int | None = None) -> Installed | None:
        key = method, osr_bci
        if key not in self.cache.current and key not in self._declined:
            started = process_time()
            try:
                self._compile(method, osr_bci)
            except (Bailout, HeapFull):
                self._declined.add(key)
            self.seconds_compiling += process_time() - started
        return self.cache.current.get(key)

    def _compile(self, method: Method, osr_bci: int | None) -> None:
        vm = self.vm
        if isinstance(method, Outlined) or not vm.flags.may_compile(method.owner, method.name):
            raise Bailout("excluded")
        compilation = Compilation(vm.context(), method, osr_bci).run(self.after_phase)
        code = compilation.assembly.link(counting=True) if self.counting else compilation.code
        if not self.processor.has_room_for(len(code.code)):
            raise Bailout("the code cache is full")
        frame_size, estimates = compilation.assembly.frame_size, compilation.estimate.frequencies
        awaited = compilation.parsed.awaited
        self.cache.install(Installed(method, osr_bci, code, frame_size, estimates, awaited))
        if not self.after_phase:  # Whoever watches may keep the graph.
            compilation.dismantle()

    def _speculation_failed(self, code: Installed, method: Method, bci: int, reason: str) -> None:
        """`method` owns the bytecode, and may have been inlined in `code`."""
        self.deoptimizations.append(Deoptimization(method, bci, reason, code))
        data = self.vm.profiles.data(method)
        data.traps[bci, reason] += 1
        if reason == "unreached":
            data.enter_handler(bci)
        if self.cache.discard(code):
            routine = self.vm.routine(code.method)
            if code.osr_bci is None:
                routine.invocations = int(self.invocation_threshold * (1 - _REPROFILED_SHARE))
            else:
                routine.loop_counts[code.osr_bci] = int(self.back_edge_threshold * (1 - _REPROFILED_SHARE))

    def instructions(self) -> int:
        return sum(map(self.instructions_of, self.cache.installed))

    def instructions_of(self, code: Installed) -> int:
        ticks = zip(self.cache.counts(code), code.code.instruction_counts, strict=True)
        return sum(count * instructions for count, instructions in ticks)

    def observed(self) -> list[dict[str, object]]:
        """For each code that was entered: its method, and its blocks' estimates, real counts and bytes."""
        observations: list[dict[str, object]] = []
        for code in self.cache.installed:
            counts, blocks = self.cache.counts(code), sorted(code.code.block_counters.items())
            if blocks and counts[blocks[0][1]]:
                estimates = [code.estimates[block] for block, _ in blocks]
                ran = [counts[counter] for _, counter in blocks]
                own = [code.code.blocks[block].hex() for block, _ in blocks]
                observations.append(
                    {"method": code.method.id, "estimates": estimates, "counts": ran, "code": own}
                )
        return observations
