"""Native methods that would ask the operating system: the clock, the thread, the standard streams, and exit.

Every answer is fixed, so that two runs do the same. Time passes only when a program reads it or waits.
"""

import codecs
import io

from lab.compiler.classfile.library import HOME_FILES
from lab.compiler.vm import natives
from lab.compiler.vm.jdk.language import always, nothing, of_class
from lab.compiler.vm.jdk.runtime import JdkRuntime
from lab.compiler.vm.natives import Native
from lab.compiler.vm.objects import Unsupported

_MILLISECOND, _SECOND = 10**6, 10**9
_TICK = 100_000
"""Nanoseconds that each reading of the clock takes."""
_HOME = "/jdk/"
_SETTINGS = {"conf/logging.properties": b"handlers=java.util.logging.ConsoleHandler"}
_EXISTS_AS_FILE = 3
_FIRST_THREAD_ID = 4
_FIRST_RESOURCE = 3
"""After the standard streams."""


def _now(vm: JdkRuntime) -> int:
    vm.world.nanoseconds += _TICK
    return vm.world.nanoseconds


def _start_thread(vm: JdkRuntime, thread: int) -> None:
    # The library's own threads wait for the collector, which never runs.
    if vm.world.is_started:
        raise Unsupported(
            f'to start the thread "{vm.text(vm.read(thread, "name"))}", and the runtime has only one'
        )


def _sleep(vm: JdkRuntime, nanoseconds: int | None) -> None:
    """None is for ever."""
    if nanoseconds is not None and nanoseconds < 0:
        raise vm.error("IllegalArgumentException", "timeout value is negative")
    if vm.read(vm.world.thread, "interrupted"):
        vm.write(vm.world.thread, "interrupted", 0)
        raise vm.error("InterruptedException", "sleep interrupted")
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
    _sleep(vm, milliseconds * _MILLISECOND or None)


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


def _stream_setter(name: str) -> Native:
    return lambda vm, stream: vm.heap.store("L", vm.static_address("java/lang/System", name), stream)


def keep(vm: JdkRuntime, resource: object) -> int:
    """The number by which the library will know it."""
    number = max(vm.world.resources, default=0) + _FIRST_RESOURCE
    vm.world.resources[number] = resource
    return number


def _descriptor(vm: JdkRuntime, stream: int) -> int:
    number: int = vm.read(vm.read(stream, "fd"), "fd")
    if number < 0:
        raise vm.error("java/io/IOException", "Stream Closed")
    return number


def _write(vm: JdkRuntime, stream: int, data: bytes) -> None:
    number = _descriptor(vm, stream)
    if number not in vm.world.resources:
        vm.world.resources[number] = codecs.getincrementaldecoder("utf-8")("replace")
    (vm.stdout if number == 1 else vm.stderr).write(vm.world.resources[number].decode(data))


def _home_file(vm: JdkRuntime, path: int, native: str) -> bytes | None:
    """The library may look in its own folder. A program that looks elsewhere is stopped."""
    name = vm.text(path)
    if not name.startswith(_HOME):
        raise Unsupported(f"the native method java/io/{native} for {name}, and the runtime has no files")
    name = name.removeprefix(_HOME)
    return vm.library.resource(name) if name in HOME_FILES else _SETTINGS.get(name)


def _open(vm: JdkRuntime, stream: int, path: int) -> None:
    if (data := _home_file(vm, path, "FileInputStream.open0")) is None:
        raise vm.error("java/io/FileNotFoundException", f"{vm.text(path)} (No such file or directory)")
    vm.write(vm.read(stream, "fd"), "fd", keep(vm, io.BytesIO(data)))


def _file_attributes(vm: JdkRuntime, this: int, file: int) -> int:
    data = _home_file(vm, vm.read(file, "path"), "UnixFileSystem.getBooleanAttributes0")
    return 0 if data is None else _EXISTS_AS_FILE


def _source(vm: JdkRuntime, stream: int) -> io.BytesIO:
    """Standard input is read to its end first, so that how it arrives changes no count."""
    number = _descriptor(vm, stream)
    if number not in vm.world.resources:
        vm.world.resources[number] = io.BytesIO(vm.stdin.read() if vm.stdin else b"")
    source: io.BytesIO = vm.world.resources[number]
    return source


def _read_bytes(vm: JdkRuntime, stream: int, array: int, start: int, length: int) -> int:
    vm.span(array, start, length)
    data = _source(vm, stream).read(length)
    vm.heap.arena[vm.span(array, start, len(data))] = data
    return len(data) or -bool(length)


def _available(vm: JdkRuntime, stream: int) -> int:
    source = _source(vm, stream)
    return len(source.getvalue()) - source.tell()


