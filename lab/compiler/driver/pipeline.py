"""The compiler's phases, as one table, and the driver that runs them."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable
from time import process_time

from lab.compiler.backend.allocator import allocate_registers
from lab.compiler.backend.barriers.choice import barrier_set_for
from lab.compiler.backend.code_motion import schedule
from lab.compiler.backend.emitter import emit
from lab.compiler.backend.frequencies import edges_of, estimate_with
from lab.compiler.backend.mach import MachGraph
from lab.compiler.backend.matcher import match
from lab.compiler.classfile.structures import Method
from lab.compiler.driver.python_gc import collect_if_due
from lab.compiler.errors import Bailout
from lab.compiler.frontend.decisions import inlining_tree
from lab.compiler.frontend.parser import parse
from lab.compiler.ir.cfg import ControlFlow
from lab.compiler.ir.dump import describe_all
from lab.compiler.ir.graph import IdealGraph
from lab.compiler.ir.node import Node
from lab.compiler.model.context import Context
from lab.compiler.opt.dominated_tests import remove_dominated_tests
from lab.compiler.opt.escape import replace_scalars
from lab.compiler.opt.igvn import run_igvn
from lab.compiler.opt.loads import eliminate_loads
from lab.compiler.opt.loop_dispatch import dispatch_loops
from lab.compiler.opt.macros import expand_macros
from lab.compiler.opt.verifier import Verifier

_MAX_ROUNDS = 5


def case_name(method: Method, osr_bci: int | None = None) -> str:
    return method.id if osr_bci is None else f"{method.id}@{osr_bci}"


class Compilation:
    """One method, or one of its loop entries, on its way to machine code."""

    graph: IdealGraph

    def __init__(self, context: Context, method: Method, osr_bci: int | None = None) -> None:
        self.context, self.method, self.osr_bci = context, method, osr_bci
        self.verifier = Verifier(context.flags)
        self.barrier_set = barrier_set_for(context.flags)
        self.mach: MachGraph | None = None
        self.phase = ""
        self.seconds = 0.0
        """Of CPU time, without the verifier's."""

    def run(self, after_phase: Callable[[Compilation], None] | None = None) -> Compilation:
        for self.phase, step in PHASES.items():
            self.verifier.phase = self.phase
            started = process_time()
            step(self)
            self.seconds += process_time() - started
            if after_phase:
                after_phase(self)
        self.seconds -= self.verifier.seconds
        if self.context.flags.PrintInlining:
            print(inlining_tree(self.name, self.parsed.decisions))
        return self

    @property
    def name(self) -> str:
        return case_name(self.method, self.osr_bci)

    def nodes(self) -> Iterable[Node]:
        return self.mach.nodes() if self.mach else self.graph.nodes

    def text(self) -> str:
        """The graph as it is now."""
        return self.mach.text() if self.mach else describe_all(self.graph.nodes)

    def code_hash(self) -> str:
        symbols = "\n".join(str(symbol) for _, symbol in self.code.relocations)
        return hashlib.sha256(self.code.code + symbols.encode()).hexdigest()[:16]

    def _parse(self) -> None:
        collect_if_due()  # Inside a phase, so that the total of `seconds` includes the freeing of graphs.
        self.parsed = parse(self.context, self.method, self.osr_bci)
        self.graph = self.parsed.graph
        self.graph.sweep()
        self.graph.take_changes()  # Every node is new, and the verifier's full pass will see it.

    def _optimize(self) -> None:
        graph = self.graph
        if graph.worklist:
            run_igvn(graph, self.verifier)
        for _ in range(_MAX_ROUNDS):
            flow = ControlFlow(graph)
            if not eliminate_loads(graph, flow) | remove_dominated_tests(graph, flow):
                break
            run_igvn(graph, self.verifier)

    def _analyse_escapes(self) -> None:
        self._replaced_scalars = False
        for _ in range(_MAX_ROUNDS if self.context.flags.DoEscapeAnalysis else 0):
            changed = replace_scalars(self.graph)
            if changed or self.graph.may_hold_garbage:
                run_igvn(self.graph, self.verifier)
            if not changed:
                break
            self._replaced_scalars = True

    def _optimize_again(self) -> None:
        if self._replaced_scalars:
            self._optimize()

    def _reduce_loops(self) -> None:
        """`split` has done its work while parsing."""
        treatment = self.context.flags.IrreducibleLoops
        if treatment == "dispatch":
            dispatch_loops(self.graph)
            run_igvn(self.graph, self.verifier)
        elif treatment == "bailout" and ControlFlow(self.graph).loops.irreducible:
            raise Bailout("an irreducible loop, under IrreducibleLoops=bailout")
        self.graph.sweep()

    def _finish_optimizing(self) -> None:
        self._reduce_loops()
        self.barrier_set.assign_barriers(self.graph)

    def _expand_macros(self) -> None:
        expand_macros(self.graph)

    def _match(self) -> None:
        self.mach = match(self.graph, self.parsed.parameter_kinds, self.barrier_set)

    def _move_code(self) -> None:
        assert self.mach
        self.edges = edges_of(self.mach.flow)
        self.estimate = estimate_with(self.context.flags, self.edges, self.mach.flow.loops)
        self.mach.frequencies = self.estimate.frequencies
        schedule(self.mach)
        self.barrier_set.elide_barriers(self.mach)

    def _encode(self) -> None:
        assert self.mach
        allocate_registers(self.mach)
        self.assembly = emit(self.mach, self.edges, self.barrier_set)
        self.code = self.assembly.link()


PHASES: dict[str, Callable[[Compilation], None]] = {
    "AFTER_PARSING": Compilation._parse,
    "ITER_GVN1": Compilation._optimize,
    "AFTER_EA": Compilation._analyse_escapes,
    "ITER_GVN2": Compilation._optimize_again,
    "BEFORE_MACRO_EXPANSION": Compilation._finish_optimizing,
    "AFTER_MACRO_EXPANSION": Compilation._expand_macros,
    "MATCHING": Compilation._match,
    "GLOBAL_CODE_MOTION": Compilation._move_code,
    "FINAL_CODE": Compilation._encode,
}
"""Each phase is named for the dump that follows it."""
