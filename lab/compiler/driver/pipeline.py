"""The compiler's passes, as one table, and the driver that repeats, times, verifies and dumps them."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable
from functools import cached_property
from time import process_time
from typing import NamedTuple

from lab.compiler.backend.addressing import choose_addresses
from lab.compiler.backend.allocator import allocate_registers
from lab.compiler.backend.barriers.choice import barrier_set_for
from lab.compiler.backend.coalescing import coalesce_loop_variables
from lab.compiler.backend.code_motion import schedule
from lab.compiler.backend.emitter import emit
from lab.compiler.backend.frequencies import edges_of, estimate_with
from lab.compiler.backend.mach import MachGraph
from lab.compiler.backend.matcher import match
from lab.compiler.backend.memory_operands import fold_loads
from lab.compiler.backend.rotation import rotate_loops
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
from lab.compiler.opt.conditional_moves import use_conditional_moves
from lab.compiler.opt.counted_loops import find_counted_loops
from lab.compiler.opt.division import divide_by_constants
from lab.compiler.opt.dominated_tests import remove_dominated_tests
from lab.compiler.opt.escape import replace_scalars
from lab.compiler.opt.igvn import run_igvn
from lab.compiler.opt.jump_tables import use_jump_tables
from lab.compiler.opt.loads import eliminate_loads
from lab.compiler.opt.loop_dispatch import dispatch_loops
from lab.compiler.opt.loop_nest import LoopNest
from lab.compiler.opt.macros import expand_macros
from lab.compiler.opt.predication import hoist_invariant_guards
from lab.compiler.opt.pruned_exits import branch_to_pruned_exits
from lab.compiler.opt.range_checks import eliminate_range_checks
from lab.compiler.opt.unrolling import unroll_loops
from lab.compiler.opt.verifier import Verifier


class Pass(NamedTuple):
    run: Callable[[Compilation], bool | None]
    """Returns whether it left work for IGVN."""
    flag: str | None = None
    """The switch that turns it on."""


class Phase(NamedTuple):
    """Passes that share one view of the blocks. IGVN follows each round in which they find work."""

    passes: list[Pass]
    rounds: int = 1
    when: Callable[[Compilation], object] | None = None
    starts_with_igvn: bool = False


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
        self.fruitful: set[str] = set()
        """The phases that found work."""
        self.seconds = 0.0
        """Of CPU time, without the verifier's."""
        self._flow: ControlFlow | None = None

    def run(self, after_phase: Callable[[Compilation], None] | None = None) -> Compilation:
        started = process_time()
        for self.phase, phase in PHASES.items():
            if not phase.when or phase.when(self):
                self._run_phase(phase)
            if after_phase:
                paused = process_time()
                after_phase(self)
                started += process_time() - paused
        self.seconds = process_time() - started - self.verifier.seconds
        if self.context.flags.PrintInlining:
            print(inlining_tree(self.name, self.parsed.decisions))
        return self

    def _run_phase(self, phase: Phase) -> None:
        self.verifier.phase = self.phase
        if phase.starts_with_igvn and self.graph.worklist:
            self._settle()
        for _ in range(phase.rounds):
            found_work = False
            for run, flag in phase.passes:
                if (not flag or getattr(self.context.flags, flag)) and run(self):
                    found_work = True
            if found_work or self.graph.may_hold_garbage:
                self._settle()
            if not found_work:
                break
            self.fruitful.add(self.phase)
        if self.graph.worklist:
            self._flow = None

    def _settle(self) -> None:
        run_igvn(self.graph, self.verifier)
        self._flow = None

    @property
    def flow(self) -> ControlFlow:
        """The blocks, as they were when this round of the phase began."""
        self._flow = self._flow or ControlFlow(self.graph)
        return self._flow

    @cached_property
    def nest(self) -> LoopNest:
        return LoopNest(self.graph, self.flow)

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

    def dismantle(self) -> None:
        """Free the graphs now, and count that in `seconds`. The code keeps what its traps need."""
        assert self.mach
        started = process_time()
        self.graph.dismantle(self.mach.nodes())
        self.mach = self._flow = None
        del self.graph, self.parsed, self.assembly
        self.seconds += process_time() - started

    def _parse(self) -> None:
        collect_if_due()  # Inside a phase, so that the total of `seconds` includes the freeing of graphs.
        self.parsed = parse(self.context, self.method, self.osr_bci)
        self.graph = self.parsed.graph
        self.graph.sweep()
        self.graph.take_changes()  # Every node is new, and the verifier's full pass will see it.

    def _reduce_loops(self) -> bool:
        """`split` has done its work while parsing."""
        treatment = self.context.flags.IrreducibleLoops
        if treatment in ("keep", "split") or not self.flow.loops.irreducible:
            return False
        if treatment == "bailout":
            raise Bailout("an irreducible loop, under IrreducibleLoops=bailout")
        dispatch_loops(self.graph)
        return True

    def _unroll(self) -> bool:
        return unroll_loops(self.nest, self.context.flags.LoopUnrollLimit, self.context.flags.MaxNodeLimit)

    def _assign_barriers(self) -> None:
        self.graph.remove_unused()
        self.barrier_set.assign_barriers(self.graph, self.flow)

    def _match(self) -> None:
        self.mach = match(self.flow, self.parsed.parameter_kinds, self.barrier_set)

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


