"""Compiled frames that called each other directly, as one entry of the VM's list."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from lab.compiler.classfile.descriptors import KIND_OF, SLOTS, kinds_of
from lab.compiler.classfile.structures import Method
from lab.compiler.model import abi
from lab.compiler.model.layout import ALLOCATION_LIMIT, ALLOCATION_POINTER
from lab.compiler.vm.activations import Activation, Place, Throw
from lab.compiler.vm.compiled.code_cache import CodeCache, Installed
from lab.compiler.vm.compiled.deoptimization import check_monitors, check_own_monitors, rebuild_frames
from lab.compiler.vm.heap import HeapFull

_BUFFER_SIZE = 64 << 10
_SMALLEST_FRAME = 8

Arguments = list[tuple[str, Any]]
"""Kinds and values."""


class NativeStack:
    """The activations that share the processor's stack."""

    def __init__(self, cache: CodeCache, on_trap: Callable[[Installed, Method, int, str], None]) -> None:
        self.cache = cache
        self.on_trap = on_trap
        """Is given the code, the method and index of the bytecode, and the reason."""
        self.activations: list[NativeActivation] = []
        self.requests = 0
        """How often compiled code has left something to the VM."""
        self._granted = 0
        """The limit that the last count of frames allowed, while the stack stays deep."""

    def top(self) -> int:
        """Below this address the stack is free."""
        return self.activations[-1].stack_pointer if self.activations else self.cache.processor.stack_top

    def limit_depth(self) -> None:
        processor, limit = self.cache.processor, self._first_limit()
        if self.top() >= limit:
            self._granted = limit
        processor.set_cell(abi.STACK_LIMIT, max(min(limit, self._granted), processor.stack_limit))

    def has_room(self, size: int) -> bool:
        """Whether code that is entered now, in place of an interpreted frame, gets past its stack check."""
        processor, vm, top = self.cache.processor, self.cache.vm, self.top()
        if top - size <= processor.stack_limit:
            return False
        return top - size > self._first_limit() or sum(1 for _ in vm.places()) <= vm.flags.MaxStackDepth

    def _first_limit(self) -> int:
        """Code checks bytes and not frames. So it is stopped where the smallest frames would be too many."""
        vm = self.cache.vm
        return int(
            self.cache.processor.stack_top - _SMALLEST_FRAME * (vm.flags.MaxStackDepth - len(vm.frames))
        )

    def make_room(self, frame_size: int) -> bool:
        """Count the frames. If there may be more, allow for as many bytes each as they have taken so far."""
        processor, vm, top = self.cache.processor, self.cache.vm, self.top()
        depth = sum(1 for _ in vm.places())
        left = vm.flags.MaxStackDepth - depth
        if left <= 0 or top - frame_size <= processor.stack_limit:
            return False
        self._granted = top - frame_size - left * (processor.stack_top - top) // max(depth, 1)
        processor.set_cell(abi.STACK_LIMIT, max(self._granted, processor.stack_limit))
        return True


