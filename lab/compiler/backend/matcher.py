"""Instruction selection: builds the Mach graph, from the control nodes out to the values that they need.

    If(Compare(lt, Add(i, 1), 10))      →      jmpCon lt 10 (addI_rReg_imm 1 (i))

A cast makes no instruction. Its pin passes to the nodes that use it.
"""

from collections.abc import Callable
from typing import Any

from lab.compiler.backend.asm.assembler import Immediate
from lab.compiler.backend.barriers.barrier_set import BarrierSet
from lab.compiler.backend.debug_info import TrapState
from lab.compiler.backend.mach import MachGraph, MachNode, MachPhi
from lab.compiler.backend.selection import RULES, address_mode, immediate, select_test
from lab.compiler.backend.x86 import control as x86
from lab.compiler.backend.x86.memory import (
    Access,
    AddressMode,
    CompareAndSwap,
    GetAndUpdate,
    MachLoad,
    MachMemBar,
    MachStore,
    UpdateMemory,
)
from lab.compiler.backend.x86.moves import MachConstant
from lab.compiler.ir.cfg import ControlFlow
from lab.compiler.ir.control import Case, Guard, Halt, If, Jump, Proj, Region, Return, Start, Throw, Trap
from lab.compiler.ir.lowered import CallAllocator, Increment, ReadThread
from lab.compiler.ir.memory import Call, HandleAccess, Load, MemBar, Store
from lab.compiler.ir.node import Control, Node
from lab.compiler.ir.types import NULL
from lab.compiler.ir.values import Cast, Parameter, Phi, result_of
from lab.compiler.ir.writes import Writes
from lab.compiler.model.abi import EXTRA_ARGUMENTS, argument_places, result_register

_LETTER = {"A": "L"}


def match(flow: ControlFlow, parameter_kinds: str, barrier_set: BarrierSet) -> MachGraph:
    return _Matcher(flow, parameter_kinds, barrier_set).run()


