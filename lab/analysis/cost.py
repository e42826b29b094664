"""What x86-64 code costs, in rough cycles. The lab decodes the bytes, so no patch sets the prices."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from math import fsum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import capstone

# By a pattern of mnemonics: about the cycles until the result is ready, on processors of the last ten years.
_CYCLES = {
    r"nop": 0.25,
    r"mov(abs|aps|apd|ups|ss|sd)?": 0.25,  # Between registers, renaming mostly does it.
    r"ret|mov[dq]|u?comis[sd]": 2,
    r"i?mul|popcnt|[lt]zcnt|bs[fr]": 3,
    r"(add|sub|mul|min|max)s[sd]": 4,
    r"call|cvt\w+|rounds[sd]": 5,
    r"divs[sd]": 13,
    r"sqrts[sd]": 16,
    r"lock .+|mfence": 18,
    r"i?div": 25,
}
_OTHER = 1.0
_MEMORY = 2.0  # For an operand there. A load takes longer, but mostly overlaps with other work.


def of_blocks(code: Sequence[str], frequencies: Sequence[float]) -> float:
    """Takes each block's bytes in hex, and how often it runs. Raises ValueError if they make no sense."""
    if len(code) != len(frequencies):
        raise ValueError(f"there is code for {len(code)} blocks of {len(frequencies)}")
    return fsum(_of_block(block) * often for block, often in zip(code, frequencies, strict=True) if often)


@lru_cache(4096)
def _of_block(digits: str) -> float:
    code, cycles, decoded = bytes.fromhex(digits), 0.0, 0
    for _, size, mnemonic, operands in _decoder().disasm_lite(code, 0):
        cycles += _of_instruction(mnemonic, "[" in operands)
        decoded += size
    if decoded != len(code):
        raise ValueError(f"{code[decoded:][:8].hex(' ')} is no instruction")
    return cycles


@cache
def _of_instruction(mnemonic: str, has_address: bool) -> float:
    if mnemonic == "xchg" and has_address:
        mnemonic = "lock xchg"  # It needs no prefix.
    cycles = next((cycles for pattern, cycles in _CYCLES.items() if re.fullmatch(pattern, mnemonic)), _OTHER)
    return cycles + _MEMORY * (has_address and mnemonic not in ("lea", "nop"))


@cache
def _decoder() -> "capstone.Cs":
    import capstone  # Late, since only a worker needs it.

    return capstone.Cs(capstone.CS_ARCH_X86, capstone.CS_MODE_64)
