"""The native methods of java.util.zip, on the zlib that Python has."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from lab.compiler.model.numerics import to_int, to_long
from lab.compiler.vm.jdk.runtime import JdkRuntime
from lab.compiler.vm.jdk.tables import of_class
from lab.compiler.vm.natives import Native
from lab.compiler.vm.objects import Unsupported

_FINISHED, _NEEDS_DICTIONARY = 1 << 62, 1 << 63
"""In a result, above the 31 bits of the bytes read and the 31 of those written."""
_HAS_DICTIONARY, _HEADER_WITH_DICTIONARY = 0x20, 6
"""A flag in a stream's second byte, and the length of a header that has it."""


@dataclass
class _Stream:
    make: partial[Any]
    codec: Any = None
    is_finished: bool = False
    waiting: bytes = b""
    """Output for which there was no room."""
    last_flush: int = 0
    checksum: int = 1
    """Of the data so far, or of the dictionary until the data starts. A raw stream has none."""
    has_data: bool = False
    dictionary: bytes = b""
    header: bytes = b""
    """As much of its start as an Inflater has read."""

    @property
    def is_raw(self) -> bool:
        return bool(self.make.keywords["wbits"] < 0)

    def add_to_checksum(self, data: bytes) -> None:
        if not self.is_raw:
            self.checksum = zlib.adler32(data, self.checksum if self.has_data else 1)
        self.has_data |= bool(data)


def _open(vm: JdkRuntime, make: partial[Any]) -> int:
    return vm.world.keep(_Stream(make, make()))


def _new_deflater(vm: JdkRuntime, level: int, strategy: int, is_raw: int) -> int:
    return _open(vm, partial(zlib.compressobj, level=level, wbits=-15 if is_raw else 15, strategy=strategy))


def _reset(vm: JdkRuntime, number: int) -> None:
    make = vm.world.resources[number].make
    vm.world.resources[number] = _Stream(make, make())


def _deliver(vm: JdkRuntime, stream: _Stream, read: int, target: slice) -> int:
    room = target.stop - target.start
    data, stream.waiting = stream.waiting[:room], stream.waiting[room:]
    vm.heap.arena[target.start : target.start + len(data)] = data
    return read | len(data) << 31 | _FINISHED * (stream.is_finished and not stream.waiting)


def _deflate(vm: JdkRuntime, stream: _Stream, data: bytes, target: slice, flush: int, settings: int) -> int:
    if settings & 1:
        if stream.has_data:
            raise Unsupported("to change a Deflater's settings in the middle of its stream")
        stream.make = partial(stream.make, level=settings >> 3, strategy=settings >> 1 & 3)
        stream.codec = stream.make(zdict=stream.dictionary) if stream.dictionary else stream.make()
    if stream.is_finished:
        return _deliver(vm, stream, 0, target)
    stream.waiting += stream.codec.compress(data)
    stream.add_to_checksum(data)
    if flush and (data or flush != stream.last_flush):
        stream.waiting += stream.codec.flush(flush)
    stream.last_flush, stream.is_finished = flush, flush == zlib.Z_FINISH
    return _deliver(vm, stream, len(data), target)


def _inflate(vm: JdkRuntime, stream: _Stream, data: bytes, target: slice) -> int:
    header = (stream.header + data)[:_HEADER_WITH_DICTIONARY]
    if _asks_for_dictionary(stream, header):  # Python's zlib would give up on the stream.
        read = len(header) - len(stream.header)
        stream.header, stream.checksum = header, int.from_bytes(header[2:])
        return to_long(read | _NEEDS_DICTIONARY)
    read, codec = 0, stream.codec
    if not (stream.is_finished or stream.waiting):
        try:  # To Python's zlib, no room would mean no limit.
            stream.waiting = codec.decompress(data, max(target.stop - target.start, 1))
        except zlib.error as error:
            raise vm.error("java/util/zip/DataFormatException", str(error).rpartition(": ")[2]) from None
        read = len(data) - len(codec.unused_data if codec.eof else codec.unconsumed_tail)
        stream.header, stream.is_finished = header[: len(stream.header) + read], codec.eof
        stream.add_to_checksum(stream.waiting)
    return _deliver(vm, stream, read, target)


def _asks_for_dictionary(stream: _Stream, header: bytes) -> bool:
    is_whole = not stream.is_raw and len(header) == _HEADER_WITH_DICTIONARY
    is_valid = is_whole and int.from_bytes(header[:2]) % 31 == 0
    return is_valid and bool(header[1] & _HAS_DICTIONARY) and not stream.dictionary


def _set_dictionary(vm: JdkRuntime, number: int, *place: int) -> None:
    stream, dictionary = vm.world.resources[number], vm.heap.arena[_span(vm, *place)]
    is_asked = _asks_for_dictionary(stream, stream.header)
    checksum = 1 if stream.is_raw else zlib.adler32(dictionary)
    if stream.has_data or (is_asked and checksum != stream.checksum):
        raise vm.error("IllegalArgumentException")
    stream.dictionary, stream.codec, stream.checksum = dictionary, stream.make(zdict=dictionary), checksum
    if is_asked:
        stream.codec.decompress(stream.header)


def _span(vm: JdkRuntime, *place: int) -> slice:
    """Of an array, a start and a length, or of a direct buffer's address and a length."""
    return vm.span(*place) if len(place) == 3 else slice(place[0], place[0] + place[1])


def _on_arrays_and_buffers(verb: str, function: Native) -> dict[str, Native]:
    def native(source: int, target: int, vm: JdkRuntime, this: int, number: int, *rest: int) -> Any:
        data, room = vm.heap.arena[_span(vm, *rest[:source])], _span(vm, *rest[source : source + target])
        return function(vm, vm.world.resources[number], data, room, *rest[source + target :])

    widths = {"Bytes": 3, "Buffer": 2}
    return {f"{verb}{a}{b}": partial(native, widths[a], widths[b]) for a in widths for b in widths}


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
    "setDictionary": _set_dictionary,
    "setDictionaryBuffer": _set_dictionary,
}

NATIVES: dict[str, Native] = {
    **of_class("java/util/zip/Adler32", _checksums(zlib.adler32, "")),
    **of_class("java/util/zip/CRC32", _checksums(zlib.crc32, "0")),
    **of_class("java/util/zip/Deflater", _STREAM | _on_arrays_and_buffers("deflate", _deflate)),
    **of_class("java/util/zip/Inflater", _STREAM | _on_arrays_and_buffers("inflate", _inflate)),
    "java/util/zip/Deflater.init": _new_deflater,
    "java/util/zip/Inflater.init": lambda vm, is_raw: _open(
        vm, partial(zlib.decompressobj, wbits=-15 if is_raw else 15)
    ),
}
