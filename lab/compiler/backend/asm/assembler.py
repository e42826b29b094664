"""Encodes x86-64 instructions, and links them with the shortest jumps that reach.

Code is collected in *runs*: instructions that always execute together, between a label, jump or call and the
next. Linking may put a counter before each run, which is how executed instructions are counted exactly.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate
from operator import add
from struct import pack
from typing import NamedTuple

from lab.compiler.model.abi import HEAP, RSP, CompiledCode, Site, Symbol

OVERFLOW, NO_OVERFLOW, BELOW, ABOVE_EQUAL, EQUAL, NOT_EQUAL, BELOW_EQUAL, ABOVE = range(8)
PARITY, NO_PARITY, LESS, GREATER_EQUAL, LESS_EQUAL, GREATER = range(10, 16)
ALWAYS = -1
"""Condition codes. Flipping the lowest bit negates one."""

ADD, OR, AND, SUB, XOR, CMP = 0, 1, 4, 5, 6, 7
"""The opcode extensions of the arithmetic group."""
GROUP = {"add": ADD, "sub": SUB, "and": AND, "or": OR, "xor": XOR}

# Keeps the flags: push rax; mov rax, [r15 + counter]; lea rax, [rax + 1]; mov [r15 + counter], rax; pop rax
_COUNT = bytes.fromhex("50 498b87 00000000 488d4001 498987 00000000 58")
_COUNT_RELOCATIONS = (4, 15)


class Memory(NamedTuple):
    """`[base + (scaled << scale) + offset + symbol]`"""

    base: int
    scaled: int | None = None
    scale: int = 0
    offset: int = 0
    symbol: Symbol | None = None


def in_arena(offset: int, reference: int | None = None, symbol: Symbol | None = None) -> Memory:
    return Memory(HEAP, reference, 0, offset, symbol)


class Immediate(NamedTuple):
    value: int
    symbol: Symbol | None = None

    @property
    def is_byte(self) -> bool:
        return self.symbol is None and -128 <= self.value < 128


class Label:
    run = -1


class _Run:
    instructions = 0
    jump: tuple[int, Label] | None = None
    cases: list[Label] | None = None
    site: Site | None = None
    landing: Label | None = None
    block: int | None = None

    def __init__(self) -> None:
        self.code = bytearray()
        self.relocations: list[tuple[int, Symbol]] = []


class Assembler:
    def __init__(self) -> None:
        self._runs = [_Run()]
        self._first_stub: int | None = None

    def raw(self, code: bytes) -> None:
        """One instruction, or its first bytes."""
        run = self._runs[-1]
        run.code += code
        run.instructions += 1

    @contextmanager
    def uncounted(self) -> Iterator[None]:
        """For instructions that only observe the others."""
        run = self._runs[-1]
        before = run.instructions
        yield
        run.instructions = before

    def op(self, opcode: int, register: int, operand: int | Memory, size: int = 4, prefix: int = 0) -> None:
        """An instruction with a ModRM byte. `opcode` may have the escape 0F in its high byte.

        `register` may be an opcode extension. `size` is in bytes, and of the smaller operand.
        """
        rex = (0x48 if size == 8 else 0) | (0x44 if register & 8 else 0)
        if size == 1 and (register >= RSP or (isinstance(operand, int) and operand >= RSP)):
            rex |= 0x40  # Without it, these numbers mean ah, ch, dh and bh.
        if isinstance(operand, int):
            base, index, mode = operand, None, 3
        else:
            base, index, scale, offset, symbol = operand
            mode = 2 if symbol or not -128 <= offset < 128 else 1 if offset or base & 7 == 5 else 0
        rex |= (0x41 if base & 8 else 0) | (0x42 if index and index & 8 else 0)

        run = self._runs[-1]
        run.instructions += 1
        code = run.code
        if prefix:
            code.append(prefix)
        if rex:
            code.append(rex)
        if opcode >> 8:
            code.append(opcode >> 8)
        code.append(opcode & 0xFF)
        if mode == 3 or (index is None and base & 7 != RSP):
            code.append(mode << 6 | (register & 7) << 3 | base & 7)
        else:
            code.append(mode << 6 | (register & 7) << 3 | RSP)
            code.append(scale << 6 | (RSP if index is None else index & 7) << 3 | base & 7)
        if mode == 1:
            code.append(offset & 0xFF)
        elif mode == 2:
            self.immediate((offset, symbol), 4)

    def immediate(self, number: tuple[int, Symbol | None], size: int) -> None:
        run, (value, symbol) = self._runs[-1], number
        if symbol:
            run.relocations.append((len(run.code), symbol))
        run.code += (value & (1 << 8 * size) - 1).to_bytes(size, "little")

    def arithmetic(
        self, operation: int, target: int | Memory, source: int | Memory | Immediate, size: int = 4
    ) -> None:
        if isinstance(source, int):
            self.op(operation << 3 | 1, source, target, size)
        elif isinstance(source, Memory):
            assert isinstance(target, int)
            self.op(operation << 3 | 3, target, source, size)
        else:
            self.op(0x80 if size == 1 else 0x83 if source.is_byte else 0x81, operation, target, size)
            self.immediate(source, 1 if source.is_byte else 4)

    def move(self, target: int, source: int | Memory, size: int = 4) -> None:
        if target != source:
            self.op(0x8B, target, source, size)

    def move_number(self, target: int, number: Immediate) -> None:
        """`number` is all 64 bits. This may change the flags."""
        if number == (0, None):
            self.arithmetic(XOR, target, target)
        elif -(1 << 31) <= number.value < 0:
            self.op(0xC7, 0, target, 8)
            self.immediate(number, 4)
        else:
            is_wide = not 0 <= number.value < 1 << 32
            rex = (0x48 if is_wide else 0) | (0x41 if target & 8 else 0)
            self.raw(bytes([rex, 0xB8 | target & 7] if rex else [0xB8 | target]))
            self.immediate(number, 8 if is_wide else 4)

    def test(self, register: int, operand: int | Memory, size: int = 4) -> None:
        self.op(0x85, register, operand, size)

    def move_if(self, condition: int, target: int, source: int, size: int = 4) -> None:
        self.op(0x0F40 | condition, target, source, size)

    def set_if(self, condition: int, target: int) -> None:
        self.op(0x0F90 | condition, 0, target, 1)

    def jump(self, label: Label, condition: int = ALWAYS) -> None:
        run = self._runs[-1]
        run.jump = condition, label
        run.instructions += 1
        self._runs.append(_Run())

    def jump_through(self, cases: list[Label], index: int) -> None:
        """The table goes in the arena when the code is installed, so the code holds only instructions."""
        self.op(0xFF, 4, Memory(HEAP, index, 3, 0, Symbol("cases")))
        self._runs[-1].cases = cases
        self._runs.append(_Run())

    def call(self, cell: Memory, site: Site, landing: Label | None = None) -> None:
        self.op(0xFF, 2, cell)
        self._runs[-1].site, self._runs[-1].landing = site, landing
        self._runs.append(_Run())

    def bind(self, label: Label, block: int | None = None) -> None:
        label.run = self._start_run()
        self._runs[-1].block = block

    def end_blocks(self) -> None:
        self._first_stub = self._start_run()

    def _start_run(self) -> int:
        """The last one will do if nothing is in it yet."""
        if self._runs[-1].code or self._runs[-1].block is not None:
            self._runs.append(_Run())
        return len(self._runs) - 1

    def link(self, counting: bool = False) -> CompiledCode:
        runs = self._runs
        counted = [counting and bool(run.instructions or run.block is not None) for run in runs]
        bodies = [len(run.code) + len(_COUNT) * count for run, count in zip(runs, counted, strict=True)]
        starts, jump_sizes = self._relax(bodies)
        linked = CompiledCode(b"", [], {}, {}, [], {})
        code, block = bytearray(), None
        for number, run in enumerate(runs):
            if counted[number]:
                _add_counter(linked, run, len(code))
                code += _COUNT
            start = len(code)
            for at, symbol in run.relocations:
                linked.relocations.append((start + at, symbol))
            code += run.code
            if run.jump:
                code += _jump(run.jump[0], starts[run.jump[1].run] - starts[number + 1], jump_sizes[number])
            elif run.site:
                linked.sites[len(code)] = run.site
                if run.landing:
                    linked.landings[len(code)] = starts[run.landing.run]
            elif run.cases:
                offsets = tuple(starts[label.run] for label in run.cases)
                linked.relocations[-1] = linked.relocations[-1][0], Symbol("cases", offsets)
            block = None if number == self._first_stub else block if run.block is None else run.block
            if block is not None:
                linked.blocks[block] = linked.blocks.get(block, b"") + code[start:]
        linked.code = bytes(code)
        return linked

    def _relax(self, bodies: list[int]) -> tuple[list[int], list[int]]:
        """Start with every jump short, and lengthen those that do not reach until all do."""
        sizes = [2 if run.jump else 0 for run in self._runs]
        short = {number: run.jump for number, run in enumerate(self._runs) if run.jump}
        while True:
            starts = [0, *accumulate(map(add, bodies, sizes))]
            too_far = [
                n for n, (_, label) in short.items() if not -128 <= starts[label.run] - starts[n + 1] < 128
            ]
            if not too_far:
                return starts, sizes
            for number in too_far:
                sizes[number] = 5 if short.pop(number)[0] == ALWAYS else 6


def _add_counter(linked: CompiledCode, run: _Run, start: int) -> None:
    counter = len(linked.instruction_counts)
    linked.relocations += [(start + at, Symbol("counter", counter)) for at in _COUNT_RELOCATIONS]
    linked.instruction_counts.append(run.instructions)
    if run.block is not None:
        linked.block_counters[run.block] = counter


def _jump(condition: int, distance: int, size: int) -> bytes:
    if size == 2:
        return pack("<Bb", 0xEB if condition == ALWAYS else 0x70 | condition, distance)
    if condition == ALWAYS:
        return pack("<Bi", 0xE9, distance)
    return pack("<BBi", 0x0F, 0x80 | condition, distance)
