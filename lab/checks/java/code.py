"""Assembles one method: instructions, labels, local variables and exception handlers."""

import struct
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Protocol

from lab.checks.java.opcodes import ENDINGS, OPCODES
from lab.checks.java.pool import Pool
from lab.checks.java.types import prefix, slots

_SPARE_SLOTS = 4
"""Enough for the copies that any one node makes on the stack."""


class Value(Protocol):
    @property
    def type(self) -> str: ...

    def emit(self, code: "Code") -> None: ...


@dataclass
class Label:
    position: int = -1
    is_used: bool = False


@dataclass
class Region:
    """Code that handlers cover. `on_exit` emits what a jump out of it must do first."""

    on_exit: Callable[[], None]
    edges: list[int] = field(default_factory=list)
    """Where it starts and stops, in turn."""


class Code:
    """Instructions that cannot be reached are dropped."""

    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self.mnemonics: list[str] = []
        self.regions: list[Region] = []
        self.loops: dict[str, tuple[Label, Label, int]] = {}
        """By name: where `continue` and `break` go, and how many regions are around the loop."""
        self._bytes = bytearray()
        self._is_reachable = True
        self._jumps: list[tuple[int, str, int, Label]] = []
        self._handlers: list[bytes] = []
        self._locals: dict[str, int] = {}
        self._free_local = self._max_locals = self._depth = self._max_depth = 0

    def op(self, name: str, layout: str = "", *operands: int) -> None:
        if self._is_reachable:
            self.mnemonics.append(name)
            self._bytes.append(OPCODES[name])
            if layout:
                self._bytes += struct.pack(f">{layout}", *operands)
            self._is_reachable = name not in ENDINGS

    def push(self, *values: Value, above: int = 0) -> None:
        """Emit the operands of the next instruction, above so many slots that the caller has filled."""
        start = self._depth
        self._depth += above
        for value in values:
            value.emit(self)
            self._depth += slots(value.type)
        self._max_depth = max(self._max_depth, self._depth)
        self._depth = start

    def jump(self, name: str, target: Label) -> None:
        if self._is_reachable:
            self.op(name)
            self._offset("h", len(self._bytes) - 1, target)

    def switch(self, cases: Mapping[int, Label], default: Label) -> None:
        if not self._is_reachable:
            return
        origin, keys = len(self._bytes), sorted(cases)
        is_dense = keys[-1] - keys[0] < 2 * len(keys)
        self.op("tableswitch" if is_dense else "lookupswitch")
        self._bytes += bytes(-len(self._bytes) % 4)
        self._offset("i", origin, default)
        self._bytes += struct.pack(">ii", keys[0], keys[-1]) if is_dense else struct.pack(">i", len(keys))
        for key in range(keys[0], keys[-1] + 1) if is_dense else keys:
            self._bytes += b"" if is_dense else struct.pack(">i", key)
            self._offset("i", origin, cases.get(key, default))

    def place(self, label: Label) -> Label:
        label.position = len(self._bytes)
        self._is_reachable |= label.is_used
        return label

    def declare(self, name: str, type: str) -> None:
        self._locals[name] = self._free_local
        self._free_local += slots(type)
        self._max_locals = max(self._max_locals, self._free_local)

    def local(self, verb: str, name: str, type: str) -> None:
        """`verb` is load or store."""
        self.op(prefix(type) + verb, "B", self._locals[name])

    def increment(self, name: str, amount: int) -> None:
        if -128 <= amount < 128:
            self.op("iinc", "Bb", self._locals[name], amount)
        else:
            self.op("wide", "BHh", OPCODES["iinc"], self._locals[name], amount)

    @contextmanager
    def scope(self) -> Iterator[None]:
        """Later variables take the slots of those declared inside, as with javac."""
        free, names = self._free_local, dict(self._locals)
        yield
        self._free_local, self._locals = free, names

    @contextmanager
    def region(self, on_exit: Callable[[], None] = lambda: None) -> Iterator[Region]:
        self.regions.append(region := Region(on_exit, [len(self._bytes)]))
        yield region
        self.regions.pop().edges.append(len(self._bytes))

    @contextmanager
    def leaving(self, depth: int) -> Iterator[None]:
        """For a jump out of all regions but the outermost `depth`. No region covers its own exit."""
        left = []
        while len(self.regions) > depth:
            left.append(region := self.regions.pop())
            region.edges.append(len(self._bytes))
            region.on_exit()
        yield
        for region in reversed(left):
            region.edges.append(len(self._bytes))
            self.regions.append(region)

    def handler(self, region: Region, caught: str | None) -> None:
        """Start here the code that gets the region's exceptions of that class, or all of them."""
        for start, end in zip(region.edges[::2], region.edges[1::2], strict=True):
            if start < end:
                index = self.pool.type(caught) if caught else 0
                self._handlers.append(struct.pack(">4H", start, end, len(self._bytes), index))
                self._is_reachable = True

    def __bytes__(self) -> bytes:
        """The body of a Code attribute."""
        for position, layout, origin, target in self._jumps:
            struct.pack_into(layout, self._bytes, position, target.position - origin)
        sizes = struct.pack(">HHI", self._max_depth + _SPARE_SLOTS, self._max_locals, len(self._bytes))
        handlers = struct.pack(">H", len(self._handlers)) + b"".join(self._handlers)
        return sizes + self._bytes + handlers + struct.pack(">H", 0)

    def _offset(self, layout: str, origin: int, target: Label) -> None:
        target.is_used = True
        self._jumps.append((len(self._bytes), f">{layout}", origin, target))
        self._bytes += bytes(struct.calcsize(layout))
