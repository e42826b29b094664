"""A compilation, kept for people to read."""

from dataclasses import dataclass

from lab.compiler.backend.disassembly import disassemble
from lab.compiler.backend.mach import MachNode
from lab.compiler.backend.x86.moves import Copy
from lab.compiler.driver.cases import Report, flow_of
from lab.compiler.driver.pipeline import Compilation
from lab.compiler.frontend.decisions import rows_of
from lab.compiler.ir.control import Guard, If
from lab.compiler.ir.node import Node
from lab.compiler.ir.values import Result


@dataclass
class Explanation:
    compilation: Compilation
    phases: dict[str, str]
    """The IR after each."""
    origins: dict[str, dict[int, list[int]]]
    """By phase and node: the ideal nodes that it stands for. Mach nodes are numbered afresh."""
    disassembly: str

    def report(self) -> Report:
        return {
            "phases": [{"name": name, "text": text} for name, text in self.phases.items()],
            "disassembly": self.disassembly,
            "flow": flow_of(self.compilation),
            "inlining": [row._asdict() for row in rows_of(self.compilation.parsed.decisions)],
        }


class Recorder:
    """Keeps the graph of one compilation after each phase."""

    def __init__(self) -> None:
        self._phases: dict[str, str] = {}
        self._origins: dict[str, dict[int, list[int]]] = {}

    def record(self, compilation: Compilation) -> None:
        self._phases[compilation.phase] = compilation.text()
        self._origins[compilation.phase] = {
            node.id: [origin.id for origin in _origins(node)] for node in compilation.nodes()
        }

    def explanation(self, compilation: Compilation) -> Explanation:
        return Explanation(compilation, self._phases, self._origins, disassemble(compilation.code))


def explain(compilation: Compilation) -> Explanation:
    recorder = Recorder()
    return recorder.explanation(compilation.run(recorder.record))


def _origins(node: Node) -> list[Node]:
    """An instruction stands for a call and its result, or a branch and its test, at once."""
    if isinstance(node, Copy) and isinstance(node.source, MachNode):
        node = node.source
    if not isinstance(node, MachNode):
        return [node]
    origin = node.origin
    if type(origin) is Result:
        return [origin, origin.inputs[0]]
    if isinstance(origin, If | Guard):
        return [origin, origin.inputs[1 if isinstance(origin, If) else 2]]
    return [origin] if origin else []
