"""Parses a method's blocks in reverse postorder. An inlined callee is parsed in the middle of its call."""

import heapq

from lab.compiler.classfile.descriptors import SLOTS
from lab.compiler.classfile.structures import ClassFile, Method
from lab.compiler.errors import Bailout
from lab.compiler.frontend import branches, calls, objects, operators
from lab.compiler.frontend.analysis import live_at_loop_entry
from lab.compiler.frontend.blocks import BytecodeBlock
from lab.compiler.frontend.builder import Builder, Parse, PathEnds
from lab.compiler.frontend.monitors import monitors_held
from lab.compiler.frontend.paths import OpenMerge, Path, merge
from lab.compiler.ir.conditions import InstanceOf
from lab.compiler.ir.control import LoopEntry, Return, Throw
from lab.compiler.ir.graph import IdealGraph
from lab.compiler.ir.memory import Lock, Unlock
from lab.compiler.ir.node import Node
from lab.compiler.ir.types import ANY, NOT_NULL, Nullness, Type, declared, instance_of
from lab.compiler.ir.values import Parameter
from lab.compiler.model.abi import MAX_ARGUMENTS
from lab.compiler.model.classes import Klass
from lab.compiler.model.context import Context

_HANDLERS = operators.HANDLERS | objects.HANDLERS | calls.HANDLERS | branches.HANDLERS
_CATCH_PROBABILITY = 0.5


def parse(context: Context, method: Method, osr_bci: int | None = None) -> Parse:
    graph = IdealGraph(context.flags.MaxNodeLimit)
    shared = Parse(context, graph, _inline)
    parser = Parser(shared, method, None, osr_bci or 0)
    if osr_bci is None:
        types = [declared(descriptor, context.hierarchy) for descriptor in method.argument_descriptors]
        if not method.is_static:
            types[0] = instance_of(context.hierarchy.find(method.owner), Nullness.NEVER)
        parser.enter(Path(graph.start, graph.start, {}, [], []), _parameters(shared, types))
    else:
        parser.enter_loop(osr_bci)
    returned = parser.run()
    if returned:
        graph.insert(Return(returned.control, *returned.stack[:1]))
    return shared


def _parameters(shared: Parse, types: list[Type]) -> list[Node]:
    graph, shared.parameter_kinds = shared.graph, "".join(known.kind for known in types)
    if len(types) > MAX_ARGUMENTS:
        raise Bailout(f"more than {MAX_ARGUMENTS} values are live at the entry")
    return [graph.insert(Parameter(graph.start, index, known)) for index, known in enumerate(types)]


def _inline(caller: Builder, method: Method, arguments: list[Node]) -> Node | None:
    position = caller.graph.position
    callee = Parser(caller.parse, method, caller)
    callee.enter(Path(caller.path.control, caller.path.memory, {}, [], []), arguments)
    returned = callee.run()
    caller.graph.position = position
    if returned is None:
        raise PathEnds
    caller.path.control, caller.path.memory = returned.control, returned.memory
    return returned.stack[0] if returned.stack else None


