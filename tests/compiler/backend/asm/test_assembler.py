"""The encoder, checked against capstone's decoder."""

from itertools import product

import capstone
import pytest

from lab.compiler.backend.asm.assembler import ADD, EQUAL, Assembler, Immediate, Label, Memory
from lab.compiler.backend.mach import REGISTER_NAMES
from lab.compiler.backend.x86.moves import copy
from lab.compiler.model.abi import RAX, RSP, Symbol

DECODER = capstone.Cs(capstone.CS_ARCH_X86, capstone.CS_MODE_64)
BYTE_NAMES = ["al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil", *(f"r{n}b" for n in range(8, 16))]


def listing(asm, counting=False):
    return [
        f"{name} {operands}".strip()
        for _, _, name, operands in DECODER.disasm_lite(asm.link(counting).code, 0)
    ]


def test_every_addressing_mode():
    asm, expected = Assembler(), []
    indices = [None, *(register for register in range(16) if register != RSP)]
    for base, index, (scale, offset) in product(range(16), indices, [(0, 0), (1, 127), (2, -128), (3, 128)]):
        asm.move(15 - base, Memory(base, index, 0 if index is None else scale, offset), 8)
        address = REGISTER_NAMES[base]
        address += (
            "" if index is None else f" + {REGISTER_NAMES[index]}" + (f"*{1 << scale}" if scale else "")
        )
        address += f" {'-' if offset < 0 else '+'} {abs(offset):#x}" if offset else ""
        expected.append(f"mov {REGISTER_NAMES[15 - base]}, qword ptr [{address}]")
    assert listing(asm) == expected


def test_every_copy_between_registers():
    asm, expected = Assembler(), []
    for target, source in product(range(32), repeat=2):
        copy(asm, target, source, 8)
        name = ["mov", "movq", "movaps"][(target >= 16) + (source >= 16)]
        expected += [f"{name} {REGISTER_NAMES[target]}, {REGISTER_NAMES[source]}"] * (target != source)
    assert listing(asm) == expected


def test_byte_registers_are_never_the_high_ones():
    asm = Assembler()
    for register in range(16):
        asm.set_if(EQUAL, register)
    assert listing(asm) == [f"sete {name}" for name in BYTE_NAMES]


@pytest.mark.parametrize(
    ("value", "text", "size"),
    [
        (0, "xor eax, eax", 2),
        (2**32 - 1, "mov eax, 0xffffffff", 5),
        (-2, "mov rax, 0xfffffffffffffffe", 7),
        (2**32, "movabs rax, 0x100000000", 10),
    ],
)
def test_a_number_takes_its_shortest_form(value, text, size):
    asm = Assembler()
    asm.move_number(RAX, Immediate(value))
    assert (listing(asm), len(asm.link().code)) == ([text], size)


@pytest.mark.parametrize(("gap", "size"), [(127, 2), (128, 6)])
def test_a_jump_is_short_exactly_when_it_reaches(gap, size):
    asm, end = Assembler(), Label()
    asm.jump(end, EQUAL)
    asm.raw(b"\x90" * gap)
    asm.bind(end)
    assert (listing(asm)[0], len(asm.link().code)) == (f"je {size + gap:#x}", size + gap)


def test_counting_adds_counters_and_moves_the_relocations():
    asm, symbol = Assembler(), Symbol("string", "x")
    asm.arithmetic(ADD, RAX, Immediate(1, symbol))
    asm.raw(b"\xc3")
    plain, counted = asm.link(), asm.link(counting=True)
    assert listing(asm, counting=True)[-2:] == listing(asm) == ["add eax, 1", "ret"]
    assert (plain.relocations, plain.instruction_counts) == ([(2, symbol)], [])
    assert (counted.relocations[-1], counted.instruction_counts) == ((len(counted.code) - 5, symbol), [2])