def _skip(vm: JdkRuntime, stream: int, count: int) -> int:
    return len(_source(vm, stream).read(max(count, 0)))


def _heap_size(vm: JdkRuntime, this: int) -> int:
    return len(vm.heap.arena)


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
_INPUT: dict[str, Native] = {
    "available0": _available,
    "length0": lambda vm, this: len(_source(vm, this).getvalue()),
    "open0": _open,
    "position0": lambda vm, this: _source(vm, this).tell(),
    "read0": lambda vm, this: next(iter(_source(vm, this).read(1)), -1),
    "readBytes": _read_bytes,
    "skip0": _skip,
}
_OUTPUT: dict[str, Native] = {
    "write": lambda vm, this, byte, appends: _write(vm, this, bytes([byte & 0xFF])),
    "writeBytes": lambda vm, this, array, start, length, appends: _write(
        vm, this, vm.heap.arena[vm.span(array, start, length)]
    ),
}
_SYSTEM: dict[str, Native] = {
    **{f"set{name.title()}0": _stream_setter(name) for name in ("in", "out", "err")},
    "currentTimeMillis": lambda vm: _now(vm) // _MILLISECOND,
    "nanoTime": _now,
}
_RUNTIME: dict[str, Native] = {
    "availableProcessors": always(1),
    "freeMemory": _heap_size,
    "maxMemory": _heap_size,
    "totalMemory": _heap_size,
}

NATIVES: dict[str, Native] = {
    **of_class(
        "java/lang/Thread",
        _THREAD,
        idle="clearInterruptEvent ensureMaterializedForStackWalk findScopedValueBindings interrupt0 "
        "setNativeName setPriority0 yield yield0",
    ),
    **of_class("java/lang/Object", {"notify": _notify, "notifyAll": _notify, "wait": _wait, "wait0": _wait}),
    **of_class("java/lang/Runtime", _RUNTIME, idle="gc"),
    **of_class("java/lang/Shutdown", {"halt0": natives.NATIVES["lang/System.exit"]}, idle="beforeHalt"),
    **of_class("java/lang/System", _SYSTEM),
    **of_class("java/io/FileInputStream", _INPUT, idle="isRegularFile0"),
    **of_class("java/io/Console", {}, idle="encoding istty ttyStatus"),
    **of_class("java/io/FileOutputStream", _OUTPUT),
    **of_class(
        "java/io/FileDescriptor",
        {"getHandle": always(-1), "close0": lambda vm, this: vm.write(this, "fd", -1)},
        idle="getAppend",
    ),
    **of_class(
        "java/security/AccessController",
        {},
        idle="ensureMaterializedForStackWalk getInheritedAccessControlContext getProtectionDomain "
        "getStackAccessControlContext",
    ),
    **of_class(
        "jdk/internal/misc/CDS",
        {},
        idle="getCDSConfigStatus getRandomSeedForDumping initializeFromArchive isDumpingArchive0 "
        "isDumpingClassList0 isSharingEnabled0",
    ),
    **of_class("jdk/internal/misc/Unsafe", {"park": _park, "unpark": _unpark}),
    **of_class(
        "jdk/internal/misc/VM",
        {"getNanoTimeAdjustment": lambda vm, seconds: _now(vm) - seconds * _SECOND},
        idle="initialize",
    ),
    "java/lang/ProcessEnvironment.environ": lambda vm: vm.array_of("[B", []),
    "java/io/UnixFileSystem.getBooleanAttributes0": _file_attributes,
    "sun/nio/fs/UnixNativeDispatcher.getcwd": lambda vm: vm.new_bytes(b"/"),
    "sun/nio/fs/UnixNativeDispatcher.init": nothing,
    "java/lang/ProcessImpl.init": nothing,
    **{f"java/net/{it}.init": nothing for it in ("DatagramPacket", "Inet4Address", "Inet6Address")},
    **of_class("java/net/InetAddress", {"isIPv4Available": always(1)}, idle="init isIPv6Supported"),
    "java/net/InetAddressImplFactory.isIPv6Supported": nothing,
    "jdk/internal/misc/ScopedMemoryAccess.closeScope0": nothing,
    "jdk/internal/vm/ContinuationSupport.isSupported0": nothing,
    "java/lang/ref/Finalizer.isFinalizationEnabled": nothing,
    "jdk/internal/misc/PreviewFeatures.isPreviewEnabled": nothing,
    "jdk/internal/perf/Perf.createLong": lambda vm, *description: vm.call_named(
        "java/nio/ByteBuffer", "allocate", "(I)Ljava/nio/ByteBuffer;", 8
    ),
}
