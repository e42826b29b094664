"""The native methods of Unsafe.

An address is a reference plus an offset. Statics and memory outside the heap are in the arena too, so their
base is null and their offset is their address.
"""

from struct import Struct
from typing import Any

from lab.compiler.classfile.structures import ABSTRACT
from lab.compiler.model.layout import ARRAY_ELEMENTS, SIZE_OF, THREAD_STATE_SIZE
from lab.compiler.vm.activations import Throw
from lab.compiler.vm.heap import FORMAT_OF
from lab.compiler.vm.jdk.members import field_of
from lab.compiler.vm.jdk.runtime import JdkRuntime
from lab.compiler.vm.jdk.tables import always, of_class
from lab.compiler.vm.natives import Native
from lab.compiler.vm.objects import KEYWORDS, java_name

_BLOCK_HEADER = 16
"""Before a block outside the heap. It holds the block's size."""


def _span(vm: JdkRuntime, address: int, size: int) -> slice:
    if size and not THREAD_STATE_SIZE <= address <= len(vm.heap.arena) - size:
        raise vm.error("InternalError", "a fault occurred in an unsafe memory access operation")
    return slice(address, address + size)


def _accesses(word: str, letter: str) -> dict[str, Native]:
    layout = Struct("<" + FORMAT_OF[letter])

    def get(vm: JdkRuntime, this: int, base: int, offset: int) -> Any:
        return layout.unpack(vm.heap.arena[_span(vm, base + offset, layout.size)])[0]

    def put(vm: JdkRuntime, this: int, base: int, offset: int, value: Any) -> None:
        vm.heap.arena[_span(vm, base + offset, layout.size)] = layout.pack(value)

    def exchange(vm: JdkRuntime, this: int, base: int, offset: int, expected: int, value: int) -> Any:
        if (old := get(vm, this, base, offset)) == expected:
            put(vm, this, base, offset, value)
        return old

    def swap(vm: JdkRuntime, this: int, base: int, offset: int, expected: int, value: int) -> int:
        return int(exchange(vm, this, base, offset, expected, value) == expected)

    plain = {
        f"{verb}{word}{order}": it for verb, it in (("get", get), ("put", put)) for order in ("", "Volatile")
    }
    return {**plain, f"compareAndExchange{word}": exchange, f"compareAndSet{word}": swap}


def _named_offset(vm: JdkRuntime, this: int, mirror: int, name: int) -> int:
    for field in vm.mirrored[mirror].fields.values():
        if field.info.name == vm.text(name):
            return field.offset
    raise vm.error("InternalError", vm.text(name))


def _static_offset(vm: JdkRuntime, this: int, reflected: int) -> int:
    field = field_of(vm, reflected)
    return vm.statics(field.holder) + field.offset


def _allocate_instance(vm: JdkRuntime, this: int, mirror: int) -> int:
    klass = vm.mirrored.get(vm.not_null(mirror))
    if not klass or klass.file.access & ABSTRACT:
        raise vm.error("InstantiationException", java_name(klass) if klass else None)
    return vm.new(vm.initialize(klass))


def _allocate(vm: JdkRuntime, this: int, size: int) -> int:
    block = vm.heap.reserve(_BLOCK_HEADER + size)
    vm.heap.store("J", block, size)
    return block + _BLOCK_HEADER


def _reallocate(vm: JdkRuntime, this: int, old: int, size: int) -> int:
    new = _allocate(vm, this, size)
    _copy(vm, this, 0, old, 0, new, min(size, vm.heap.load("J", old - _BLOCK_HEADER)))
    return new


def _fill(vm: JdkRuntime, this: int, base: int, offset: int, size: int, value: int) -> None:
    where = _span(vm, base + offset, size)
    vm.heap.arena[where] = bytes([value & 0xFF]) * size


def _copy(
    vm: JdkRuntime, this: int, source: int, start: int, target: int, to: int, size: int, unit: int = 1
) -> None:
    """The bytes of each `unit` are reversed."""
    data = vm.heap.arena[_span(vm, source + start, size)]
    if unit > 1:
        data = b"".join(data[at : at + unit][::-1] for at in range(0, size, unit))
    vm.heap.arena[_span(vm, target + to, size)] = data


def _throw(vm: JdkRuntime, this: int, exception: int) -> None:
    raise Throw(vm.not_null(exception))


def _ensure_initialized(vm: JdkRuntime, this: int, mirror: int) -> None:
    if klass := vm.mirrored.get(mirror):
        vm.initialize(klass)


_WORDS = {word.title(): letter for letter, word in KEYWORDS.items() if letter != "V"} | {"Reference": "L"}
_METHODS: dict[str, Native] = {
    **{name: native for word, letter in _WORDS.items() for name, native in _accesses(word, letter).items()},
    "allocateInstance": _allocate_instance,
    "allocateMemory0": _allocate,
    "arrayBaseOffset0": always(ARRAY_ELEMENTS),
    "arrayIndexScale0": lambda vm, this, mirror: SIZE_OF[vm.mirrored[mirror].name[1]],
    "copyMemory0": _copy,
    "copySwapMemory0": _copy,
    "ensureClassInitialized0": _ensure_initialized,
    "objectFieldOffset0": lambda vm, this, reflected: field_of(vm, reflected).offset,
    "objectFieldOffset1": _named_offset,
    "reallocateMemory0": _reallocate,
    "setMemory0": _fill,
    "shouldBeInitialized0": lambda vm, this, mirror: int(
        not vm.initializer.is_initialized(vm.mirrored[mirror])
    ),
    "staticFieldOffset0": _static_offset,
    "throwException": _throw,
}

NATIVES = of_class(
    "jdk/internal/misc/Unsafe", _METHODS, idle="freeMemory0 fullFence loadFence staticFieldBase0 storeFence"
)
