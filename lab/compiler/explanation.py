"""A compilation, kept for people to read."""

from dataclasses import dataclass

from lab.compiler.backend.disassembly import disassemble
from lab.compiler.pipeline import Compilation


@dataclass
class Explanation:
    compilation: Compilation
    phases: dict[str, str]
    """The IR after each."""
    disassembly: str


def explain(compilation: Compilation) -> Explanation:
    phases: dict[str, str] = {}
    compilation.run(lambda _: phases.update({compilation.phase: compilation.text()}))
    return Explanation(compilation, phases, disassemble(compilation.code))
