"""Native methods of the one thread and of the clock. Time passes only when a program reads it or waits."""

from lab.compiler.vm.jdk.runtime import JdkRuntime
from lab.compiler.vm.jdk.tables import of_class
from lab.compiler.vm.natives import Native
from lab.compiler.vm.objects import Unsupported

_MILLISECOND, _SECOND = 10**6, 10**9
_TICK = 100_000
"""Nanoseconds that each reading of the clock takes."""
_FIRST_THREAD_ID = 4


def _now(vm: JdkRuntime) -> int:
    vm.world.nanoseconds += _TICK
    return vm.world.nanoseconds


def _start_thread(vm: JdkRuntime, thread: int) -> None:
    # The library's own threads wait for the collector, which never runs.
    if vm.world.is_started:
        raise Unsupported(
            f'to start the thread "{vm.text(vm.read(thread, "name"))}", and the runtime has only one'
        )


def _sleep(vm: JdkRuntime, nanoseconds: int | None, interruption: str | None = "sleep interrupted") -> None:
    """None is for ever. `interruption` is the message if the thread was interrupted."""
    if nanoseconds is not None and nanoseconds < 0:
        raise vm.error("IllegalArgumentException", "timeout value is negative")
    if vm.read(vm.world.thread, "interrupted"):
        vm.write(vm.world.thread, "interrupted", 0)
        raise vm.error("InterruptedException", interruption)
    _pass_time(vm, nanoseconds)


def _pass_time(vm: JdkRuntime, nanoseconds: int | None) -> None:
    if nanoseconds is None:
        raise Unsupported("another thread to wake it, and the runtime has only one")
    vm.world.nanoseconds = min(vm.world.nanoseconds + max(nanoseconds, 0), 1 << 62)


def _notify(vm: JdkRuntime, reference: int) -> None:
    if not vm.heap.lock_count(reference):
        raise vm.error("IllegalMonitorStateException", "current thread is not owner")


def _wait(vm: JdkRuntime, reference: int, milliseconds: int) -> None:
    _notify(vm, reference)
    _sleep(vm, milliseconds * _MILLISECOND or None, interruption=None)


def _park(vm: JdkRuntime, this: int, is_absolute: int, time: int) -> None:
    world = vm.world
    if not (world.has_permit or vm.read(world.thread, "interrupted")):
        _pass_time(vm, time * _MILLISECOND - world.nanoseconds if is_absolute else time or None)
    world.has_permit = False


def _unpark(vm: JdkRuntime, this: int, thread: int) -> None:
    vm.world.has_permit |= thread == vm.world.thread


def _thread_ids(vm: JdkRuntime) -> int:
    address = vm.heap.reserve(8)
    vm.heap.store("J", address, _FIRST_THREAD_ID)
    return address


def _scoped_values(vm: JdkRuntime, cache: int | None = None) -> int:
    if cache is not None:
        vm.world.scoped_values = cache
    return vm.world.scoped_values


_THREAD: dict[str, Native] = {
    **dict.fromkeys(["currentThread", "currentCarrierThread"], lambda vm: vm.world.thread),
    **dict.fromkeys(["scopedValueCache", "setScopedValueCache"], _scoped_values),
    **dict.fromkeys(
        ["getThreads", "getAllThreads"], lambda vm: vm.array_of("java/lang/Thread", [vm.world.thread])
    ),
    "getNextThreadIdOffset": _thread_ids,
    "holdsLock": lambda vm, reference: int(vm.heap.lock_count(vm.not_null(reference)) > 0),
    "isAlive": lambda vm, this: int(this == vm.world.thread),
    "sleep": lambda vm, milliseconds: _sleep(vm, milliseconds * _MILLISECOND),
    "sleepNanos0": _sleep,
    "start0": _start_thread,
}
NATIVES: dict[str, Native] = {
    **of_class(
        "java/lang/Thread",
        _THREAD,
        idle="clearInterruptEvent ensureMaterializedForStackWalk findScopedValueBindings interrupt0 "
        "setNativeName setPriority0 yield yield0",
    ),
    **of_class("java/lang/Object", {"notify": _notify, "notifyAll": _notify, "wait": _wait, "wait0": _wait}),
    **of_class("jdk/internal/misc/Unsafe", {"park": _park, "unpark": _unpark}),
    **of_class(
        "jdk/internal/misc/VM",
        {"getNanoTimeAdjustment": lambda vm, seconds: _now(vm) - seconds * _SECOND},
        idle="initialize",
    ),
    "java/lang/System.currentTimeMillis": lambda vm: _now(vm) // _MILLISECOND,
    "java/lang/System.nanoTime": _now,
}
