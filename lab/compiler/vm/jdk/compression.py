"""The native methods of java.util.zip, on the zlib that Python has."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from lab.compiler.model.numerics import to_int, to_long
from lab.compiler.vm.jdk.host import keep
from lab.compiler.vm.jdk.language import of_class
from lab.compiler.vm.jdk.runtime import JdkRuntime
from lab.compiler.vm.natives import Native
from lab.compiler.vm.objects import Unsupported

_FINISHED = 1 << 62
"""In a result, above the 31 bits of the bytes read and the 31 of those written."""


@dataclass
class _Stream:
    make: Callable[[], Any]
    codec: Any = None
    is_finished: bool = False
    waiting: bytes = b""
    """Output for which there was no room."""
    last_flush: int = 0
    checksum: int = 1


def _open(vm: JdkRuntime, make: Callable[[], Any]) -> int:
    return keep(vm, _Stream(make, make()))


def _new_deflater(vm: JdkRuntime, level: int, strategy: int, is_raw: int) -> int:
    return _open(vm, partial(zlib.compressobj, level, wbits=-15 if is_raw else 15, strategy=strategy))


def _reset(vm: JdkRuntime, number: int) -> None:
    make = vm.world.resources[number].make
    vm.world.resources[number] = _Stream(make, make())


def _deliver(vm: JdkRuntime, stream: _Stream, read: int, target: int, to: int, room: int) -> int:
    data, stream.waiting = stream.waiting[:room], stream.waiting[room:]
    vm.heap.arena[vm.span(target, to, len(data))] = data
    return read | len(data) << 31 | _FINISHED * (stream.is_finished and not stream.waiting)


def _deflate(vm: JdkRuntime, this: int, number: int, source: int, start: int, length: int, *rest: int) -> int:
    target, to, room, flush, settings = rest
    stream, data = vm.world.resources[number], vm.heap.arena[vm.span(source, start, length)]
    if settings & 1:
        if stream.checksum != 1:
            raise Unsupported("to change a Deflater's settings in the middle of its stream")
        stream.make = partial(
            zlib.compressobj, settings >> 3, **stream.make.keywords | {"strategy": settings >> 1 & 3}
        )
        stream.codec = stream.make()
    if stream.is_finished:
        return _deliver(vm, stream, 0, target, to, room)
    stream.waiting += stream.codec.compress(data)
    stream.checksum = zlib.adler32(data, stream.checksum)
    if flush and (data or flush != stream.last_flush):
        stream.waiting += stream.codec.flush(flush)
    stream.last_flush, stream.is_finished = flush, flush == zlib.Z_FINISH
    return _deliver(vm, stream, length, target, to, room)


def _inflate(vm: JdkRuntime, this: int, number: int, source: int, start: int, length: int, *rest: int) -> int:
    target, to, room = rest
    stream, read = vm.world.resources[number], 0
    if room and not stream.is_finished:
        codec = stream.codec
        try:
            stream.waiting = codec.decompress(vm.heap.arena[vm.span(source, start, length)], room)
        except zlib.error as error:
            raise vm.error("java/util/zip/DataFormatException", str(error).rpartition(": ")[2]) from None
        read = length - len(codec.unused_data if codec.eof else codec.unconsumed_tail)
        stream.is_finished, stream.checksum = codec.eof, zlib.adler32(stream.waiting, stream.checksum)
    return to_long(_deliver(vm, stream, read, target, to, room))


def _checksums(function: Callable[[bytes, int], int], suffix: str) -> dict[str, Native]:
    def of_byte(vm: JdkRuntime, value: int, byte: int) -> int:
        return to_int(function(bytes([byte & 0xFF]), value))

    def of_array(vm: JdkRuntime, value: int, array: int, start: int, length: int) -> int:
        return to_int(function(vm.heap.arena[vm.span(array, start, length)], value))

    def of_memory(vm: JdkRuntime, value: int, address: int, start: int, length: int) -> int:
        return to_int(function(vm.heap.arena[address + start : address + start + length], value))

    return {"update": of_byte, f"updateBytes{suffix}": of_array, f"updateByteBuffer{suffix}": of_memory}


_STREAM: dict[str, Native] = {
    "end": lambda vm, number: vm.world.resources.pop(number),
    "getAdler": lambda vm, number: to_int(vm.world.resources[number].checksum),
    "reset": _reset,
}

NATIVES: dict[str, Native] = {
    **of_class("java/util/zip/Adler32", _checksums(zlib.adler32, "")),
    **of_class("java/util/zip/CRC32", _checksums(zlib.crc32, "0")),
    **of_class("java/util/zip/Deflater", _STREAM | {"deflateBytesBytes": _deflate, "init": _new_deflater}),
    **of_class("java/util/zip/Inflater", _STREAM | {"inflateBytesBytes": _inflate}),
    "java/util/zip/Inflater.init": lambda vm, is_raw: _open(
        vm, partial(zlib.decompressobj, -15 if is_raw else 15)
    ),
}