class _Matcher:
    def __init__(self, flow: ControlFlow, parameter_kinds: str, barrier_set: BarrierSet) -> None:
        self.mach = MachGraph(flow, Writes(flow), [[] for _ in flow.blocks], [[] for _ in flow.blocks])
        self.parameter_places = argument_places(parameter_kinds)
        self.barrier_set = barrier_set
        self.matched: dict[Node, MachNode] = {}
        self.unwired: list[MachNode] = []

    def run(self) -> MachGraph:
        for block in self.mach.flow.blocks:
            for control in block.nodes:
                _FIXED_RULES[type(control)](self, control)
        for node in self.unwired:
            self._wire(node)
        return self.mach

    def _adopt(self, node: MachNode, origin: Node) -> MachNode:
        node.position, node.barrier = origin.position, origin.barrier
        if node.barrier:
            node.mnemonic = self.barrier_set.prefix + node.mnemonic[0].upper() + node.mnemonic[1:]
        node.origin = origin
        self.unwired.append(node)
        return self.mach.number(node)

    def place(self, node: MachNode, control: Control, makes: Node | None = None) -> None:
        mach, block = self.mach, control.block
        node.is_fixed, node.block, node.order = True, block, control.order
        node.slices = mach.writes.of.get(control, 0)
        mach.code[block.index].append(self._adopt(node, control))
        if makes:
            self.matched[makes], node.origin = node, makes

    def _wire(self, node: MachNode) -> None:
        """Until now, the node's inputs were ideal nodes."""
        inputs = node.inputs
        for index, source in enumerate(inputs):
            while type(source) is Cast:
                self._pin(node, source.inputs[0])
                source = source.object
            value = inputs[index] = self.matched.get(source) or self._select(source)
            uses = value.uses
            uses[node] = uses.get(node, 0) + 1

    def _pin(self, node: MachNode, control: Control | None) -> None:
        if control and not node.is_fixed and control.block.depth > node.block.depth:
            node.block = control.block

    def _select(self, source: Node) -> MachNode:
        node: MachNode
        if type(source) is Phi:
            node = MachPhi(source.kind, *source.inputs[1:])
            node.block = source.inputs[0].block
            self.mach.phis[node.block.index].append(node)
        else:
            node = RULES[type(source)](source)
            node.block = self.mach.flow.blocks[0]
            (self.mach.constants if type(node) is MachConstant else self.mach.floating).append(node)
            if source.is_pinned:
                self._pin(node, source.inputs[0])
            if type(source) is Load:
                node.memory, node.slices = source.inputs[1], self.mach.writes.bit(source.location)
                self._pin(node, node.memory)
        self.matched[source] = node
        return self._adopt(node, source)

    def start(self, start: Start) -> None:
        parameters = [use for use in start.uses if type(use) is Parameter]
        for parameter in sorted(parameters, key=lambda parameter: self.parameter_places[parameter.index]):
            place, kind = self.parameter_places[parameter.index], parameter.kind
            if place < EXTRA_ARGUMENTS:
                self.place(x86.Arrival("Parameter", kind, place), start, parameter)
            else:
                self.place(
                    MachLoad("loadArgument", "", AddressMode(_LETTER.get(kind, kind), place)),
                    start,
                    parameter,
                )

    def projection(self, side: Proj) -> None:
        if result := result_of(side):
            name = "CreateException" if side.is_taken else "CallResult"
            self.place(x86.Arrival(name, result.kind, result_register(result.kind)), side, result)

    def call(self, call: Call) -> None:
        arguments, in_registers = call.inputs[2:], {}
        places = argument_places("".join([value.kind for value in arguments]))
        for place, argument in zip(places, arguments, strict=True):
            if place < EXTRA_ARGUMENTS:
                in_registers[place] = argument
            else:
                mode = AddressMode(_LETTER.get(argument.kind, argument.kind), place)
                self.place(MachStore("storeArgument", "", mode, immediate(argument) or argument), call)
        result = result_of(call)
        self.place(x86.MachCall(call, result.kind if result else "V", in_registers), call, result)

    def store(self, store: Store) -> None:
        mode = address_mode(store.location, *store.inputs[2:])
        self.place(MachStore("s" + store.name[1:], store.location.name, mode, _stored_by(store)), store)

    def handle_access(self, access: HandleAccess) -> None:
        _, value, base, offset, expected = access.inputs
        label, mode = access.location.name, address_mode(access.location, base, offset)
        mode.index_is_in_bytes = True
        node: Access
        if access.operation == "Load":
            node = MachLoad("l" + access.name[1:], label, mode)
        elif access.operation == "Store":
            node = MachStore("s" + access.name[1:], label, mode, _stored_by(access))
        elif expected:
            node = CompareAndSwap(label, mode, expected, value, access.operation == "CompareAndExchange")
        else:
            node = GetAndUpdate(label, mode, value, adds=access.operation == "GetAndAdd")
        self.place(node, access, result_of(access))

    def allocate(self, call: CallAllocator) -> None:
        operands, result = [operand for operand in call.inputs[2:4] if operand], result_of(call)
        self.place(x86.MachCallAllocator("A" if result else "V", TrapState(call), *operands), call, result)

    def increment(self, node: Increment) -> None:
        mode = address_mode(node.location, node.inputs[1], None)
        self.place(UpdateMemory("add", node.location.name, mode, Immediate(node.amount)), node)

    def read_thread(self, read: ReadThread) -> None:
        self.place(
            MachLoad("loadI", read.location.name, address_mode(read.location, None, None)),
            read,
            result_of(read),
        )


def _stored_by(store: Store | HandleAccess) -> Node | Immediate:
    """A barrier wants the value in a register, unless it is null."""
    value: Node = store.inputs[1]
    return value if store.barrier and value.type != NULL else immediate(value) or value


def _simply(make: Callable[[Any], MachNode]) -> Callable[[_Matcher, Control], None]:
    return lambda matcher, control: matcher.place(make(control), control)


_FIXED_RULES: dict[type[Control], Callable[[_Matcher, Any], None]] = {
    Start: _Matcher.start,
    Region: lambda matcher, region: None,
    Proj: _Matcher.projection,
    Case: _Matcher.projection,
    Jump: _simply(x86.TableJump),
    Call: _Matcher.call,
    Store: _Matcher.store,
    HandleAccess: _Matcher.handle_access,
    CallAllocator: _Matcher.allocate,
    ReadThread: _Matcher.read_thread,
    If: _simply(lambda node: x86.Branch(select_test(node.inputs[1]))),
    Guard: _simply(lambda node: x86.MachGuard(TrapState(node), select_test(node.inputs[2]), node.expected)),
    Trap: _simply(lambda node: x86.MachTrap("V", TrapState(node))),
    Return: _simply(lambda node: x86.MachReturn(*node.inputs[1:])),
    Throw: _simply(lambda node: x86.MachThrow(node.inputs[1])),
    Halt: _simply(lambda node: x86.MachHalt()),
    MemBar: _simply(lambda node: MachMemBar(node.is_fence)),
    Increment: _Matcher.increment,
}