class Parser(Builder):
    def __init__(self, shared: Parse, method: Method, caller: Builder | None, entry_bci: int = 0) -> None:
        super().__init__(shared, method, caller, entry_bci)
        shared.bytecode_size += self.code.size
        self._returned: Path | None = None

    def enter(self, path: Path, arguments: list[Node]) -> None:
        size = 0
        for value in arguments:
            path.variables[size] = value
            size += SLOTS[value.kind]
        if size > self.code.max_locals:
            raise Bailout("the bytecode does not verify: its arguments do not fit its locals")
        self.path = path
        if self.method.is_synchronized:
            self.begin(self.instructions[0])
            owner = self.hierarchy.require(self.method.owner)
            path.locks.append(objects.mirror(self, owner) if self.method.is_static else arguments[0])
            self.append(Lock(path.control, path.locks[0]))
        self.go_to(self.blocks[0], path)

    def enter_loop(self, bci: int) -> None:
        """For OSR the arguments are the live locals, then the locked objects. The stack is empty."""
        kinds = live_at_loop_entry(self.code, bci)
        lock_count = self.method.is_synchronized + monitors_held(self.code, bci)
        values = _parameters(self.parse, [ANY[kind] for kind in kinds.values()] + [NOT_NULL] * lock_count)
        variables = dict(zip(kinds, values, strict=False))
        self.go_to(
            self.blocks[0], Path(self.graph.start, self.graph.start, variables, [], values[len(kinds) :])
        )

    def run(self) -> Path | None:
        """Return the path that leaves normally, with any result on its stack."""
        while self.waiting:
            self.block = block = self.blocks[heapq.heappop(self.waiting)]
            paths = self.arrivals.pop(block)
            self.path = paths[0]
            if paths[1:] or block.late_edges or block.role != "code":  # Plain code begins for itself.
                self.begin(self.instructions[block.bci])
                self.path.keep_live(self.liveness.at_start[block])
                self.path = merge(self.graph, paths)
            if block.late_edges:
                if block.loop_depth and block.role == "code":
                    self._mark_loop_entry()
                self.open_merges[block] = OpenMerge(self.graph, self.path, block.changed_locals)
            try:
                _ROLES[block.role](self, block)
            except PathEnds:
                continue
        return self._returned

    def _mark_loop_entry(self) -> None:
        self.begin(self.instruction)  # Again, with the stack of the merged path.
        reasons = [*filter(self.may_speculate, LoopEntry.REASONS)]
        entry = LoopEntry(self.path.control, self.frame_state(), reasons)
        self.append(entry)
        self.parse.loop_entries.append(entry)

    def _code(self, block: BytecodeBlock) -> None:
        for instruction in block.instructions:
            op = instruction.op
            if op in operators.MOVES:
                self.instruction = instruction
            else:
                self.begin(instruction)
            _HANDLERS[op](self, instruction)
        if not block.instructions or block.instructions[-1].op not in branches.HANDLERS:
            (following,) = block.targets.values()
            self.go_to(following, self.path)

    def _dispatch(self, block: BytecodeBlock) -> None:
        assert block.catches and block.on_exception
        # Nothing is an instance of a missing class, but its handler is compiled all the same.
        klass = self.hierarchy.find(block.catches) or Klass(
            ClassFile(block.catches, 0, None), self.hierarchy.object, [], block.catches
        )
        matches = self.graph.add(InstanceOf(self.checked(self.path.stack[0], "A"), klass))
        caught, passed = self.branch(matches, _CATCH_PROBABILITY)
        if caught:
            self.go_to(block.targets[block.bci], caught)
        if passed:
            self.go_to(block.on_exception, passed)

    def _handler(self, block: BytecodeBlock) -> None:
        self.begin(self.instructions[block.bci])
        self.parse.handlers_reached += 1
        if self._is_prunable(block.bci):
            self.parse.handlers_pruned += 1
            raise self.trap("unreached")
        self._code(block)

    def _is_prunable(self, bci: int) -> bool:
        if not (self.flags.ProfileExceptionHandlers and self.may_speculate("unreached")):
            return False
        profile = self.mature_profile
        return self.flags.StressPrunedExceptionHandlers or bool(profile and not profile.was_entered(bci))

    def _leave(self, block: BytecodeBlock) -> None:
        path = self.path
        if len(path.locks) != self.method.is_synchronized:
            raise Bailout("unbalanced monitors: the method can end with a lock held or its own released")
        if path.locks:
            self.append(Unlock(path.control, path.locks.pop()))
        if block.role == "exit":
            self._returned = path
        elif self.caller:
            self.caller.throw(path.control, path.memory, self.checked(path.stack[0], "A"))
        else:
            self.append(Throw(path.control, path.stack[0]))


_ROLES = {
    "entry": Parser._code,
    "code": Parser._code,
    "dispatch": Parser._dispatch,
    "handler": Parser._handler,
    "unwind": Parser._leave,
    "exit": Parser._leave,
}