def _on_instructions(run: Callable[[MachGraph], None], flag: str) -> Pass:
    return Pass(lambda it: run(it.mach) if it.mach else None, flag)


_CLEANUP = [
    Pass(lambda it: eliminate_loads(it.graph, it.flow), "EliminateLoads"),
    Pass(lambda it: remove_dominated_tests(it.graph, it.flow), "EliminateDominatedTests"),
]
_LOOP_OPTS = [
    Pass(lambda it: hoist_invariant_guards(it.nest), "UseLoopPredicate"),
    Pass(lambda it: find_counted_loops(it.nest), "UseCountedLoops"),
    Pass(lambda it: eliminate_range_checks(it.nest), "RangeCheckElimination"),
    Pass(Compilation._unroll, "UnrollLoops"),
    Pass(lambda it: it.nest.close(it.parsed.loop_entries)),
]

PHASES = {
    "AFTER_PARSING": Phase([Pass(Compilation._parse)]),
    "ITER_GVN1": Phase(_CLEANUP, rounds=5, starts_with_igvn=True),
    "AFTER_EA": Phase([Pass(lambda it: replace_scalars(it.graph), "DoEscapeAnalysis")], rounds=5),
    "ITER_GVN2": Phase(_CLEANUP, rounds=5, when=lambda it: "AFTER_EA" in it.fruitful),
    "AFTER_IRREDUCIBLE_LOOPS": Phase([Pass(Compilation._reduce_loops)]),
    "AFTER_LOOP_OPTS": Phase(_LOOP_OPTS, when=lambda it: it.parsed.loop_entries),
    "AFTER_LOWERING": Phase(
        [
            Pass(lambda it: use_conditional_moves(it.graph, it.context.flags), "ConditionalMoveLimit"),
            Pass(lambda it: use_jump_tables(it.graph), "UseJumpTables"),
            Pass(lambda it: divide_by_constants(it.graph), "OptimizeConstantDivision"),
        ]
    ),
    "BEFORE_MACRO_EXPANSION": Phase([Pass(Compilation._assign_barriers)]),
    "AFTER_MACRO_EXPANSION": Phase(
        [
            Pass(lambda it: expand_macros(it.graph)),
            Pass(lambda it: branch_to_pruned_exits(it.graph), "BlockLayoutRotateLoops"),
        ]
    ),
    "MATCHING": Phase([Pass(Compilation._match)]),
    "GLOBAL_CODE_MOTION": Phase([Pass(Compilation._move_code)]),
    "FINAL_CODE": Phase(
        [
            _on_instructions(choose_addresses, "UseAddressingModes"),
            _on_instructions(coalesce_loop_variables, "OptoCoalesce"),
            _on_instructions(fold_loads, "UseMemoryOperands"),
            _on_instructions(rotate_loops, "BlockLayoutRotateLoops"),
            Pass(Compilation._encode),
        ]
    ),
}
"""Each phase is named for the dump that follows it."""