class NativeActivation(Activation):
    def __init__(self, stack: NativeStack, first: Installed, arguments: Arguments) -> None:
        cache = stack.cache
        self.stack, self.vm, self.cache, self.processor = stack, cache.vm, cache, cache.processor
        self.method = first.method
        self.stack_pointer = self.processor.push(stack.top(), self.processor.return_stub)
        """While it waits, this points at the top frame's return address."""
        self._resume_at = first.entry
        places = abi.argument_places("".join([kind for kind, _ in arguments]))
        self._registers = [
            (place, kind, value) for place, (kind, value) in zip(places, arguments, strict=True)
        ]
        stack.activations.append(self)

    def resume(self) -> None:
        processor, words = self.processor, self.vm.heap.words
        self.stack.limit_depth()
        while True:
            for place, kind, value in self._registers:
                processor.set(place, kind, value)
            self._registers = []
            words[abi.BUFFER_END >> 2] = min(
                words[ALLOCATION_POINTER >> 2] + _BUFFER_SIZE, words[ALLOCATION_LIMIT >> 2]
            )
            self.stack_pointer = processor.run(self._resume_at, self.stack_pointer)
            address = processor.on_stack(self.stack_pointer)
            if address == processor.returned:
                self._finish()
                return
            site, code = self.cache.sites[address]
            if not self._serve(site, code):
                return

    def receive(self, result: Any) -> None:
        site, _ = self.cache.sites[self._return()]
        assert isinstance(site, abi.CallSite)
        if (kind := KIND_OF[site.method.signature.result[0]]) != "V":
            self._registers = [(abi.result_register(kind), kind, result)]

    def catch(self, exception: int) -> None:
        for pointer, site, code in self._frames():
            self.stack_pointer = pointer
            if isinstance(site, abi.CallSite):
                # The code finds its own handler. This lookup only records it as entered.
                any(
                    self.vm.find_handler(method, bci, exception) is not None for method, bci in site.bytecodes
                )
                landing = code.code.landings.get(self._return() - code.entry)
                if landing is not None:
                    self._resume_at, self._registers = code.entry + landing, [(abi.RAX, "A", exception)]
                    return
        self._leave()
        raise Throw(exception)

    def places(self) -> Iterator[Place]:
        for _, site, _ in self._frames():
            if isinstance(site, abi.CallSite):
                yield from site.bytecodes

    def held_locks(self) -> int:
        return sum(site.locks for _, site, _ in self._frames() if isinstance(site, abi.CallSite))

    def _frames(self) -> Iterator[tuple[int, abi.Site, Installed]]:
        """From the top: where each frame's site is on the stack, the site, and its code."""
        pointer = self.stack_pointer
        while (address := self.processor.on_stack(pointer)) != self.processor.return_stub:
            site, code = self.cache.sites[address]
            yield pointer, site, code
            pointer += 8 + site.frame_size

    def _return(self) -> int:
        """Get ready to go on after the call on top, and return its return address."""
        self._resume_at = int(self.processor.on_stack(self.stack_pointer))
        self.stack_pointer += 8
        return self._resume_at

    def _leave(self) -> None:
        self.stack.activations.pop()
        self.vm.frames.pop()

    def _finish(self) -> None:
        kind = KIND_OF[self.method.signature.result[0]]
        self.stack.activations.pop()
        self.vm.finish(None if kind == "V" else self.processor.get(abi.result_register(kind), kind))

    def _serve(self, site: abi.Site, code: Installed) -> bool:
        """Do what the site asks. Return whether compiled code goes on at once."""
        self.stack.requests += 1
        if isinstance(site, abi.CallSite):
            if any(map(self.vm.initializer.is_initialized, code.awaited)):
                self.cache.discard(code)
            return self._call(site)
        if isinstance(site, abi.AllocationSite) and self._allocate(site):
            return True
        if isinstance(site, abi.BarrierSite):
            self.cache.marking.log_operand()
            self._return()
            return True
        if isinstance(site, abi.TrapSite):
            self._deoptimize(site, code)
            return False
        if isinstance(site, abi.ThrowSite):
            raise Throw(self.processor.get(abi.RAX, "A"))
        if not self.stack.make_room(code.frame_size):
            raise self.vm.error("StackOverflowError")
        self._return()
        self._resume_at = code.entry
        return True

    def _call(self, site: abi.CallSite) -> bool:
        vm, target, class_id = self.vm, site.method, 0
        kinds = kinds_of(target.argument_descriptors)
        places = abi.argument_places(kinds)
        if site.is_virtual:
            klass = vm.class_of(self.processor.get(places[0], "A"))
            target, class_id = vm.select(target, klass), vm.class_id(klass)
        if compiled := self.cache.current.get((target, None)):
            cells = self.cache.resolve(abi.Symbol("dispatch" if site.is_virtual else "entry", site.method))
            self.cache.link(cells + 8 * class_id, compiled)
            self._resume_at = compiled.entry
            return True
        slots = []
        for place, kind in zip(places, kinds, strict=True):
            slots += [self.processor.get(place, kind), 0][: SLOTS[kind]]
        vm.invoke(target, slots)
        return False

    def _allocate(self, site: abi.AllocationSite) -> bool:
        vm, processor = self.vm, self.processor
        klass = vm.classes[processor.get(site.class_id, "I")]
        try:
            new = (
                vm.new(klass) if site.length is None else vm.new_array(klass, processor.get(site.length, "I"))
            )
        except HeapFull:
            return False
        self._registers = [] if site.result is None else [(site.result, "A", new)]
        self._return()
        return True

    def _deoptimize(self, site: abi.TrapSite, code: Installed) -> None:
        is_first = site not in code.traps_taken
        if is_first:
            code.traps_taken[site] = site.debug()
        debug = code.traps_taken[site]
        self.stack.on_trap(code, debug.frames[-1].method, debug.frames[-1].bci, site.reason)
        frames = rebuild_frames(self.cache, debug, self.stack_pointer + 8)
        self.stack_pointer += 8 + site.frame_size
        if self.processor.on_stack(self.stack_pointer) == self.processor.return_stub:
            self._leave()
        self.vm.frames += frames
        check_own_monitors(self.vm, frames)
        # Every frame of a deep recursion may take this same trap, and cannot each afford a walk of the stack.
        if is_first:
            check_monitors(self.vm, sum(activation.held_locks() for activation in self.stack.activations))
