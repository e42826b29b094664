"""Turns a compiled frame into interpreter frames, with the objects and locks that it had optimized away."""

from collections import Counter
from typing import Any

from lab.compiler.model.abi import DebugInfo, Value
from lab.compiler.vm.compiled.code_cache import CodeCache
from lab.compiler.vm.heap import HeapFull
from lab.compiler.vm.interpreter.frame import Frame
from lab.compiler.vm.vm import VM


class MonitorInvariantError(Exception):
    """The frames do not show the locks that the thread holds."""


def rebuild_frames(cache: CodeCache, debug: DebugInfo, frame_bottom: int) -> list[Frame]:
    vm, processor = cache.vm, cache.processor

    def read(value: Value | None) -> Any:
        match value:
            case Value("register", kind, register):
                return processor.get(register, kind)
            case Value("stack", kind, offset):
                return processor.on_stack(frame_bottom + offset, kind)
            case Value("symbol", _, symbol):
                return cache.resolve(symbol)
            case Value("virtual", _, number):
                return objects[number]
        return value.which if value else 0

    locks = [lock for image in debug.frames for lock in image.locks]
    try:
        # All are made before any is filled, since they may refer to each other.
        objects = [
            vm.new(klass) if length is None else vm.new_array(klass, length)
            for klass, length, _ in debug.objects
        ]
    except HeapFull:
        # As in HotSpot, the frame is lost, and its caller gets the OutOfMemoryError.
        for lock in locks:
            if lock.place != "virtual":
                vm.heap.unlock(read(lock))
        raise
    for reference, described in zip(objects, debug.objects, strict=True):
        for offset, letter, value in described.contents:
            vm.heap.store(letter, reference + offset, read(value))
    for lock in locks:
        if lock.place == "virtual":
            vm.heap.lock(read(lock))
    frames = []
    for method, bci, variables, stack, held in debug.frames:
        local_slots = [read(variables.get(local)) for local in range(max(variables, default=-1) + 1)]
        frames.append(vm.new_frame(method, bci, local_slots, [*map(read, stack)], [*map(read, held)]))
    return frames


def check_own_monitors(vm: VM, frames: list[Frame]) -> None:
    """Unlike `check_monitors`, this takes no longer when the stack is deep."""
    for lock, shown in Counter(lock for frame in frames for lock in frame.locks).items():
        if shown > (held := vm.heap.lock_count(lock)):
            raise MonitorInvariantError(f"the frames show {shown} locks on an object that has {held}")


def check_monitors(vm: VM, in_compiled_frames: int) -> None:
    """The locks come from the bytecode's state, so pruning every monitorexit cannot hide one."""
    shown = in_compiled_frames + sum(len(frame.locks) for frame in vm.frames if isinstance(frame, Frame))
    if shown != vm.heap.held_locks:
        raise MonitorInvariantError(
            f"the frames show {shown} locks, but the thread holds {vm.heap.held_locks}"
        )
