"""Decodes machine code, and finds what each instruction refers to, by a relocation or by its distance."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import capstone

from lab.subjects.toolchain.elf import ObjectFile, Place, Relocation, Symbol

_LAST_NUMBER = re.compile(r"(?:^|(?<=, ))#?(-?(?:0x[0-9a-f]+|\d+))$")
_FROM_RIP = re.compile(r"\[rip(?: ([+-]) (\w+))?\]")


@dataclass(frozen=True)
class Machine:
    architecture: int
    modes: dict[int, int]  # By the bits of an address.
    jumps: str  # A pattern of mnemonics, as the next two are.
    calls: str
    loads: str = ""  # The others whose last operand, if it is a number, is an address.
    prints_distances: bool = False  # Where capstone does not add the instruction's own address.
    # The relocations of x86 that hold a distance, which the processor counts from the next instruction.
    relative: frozenset[int] = frozenset()


_X86_JUMPS = r"(bnd )?j\w+|loop\w*|xbegin"
_RISCV = capstone.CS_MODE_RISCVC
MACHINES = {
    "EM_X86_64": Machine(capstone.CS_ARCH_X86, {64: capstone.CS_MODE_64, 32: capstone.CS_MODE_64}, _X86_JUMPS,
                         "(bnd )?call", relative=frozenset({2, 4, 9, 13, 15, 19, 20, 22, 26, 34, 41, 42})),
    "EM_386": Machine(capstone.CS_ARCH_X86, {32: capstone.CS_MODE_32}, _X86_JUMPS, "(bnd )?call",
                      relative=frozenset({2, 4})),
    "EM_AARCH64": Machine(capstone.CS_ARCH_ARM64, dict.fromkeys((32, 64), capstone.CS_MODE_ARM),
                          r"b|bc?\.\w+|[ct]bn?z", "bl", "adrp?|ldr|ldrsw|prfm"),
    "EM_RISCV": Machine(capstone.CS_ARCH_RISCV,
                        {32: capstone.CS_MODE_RISCV32 | _RISCV, 64: capstone.CS_MODE_RISCV64 | _RISCV},
                        r"(c\.)?(j|b(eq|ne|lt|ge|gt|le)[uz]?)", r"(c\.)?jal", prints_distances=True),
}  # fmt: skip


class Reference(NamedTuple):
    place: Place | None  # None if it is outside this file.
    symbol: Symbol | None = None  # None if the assembler has resolved it.
    addend: int = 0
    type: int = 0

    @staticmethod
    def of(relocation: Relocation, correction: int = 0) -> "Reference":
        start, addend = relocation.symbol.place, relocation.addend + correction
        place = start and Place(start.section, start.offset + addend)
        return Reference(place, relocation.symbol, addend, relocation.type)


class Instruction(NamedTuple):
    offset: int
    data: bytes
    mnemonic: str
    operands: str  # Less any address.
    references: list[Reference]
    role: str | None = None  # "jump", "call" or "load", if the first reference stands for the last operand.


def decode(file: ObjectFile, start: Place, end: int) -> Iterator[Instruction]:
    section, machine = file.sections[start.section], MACHINES.get(file.machine)
    pending = section.relocations_in(start.offset, end)[::-1]
    for offset, size, mnemonic, operands in _split(file, section.data[start.offset : end], start.offset):
        after = offset + size
        relocations = []
        while pending and pending[-1].offset < after:
            relocations.append(pending.pop())
        relative = [each for each in relocations if machine and each.type in machine.relative]
        references = [
            Reference.of(each, after - each.offset if each in relative else 0) for each in relocations
        ]
        role, target = _role(file.machine, mnemonic), None
        # `ldr x0, [x1], #8` ends in a number too.
        if machine and role and "[" not in operands and (number := _LAST_NUMBER.search(operands)):
            operands = operands[: number.start()]
            if not relocations:
                target = int(number[1], 0) + (offset if machine.prints_distances else 0)
        else:
            role = None
            if distance := _FROM_RIP.search(operands):
                operands = operands.replace(distance[0], "[rip]")
                if not relative:
                    target = after + int(f"{distance[1]}{distance[2]}" if distance[1] else "0", 0)
        if target is not None:
            references.append(Reference(Place(start.section, target)))
        yield Instruction(offset, section.data[offset:after], mnemonic, operands, references, role)


def _split(file: ObjectFile, code: bytes, start: int) -> Iterator[tuple[int, int, str, str]]:
    """Code that capstone cannot read is shown as bytes."""
    done = 0
    if file.machine in MACHINES and code:
        for each in _decoder(file.machine, file.bits).disasm_lite(code, start):
            done += each[1]
            yield each
    for at in range(done, len(code), 4):
        yield start + at, len(word := code[at : at + 4]), ".byte", ", ".join(f"{byte:#04x}" for byte in word)


@cache
def _decoder(name: str, bits: int) -> Any:
    decoder = capstone.Cs(MACHINES[name].architecture, MACHINES[name].modes[bits])
    decoder.skipdata = True
    return decoder


@cache
def _role(name: str, mnemonic: str) -> str | None:
    if not (machine := MACHINES.get(name)):
        return None
    patterns = {"jump": machine.jumps, "call": machine.calls, "load": machine.loads}
    return next((role for role, pattern in patterns.items() if re.fullmatch(pattern, mnemonic)), None)
