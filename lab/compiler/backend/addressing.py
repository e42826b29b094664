"""Moves work from an array access into its address, or out of its loop.

    for (…) use(a[i + 1]);

    loop: lea t, [i + 1]                         lea base, [heap + a]
          lea r11, [heap + a]         →    loop: mov x, [base + i*4 + 20]
          mov x, [r11 + t*4 + 16]

It follows code motion, which says what is in a loop.
"""

from lab.compiler.backend.mach import MachGraph, MachNode
from lab.compiler.backend.x86.integers import Arithmetic, Resize
from lab.compiler.backend.x86.memory import Access, DecodeReference
from lab.compiler.ir.node import Block

_MAX_STEP = 1 << 24
"""Scaled, it still fits in a displacement."""


def choose_addresses(mach: MachGraph) -> None:
    accesses = [node for code in mach.code for node in code if isinstance(node, Access) and node.is_element]
    _fold_displacements(mach, accesses)
    _hoist_bases(mach, accesses)


def _fold_displacements(mach: MachGraph, accesses: list[Access]) -> None:
    sums = {index: step for access in accesses if (step := _step_of(index := access.inputs[1]))}
    for block in dict.fromkeys(total.block for total in sums):
        code, widened = [], dict[MachNode, MachNode]()
        for node in mach.code[block.index]:
            if node not in sums:
                code.append(node)
                continue
            start, step = node.inputs[0], sums[node]
            # The register holds -1 as 2^32 - 1, to which only a 32-bit addition can add 1.
            if step > 0 and start.origin.type.low < 0:
                if start not in widened:
                    widened[start] = mach.derive(Resize(start, "J"), node, block)
                    code.append(widened[start])
                start = widened[start]
            for access in list(node.uses):
                assert isinstance(access, Access)
                access.mode.offset += step << access.mode.scale
                access.set_operand(1, start)
            node.set_operands([])
        mach.code[block.index] = code


def _step_of(index: MachNode) -> int:
    """The `k` of `i + k`, if that sum is needed only as an index. Otherwise 0."""
    if not (type(index) is Arithmetic and index.operation == "add" and index.number):
        return 0
    is_only_an_index = all(
        isinstance(use, Access) and use.is_element and use.inputs[1] is index and count == 1
        for use, count in index.uses.items()
    )
    return index.number.value if is_only_an_index and abs(index.number.value) < _MAX_STEP else 0


def _hoist_bases(mach: MachGraph, accesses: list[Access]) -> None:
    """A barrier works on the reference, so its access keeps that."""
    bases: dict[tuple[Block, MachNode], MachNode] = {}
    for access in accesses:
        array = access.inputs[0]
        if access.barrier or not (entry := _colder_entry(mach, access.block)):
            continue
        if mach.flow.dominates(array.block, entry):
            if (entry, array) not in bases:
                bases[entry, array] = mach.derive(DecodeReference(array), access, entry)
                mach.append(bases[entry, array])
            access.set_operand(0, bases[entry, array])
            access.mode.is_decoded = True


def _colder_entry(mach: MachGraph, block: Block) -> Block | None:
    """The block before this one's loop, if it runs less often."""
    loop = mach.flow.loops.innermost[block.index]
    entry = mach.flow.blocks[loop.header].dominator if loop and not loop.irreducible else None
    return entry if entry and mach.frequencies[entry.index] < mach.frequencies[block.index] else None
