"""Threads control, memory and frame states through the nodes made for one method."""

from __future__ import annotations

import heapq
from collections.abc import Callable
from dataclasses import dataclass, field

from lab.compiler.classfile.descriptors import SLOTS
from lab.compiler.classfile.structures import Instruction, Method
from lab.compiler.errors import Bailout
from lab.compiler.frontend.analysis import analysed
from lab.compiler.frontend.blocks import BytecodeBlock
from lab.compiler.frontend.decisions import Decision
from lab.compiler.frontend.outline import outlined
from lab.compiler.frontend.paths import OpenMerge, Path, Slots
from lab.compiler.ir.conditions import Compare, InstanceOf, without_negation
from lab.compiler.ir.control import Guard, Halt, If, LoopEntry, Proj, Trap
from lab.compiler.ir.graph import IdealGraph
from lab.compiler.ir.memory import Call
from lab.compiler.ir.node import Control, Node, Position
from lab.compiler.ir.state import FrameState, HeldLocks
from lab.compiler.ir.types import NOT_NULL, NULL, Nullness, RefType, declared, instance_of
from lab.compiler.ir.values import Cast, Result
from lab.compiler.model.classes import Klass
from lab.compiler.model.context import Context
from lab.compiler.model.method_data import Snapshot

RARELY = 1e-6
FAILED_CHECK_PROBABILITY = 1e-3


class PathEnds(Exception):
    """Control cannot get past this point of the instruction."""


@dataclass
class Parse:
    """What the methods parsed in one compilation share."""

    context: Context
    graph: IdealGraph
    inline: Callable[[Builder, Method, list[Node]], Node | None]
    parameter_kinds: str = ""
    bytecode_size: int = 0
    handlers_reached: int = 0
    handlers_pruned: int = 0
    awaited: list[Klass] = field(default_factory=list)
    """The classes that the code leaves to the interpreter because they are not yet initialized."""
    decisions: list[Decision] = field(default_factory=list)
    loop_entries: list[LoopEntry] = field(default_factory=list)
    _snapshots: dict[Method, Snapshot | None] = field(default_factory=dict)

    def profile(self, method: Method) -> Snapshot | None:
        if method not in self._snapshots:
            self._snapshots[method] = self.context.profiles.snapshot(method)
        return self._snapshots[method]


