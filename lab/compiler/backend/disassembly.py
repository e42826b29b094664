"""Compiled code as text, with its symbols and sites named."""

from lab.compiler.model import abi


def disassemble(compiled: abi.CompiledCode) -> str:
    import capstone  # Late, since it would be a fifth of every start, and counting starts three times.

    symbols = dict(compiled.relocations)
    lines = []
    for address, size, mnemonic, operands in capstone.Cs(
        capstone.CS_ARCH_X86, capstone.CS_MODE_64
    ).disasm_lite(compiled.code, 0):
        notes = [str(symbols[offset]) for offset in range(address, address + size) if offset in symbols]
        if note := _purpose(compiled.sites.get(address + size)):
            notes.append(note)
        line = f"{address:04x}  {mnemonic:<9} {operands}"
        lines.append(f"{line:<60} ; {', '.join(notes)}" if notes else line.rstrip())
    return "".join(line + "\n" for line in lines)


def _purpose(site: abi.Site | None) -> str | None:
    match site:
        case abi.AllocationSite():
            return "allocator"
        case abi.TrapSite(reason=reason):
            return f"uncommon_trap(reason='{reason}')"
        case abi.BarrierSite():
            return "barrier"
        case abi.ThrowSite():
            return "throw"
        case abi.StackOverflowSite():
            return "stack overflow"
    return None
