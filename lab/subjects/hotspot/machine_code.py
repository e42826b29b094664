"""Disassembles the bytes that -XX:CompileCommand=print gives on a JDK that has no hsdis."""

import platform
import re

import capstone

from lab.errors import LabError
from lab.subjects.toolchain.instructions import MACHINES

_ELF_NAMES = {"x86_64": "EM_X86_64", "aarch64": "EM_AARCH64"}
_MAIN_CODE = re.compile(r"main code +\[0x(\w+),0x(\w+)\]")
_BYTES = re.compile(r"^ +0x(\w+): ([0-9a-f][0-9a-f |]*)$", re.MULTILINE)
_NOTE = re.compile(r"^ +(?:0x(\w+):)? *;.*?(?:\{(.*)\})?$", re.MULTILINE)
_ADDRESS = re.compile(r"0x[0-9a-f]{9,}")
_IN_A_SMALL_HEAP = re.compile(r"0x[0-9a-f]{8,}")
_PADDING = "hlt", "udf"


def listing(printed: str, compile_id: int) -> str:
    """Addresses count from the method's start. Those outside it differ from run to run, and are left out."""
    pattern = rf"^Compiled method \(c2\) +\d+ +{compile_id} .*?(?:\[/MachCode\]|(?=^Compiled method)|\Z)"
    block = found[0] if (found := re.search(pattern, printed, re.MULTILINE | re.DOTALL)) else ""
    if (
        not (extent := _MAIN_CODE.search(block))
        or "[MachCode]" not in block
        or platform.machine() not in _ELF_NAMES
    ):
        raise LabError("this JDK printed no bytes that can be disassembled here")
    start, end = (int(each, 16) for each in extent.groups())
    code = bytearray(end - start)
    for address, digits in _BYTES.findall(block):
        if 0 <= (at := int(address, 16) - start) < len(code):
            data = bytes.fromhex(digits.replace("|", ""))[: len(code) - at]
            code[at : at + len(data)] = data

    def shown(address: re.Match[str]) -> str:
        value = int(address[0], 16)
        is_near = abs(value - start) < 2**40  # Any other is a constant of the program's.
        return hex(value - start) if start <= value < end else "ADDRESS" if is_near else address[0]

    machine = MACHINES[_ELF_NAMES[platform.machine()]]
    disassembler, notes, lines = capstone.Cs(machine.architecture, machine.modes[64]), _notes(block), []
    disassembler.skipdata = True
    for address, _, mnemonic, operands in disassembler.disasm_lite(bytes(code), start):
        line = f"{address - start:04x}  {mnemonic:9} {_ADDRESS.sub(shown, operands)}".rstrip()
        # HotSpot prints a note before the group of four bytes in which its instruction starts.
        if (note := notes.get(address & ~3, "")).startswith("oop"):
            line = _IN_A_SMALL_HEAP.sub("ADDRESS", line)
        lines.append(f"{line} ; {note}" if note and "ADDRESS" in line else line)
    while lines and lines[-1].split()[1] in _PADDING:
        lines.pop()
    return "\n".join(lines)


def _notes(block: str) -> dict[int, str]:
    notes, address = {}, 0
    for digits, note in _NOTE.findall(block):
        address = int(digits, 16) if digits else address
        if note:
            notes[address] = re.sub(r"\{?0x[0-9a-f]+\}? ?", "", note)
    return notes
