"""Native methods of the standard streams, and of the few files that the library reads from its own folder."""

import codecs
import io

from lab.compiler.classfile.library import HOME_FILES
from lab.compiler.vm.jdk.runtime import JdkRuntime
from lab.compiler.vm.jdk.tables import always, of_class
from lab.compiler.vm.natives import Native
from lab.compiler.vm.objects import Unsupported

_HOME = "/jdk/"
_SETTINGS = {"conf/logging.properties": b"handlers=java.util.logging.ConsoleHandler"}
_EXISTS_AS_FILE = 3


def _stream_setter(name: str) -> Native:
    return lambda vm, stream: vm.heap.store("L", vm.static_address("java/lang/System", name), stream)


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
    vm.write(vm.read(stream, "fd"), "fd", vm.world.keep(io.BytesIO(data)))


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
NATIVES: dict[str, Native] = {
    **of_class("java/io/FileInputStream", _INPUT, idle="isRegularFile0"),
    **of_class("java/io/Console", {}, idle="encoding istty ttyStatus"),
    **of_class("java/io/FileOutputStream", _OUTPUT),
    **of_class(
        "java/io/FileDescriptor",
        {"getHandle": always(-1), "close0": lambda vm, this: vm.write(this, "fd", -1)},
        idle="getAppend",
    ),
    "java/io/UnixFileSystem.getBooleanAttributes0": _file_attributes,
    **{f"java/lang/System.set{name.title()}0": _stream_setter(name) for name in ("in", "out", "err")},
}
