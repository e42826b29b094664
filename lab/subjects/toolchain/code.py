"""Gives each function of an object file a size, a hash and a listing, none of which depend on where it lies.

0000  test      edi, edi
0002  je        0x10
0004  lea       rdi, [rip]                  ; "hello"
000b  jmp       puts
0010  ret
"""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from lab.subjects.toolchain import elf
from lab.subjects.toolchain.functions import Function, find
from lab.subjects.toolchain.instructions import Instruction, Reference, decode
from lab.subjects.toolchain.targets import Target, Targets


@dataclass(frozen=True)
class Compiled:
    size: int
    hash: str
    listing: str


@dataclass(frozen=True)
class Code:
    functions: dict[str, Compiled]
    text_size: int
    data_size: int
    hash: str  # Of its functions and its variables, in whatever order they lie.


def read(path: Path) -> Code:
    """Raises LabError if it is no ELF object file."""
    file = elf.read(path)
    functions = find(file)
    bodies = [
        [each for piece in function.pieces for each in decode(file, piece.start, piece.end)]
        for function in functions
    ]
    targets = Targets(file, functions, (used for body in bodies for each in body for used in each.references))
    compiled = {
        each.name: _compiled(each, body, targets) for each, body in zip(functions, bodies, strict=True)
    }
    hashes = sorted((name, each.hash) for name, each in compiled.items())
    return Code(
        compiled,
        sum(each.size for each in file.sections.values() if each.is_code),
        sum(each.size for each in file.sections.values() if not each.is_code) + file.common_size,
        sha256(repr((hashes, targets.variables())).encode()).hexdigest(),
    )


def _compiled(function: Function, body: Sequence[Instruction], targets: Targets) -> Compiled:
    digest, lines, position = sha256(), [], 0
    for each in body:
        found = [_target(function, each, reference, targets) for reference in each.references]
        notes = [target.text for target in found]
        operands = each.operands + notes.pop(0) if each.role else each.operands
        line = f"{position:04x}  {each.mnemonic:<9} {operands}".rstrip()
        lines.append(f"{line:<52} ; {', '.join(notes)}\n" if notes else f"{line}\n")
        if found:  # Its bytes may hold a distance. Whether a branch needs a relocation is a matter of layout.
            types = [] if each.role in ("jump", "call") else [reference.type for reference in each.references]
            digest.update(repr((len(each.data), each.mnemonic, each.operands, types, found)).encode())
        else:
            digest.update(each.data)
        position += len(each.data)
    return Compiled(sum(piece.size for piece in function.pieces), digest.hexdigest(), "".join(lines))


def _target(function: Function, instruction: Instruction, reference: Reference, targets: Targets) -> Target:
    position = function.position(reference.place) if reference.place else None
    if position is None or (position == 0 and instruction.role != "jump"):
        return targets.describe(reference)
    return Target(f"{position:#x}" if instruction.role else f"at {position:#x}")