class Builder:
    path: Path
    block: BytecodeBlock
    instruction: Instruction

    def __init__(self, parse: Parse, method: Method, caller: Builder | None, entry_bci: int = 0) -> None:
        assert method.code
        self.parse, self.graph = parse, parse.graph
        self.hierarchy, self.flags = parse.context.hierarchy, parse.context.flags
        self.method, self.code, self.caller = method, method.code, caller
        growth = self.flags.MaxSplitGrowth if self.flags.IrreducibleLoops == "split" else 0
        self.instructions = method.code.instructions
        self.blocks, self.liveness = analysed(method.code, entry_bci, growth)
        self.profile = parse.profile(method)
        self.mature_profile: Snapshot | None = None
        """The profile, if it has seen enough that what it has not seen may be assumed not to happen."""
        if self.profile and self.profile.invocations + self.profile.back_edges >= self.flags.ProfileMaturity:
            self.mature_profile = self.profile
        self.arrivals: dict[BytecodeBlock, list[Path]] = {}
        self.open_merges: dict[BytecodeBlock, OpenMerge] = {}
        self.waiting: list[int] = []
        """A heap of the ranks of the blocks in `arrivals`."""
        self._call_position = self.graph.position if caller else None
        self._outer_locks: list[Node] = [*caller._outer_locks, *caller.path.locks] if caller else []
        self._caller_catches: bool = bool(caller and caller.catches_here())
        self._stack_before: Slots = []
        self._state: FrameState | None = None
        self._state_in_call: FrameState | None = None

    def begin(self, instruction: Instruction) -> None:
        self.instruction = instruction
        self.graph.position = Position(self.method, instruction.bci, self._call_position)
        self._stack_before = self.path.stack.copy()
        self._state = self._state_in_call = None

    # The operand stack

    def push(self, value: Node | None) -> None:
        if value:
            self.path.stack.append(value)
            if value.kind in "JD":
                self.path.stack.append(None)

    def pop_slots(self, count: int) -> Slots:
        stack = self.path.stack
        if count > len(stack):
            if self.blocks[0].bci:
                raise Bailout("the loop is inside an expression, and OSR needs an empty stack")
            raise Bailout(f"the stack underflows at bytecode {self.instruction.bci}")
        slots = stack[len(stack) - count :]
        del stack[len(stack) - count :]
        return slots

    def pop(self, kind: str) -> Node:
        stack = self.path.stack
        return self.checked(stack.pop() if stack and kind in "IFA" else self.pop_slots(SLOTS[kind])[0], kind)

    def pop_all(self, kinds: str) -> list[Node]:
        return [*map(self.pop, kinds[::-1])][::-1]

    def checked(self, value: Node | None, kind: str) -> Node:
        if value is None or value.kind != kind:
            raise Bailout(f"the bytecode does not verify: {self.instruction.op} at {self.instruction.bci}")
        return value

    # Control

    def append(self, node: Control) -> Control:
        self.path.control = self.graph.insert(node)
        return node

    def write(self, node: Control) -> None:
        self.path.memory = self.append(node)

    def go_to(self, block: BytecodeBlock, path: Path) -> None:
        if block in self.open_merges:
            self.open_merges[block].join(path)
        elif block in self.arrivals:
            self.arrivals[block].append(path)
        else:
            self.arrivals[block] = [path]
            heapq.heappush(self.waiting, block.rank)

    def branch(self, condition: Node, probability: float) -> tuple[Path | None, Path | None]:
        """Split the path. Return the one on which the condition holds, and the other."""
        condition, negated = without_negation(condition)
        sides: list[Path | None]
        if condition.type.constant is not None:
            sides = [self.path, None] if condition.type.constant else [None, self.path]
        else:
            chance = min(max(1 - probability if negated else probability, RARELY), 1 - RARELY)
            test = self.graph.insert(If(self.path.control, condition, chance))
            sides = []
            for holds in (True, False):
                sides.append(side := self.path.fork(self.graph.insert(Proj(test, holds))))
                self._learn(side, condition, holds)
        return (sides[1], sides[0]) if negated else (sides[0], sides[1])

    def _learn(self, path: Path, condition: Node, holds: bool) -> None:
        reference = condition.inputs[0]
        if type(condition) is InstanceOf and holds:
            nullness = Nullness.MAYBE if condition.null_passes else Nullness.NEVER
            path.narrow(
                reference, self.cast(path, reference, instance_of(condition.klass, nullness, condition.exact))
            )
        elif type(condition) is Compare and condition.inputs[1].type == NULL and not holds:
            path.narrow(reference, self.cast(path, reference, NOT_NULL))

    def cast(self, path: Path, reference: Node, tested: RefType) -> Node:
        return self.graph.add(Cast(path.control, reference, tested))

    # Speculation

    def frame_state(self) -> FrameState:
        """The frames as they were before this instruction."""
        self._state = self._state or self._frames(self._stack_before)
        return self._state

    def _frames(self, stack: Slots) -> FrameState:
        caller, bci = self.caller, self.instruction.bci
        if caller and not caller._state_in_call:
            caller._state_in_call = caller._frames(caller.path.stack)
        path = self.path
        path.keep_live(self.liveness.before[bci])
        outer = caller._state_in_call if caller else None
        return self.graph.insert(FrameState(self.method, bci, outer, path.variables, stack, path.locks))

    def may_speculate(self, reason: str) -> bool:
        """A speculation that failed here is not made again, or the method would deoptimize for ever."""
        return not (self.profile and self.profile.traps.get((self.instruction.bci, reason)))

    def trap(self, reason: str) -> PathEnds:
        self.append(Trap(self.path.control, self.frame_state(), reason))
        return PathEnds()

    def guard(self, condition: Node, expected: bool, reason: str) -> None:
        condition, negated = without_negation(condition)
        expected ^= negated
        if condition.type.constant is None:
            self.append(Guard(self.path.control, self.frame_state(), reason, condition, expected))
            self._learn(self.path, condition, expected)
        elif condition.type.constant != expected:
            raise self.trap(reason)

    def check(self, condition: Node, expected: bool, reason: str, op: str, *operands: Node) -> None:
        """A test that the JVM requires. When it fails, `op` on `operands` throws the right exception."""
        if self.may_speculate(reason):
            self.guard(condition, expected, reason)
            return
        holds, fails = self.branch(
            condition, 1 - FAILED_CHECK_PROBABILITY if expected else FAILED_CHECK_PROBABILITY
        )
        passed, failed = (holds, fails) if expected else (fails, holds)
        if failed:
            self.path = failed
            self.interpret(list(operands), "V", self.instruction._replace(op=op))
            self.append(Halt(self.path.control))
        self.resume(passed)

    def resume(self, path: Path | None) -> None:
        if path is None:
            raise PathEnds
        self.path = path
        self._state = self._state_in_call = None  # They may hold casts that belong to another path.

    def not_null(self, reference: Node) -> Node:
        if reference.type.nullness is Nullness.NEVER:
            return reference
        null = self.graph.constant_of(NULL)
        self.check(self.graph.add(Compare("eq", reference, null)), False, "null_check", "arraylength", null)
        return self.cast(self.path, reference, NOT_NULL)

    def is_ready(self, klass: Klass) -> bool:
        """Whether the class is initialized. The first time that it is not, trap."""
        if self.parse.context.is_initialized(klass):
            return True
        if self.may_speculate("uninitialized"):
            raise self.trap("uninitialized")
        self.parse.awaited.append(klass)
        return False

    # Calls and exceptions

    def note_call(self, callee: Method, reason: str, inlined: bool = False) -> None:
        self.parse.decisions.append((self.graph.position, callee, inlined, reason))

    def catches_here(self) -> bool:
        """Whether this compilation has anything to do for an exception from the current instruction."""
        assert self.block.on_exception
        return self.block.on_exception.role != "unwind" or bool(self.path.locks) or self._caller_catches

    def throw(self, control: Control, memory: Control, exception: Node) -> None:
        assert self.block.on_exception
        path = Path(control, memory, self.path.variables.copy(), [exception], self.path.locks.copy())
        self.go_to(self.block.on_exception, path)

    def call(self, method: Method, arguments: list[Node], is_virtual: bool = False) -> Node | None:
        graph, locks = self.graph, [*self._outer_locks, *self.path.locks]
        held = graph.add(HeldLocks(locks)) if locks else None
        call = Call(self.path.control, held, arguments, method, is_virtual, self.catches_here())
        self.write(call)
        if call.catches:
            landing = graph.insert(Proj(call, True))
            self.throw(landing, landing, graph.insert(Result(landing, NOT_NULL)))
            self.write(Proj(call, False))
        result = method.signature.result
        return (
            None
            if result == "V"
            else graph.insert(Result(self.path.control, declared(result, self.hierarchy)))
        )

    def interpret(
        self, operands: list[Node], result: str, instruction: Instruction | None = None
    ) -> Node | None:
        """Call the interpreter for one instruction: one that names a missing class, throws, or is rare."""
        kinds = "".join(operand.kind for operand in operands)
        return self.call(outlined(self.method, instruction or self.instruction, kinds, result), operands)
