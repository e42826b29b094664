"""Register allocation: greedy, on SSA form, one block at a time in reverse postorder.

A value takes a free register, or that of the value which is needed furthest ahead. A value that is ever
wanted from the frame is stored once, where it is made, so giving up a register costs nothing until the
reload. A merge adopts the registers of its hottest predecessor, and the other edges get the moves that make
them agree.
"""

from lab.compiler.backend.liveness import NEVER, Liveness
from lab.compiler.backend.mach import MachGraph, MachNode, MachPhi, Place
from lab.compiler.backend.spills import Move, Shuffle, insert_copies
from lab.compiler.backend.x86.control import ALL_REGISTERS
from lab.compiler.backend.x86.moves import MachConstant
from lab.compiler.ir.node import Block
from lab.compiler.model import abi

# Registers with short encodings and no special duty come first.
_GENERAL = (
    abi.RAX,
    abi.RBX,
    abi.RBP,
    abi.RDI,
    abi.RCX,
    abi.RDX,
    abi.RSI,
    abi.R10,
    abi.R12,
    abi.R13,
    abi.R14,
    abi.R8,
    abi.R9,
)
_FLOAT = tuple(range(abi.XMM0, abi.FLOAT_SCRATCH))


def allocate_registers(mach: MachGraph) -> None:
    allocator = _Allocator(mach)
    for block in mach.flow.blocks:
        allocator.allocate(block)
    for block in mach.flow.blocks:
        allocator.mend_edge(block)
    insert_copies(mach, allocator.liveness, allocator.spilled)


class _Allocator:
    def __init__(self, mach: MachGraph) -> None:
        self.mach = mach
        self.liveness = Liveness(mach)
        self.spilled: set[MachNode] = set()
        self.at_start: dict[Block, dict[MachNode, int]] = {}
        self.at_end: dict[Block, dict[MachNode, int]] = {}
        self.wishes: dict[MachNode, int] = {}
        """For a phi: the register that its first input got."""
        self.registers: dict[MachNode, int] = {}
        self.holders: dict[int, MachNode] = {}

    def allocate(self, block: Block) -> None:
        self.block, self.point = block, self.liveness.starts[block.index]
        self._enter(block)
        self.at_start[block] = self.registers.copy()
        nodes, live_out = self.mach.code[block.index], self.liveness.live_out[block.index]
        last_user = {value: node for node in nodes for value in node.inputs}
        dying_at: dict[MachNode, list[MachNode]] = {}
        for value, node in last_user.items():
            if value not in live_out:
                dying_at.setdefault(node, []).append(value)
        self.code = self.mach.code[block.index] = []
        for node in nodes:
            self.point += 1
            self._instruction(node, dying_at.get(node, []))
            if node in self.registers and node not in last_user and node not in live_out:
                self._release(node)
        self.at_end[block] = self.registers

    def mend_edge(self, block: Block) -> None:
        if len(block.successors) != 1:
            return
        self.registers, wanted = self.at_end[block], self.at_start[block.successors[0]]
        incoming = dict(self.mach.phi_inputs(block))
        moves: list[Move] = []
        for value, register in wanted.items():
            if (source := self._place(incoming.get(value, value))) != register:
                moves.append((value.kind, register, source))
        for phi, value in incoming.items():
            if phi not in wanted:
                self.spilled.add(phi)
                moves.append((phi.kind, phi, self._place(value)))
        if moves:
            self.mach.code[block.index].append(Shuffle(moves))

    def _enter(self, block: Block) -> None:
        self.registers, self.holders = {}, {}
        done = [source for source in block.predecessors if source in self.at_end]
        if not done:
            return
        primary = max(done, key=lambda source: self.mach.frequencies[source.index]) if done[1:] else done[0]
        inherited, live_in = self.at_end[primary], self.liveness.live_in[block.index]
        is_crowded = len(done) < len(block.predecessors) and self._is_crowded(block)
        for value, register in inherited.items():
            # Kept through a loop that does not need it, a value might be reloaded on every trip.
            if value in live_in and (not is_crowded or self.liveness.is_needed_in_loop(value, block)):
                self._bind(value, register)
        if self.mach.phis[block.index]:
            self._place_phis(block, primary)

    def _place_phis(self, block: Block, primary: Block) -> None:
        inherited, homeless = self.at_end[primary], []
        for phi, value in self.mach.phi_inputs(primary):
            if value in inherited and inherited[value] not in self.holders:
                self._bind(phi, inherited[value])
            else:
                homeless.append(phi)
        for phi in homeless:
            if self.liveness.is_ever_needed(phi) and (free := self._free_register(phi, 0)) is not None:
                self._bind(phi, free)
        for phi in self.mach.phis[block.index]:
            phi.out = self.registers.get(phi)

    def _is_crowded(self, header: Block) -> bool:
        """Whether values are likely to lose their registers in the loop."""
        loop, frequencies = self.mach.flow.loops.innermost[header.index], self.mach.frequencies
        hot = (
            [index for index in loop.blocks if frequencies[index] > 0.01 * frequencies[header.index]]
            if loop
            else []
        )
        return any(
            len(self.liveness.live_out[index]) > len(_GENERAL) - 3
            or any(node.clobbers == ALL_REGISTERS for node in self.mach.code[index])
            for index in hot
        )

    def _instruction(self, node: MachNode, dying: list[MachNode]) -> None:
        fixed_output, operand_count = node.fixed_output, node.operand_count
        reserved = node.clobbers if fixed_output is None else node.clobbers | 1 << fixed_output
        if node.fixed_inputs:
            for register in node.fixed_inputs.values():
                reserved |= 1 << register
        if operand_count:
            self._load_operands(node, reserved)
        if reserved:
            self._clear_reserved(node, reserved, dying)
        if len(node.inputs) > operand_count:
            node.debug_places = [*map(self._place, node.inputs[operand_count:])]
        for value in dying:
            self._release(value)
        if node.kind != "V":
            node.out = out = self._result_register(node, reserved) if fixed_output is None else fixed_output
            self._bind(node, out)
            for use in node.uses:
                if type(use) is MachPhi:
                    self.wishes.setdefault(use, out)
        self.code.append(node)

    def _load_operands(self, node: MachNode, reserved: int) -> None:
        operands, fixed = node.inputs[: node.operand_count], node.fixed_inputs
        for index, value in enumerate(operands):
            register = fixed.get(index) if fixed else None
            if register is None:
                register = self.registers.get(value)
                if register is None or reserved >> register & 1:
                    register = self._load(value, reserved, operands)
            node.registers.append(register)

    def _load(self, value: MachNode, avoid: int, operands: list[MachNode]) -> int:
        for other in operands:
            if other in self.registers:
                avoid |= 1 << self.registers[other]
        source, register = self._place(value), self._any_register(value, avoid)
        self.code.append(Shuffle([(value.kind, register, source)]))
        self._release(value)
        self._bind(value, register)
        return register

    def _clear_reserved(self, node: MachNode, reserved: int, dying: list[MachNode]) -> None:
        """Put the fixed operands in place, and move what is still needed out of the way."""
        moves: list[Move] = []
        overwritten = node.clobbers | (0 if node.fixed_output is None else 1 << node.fixed_output)
        for index, register in node.fixed_inputs.items():
            value = node.inputs[index]
            if self.holders.get(register) is not value:
                moves.append((value.kind, register, self._place(value)))
                overwritten |= 1 << register
        for register, value in list(self.holders.items()):
            if overwritten >> register & 1:
                self._release(value)
                if reserved != ALL_REGISTERS and value not in dying:
                    refuge = self._free_register(value, reserved)
                    if refuge is not None:
                        moves.append((value.kind, refuge, register))
                        self._bind(value, refuge)
        if moves:
            self.code.append(Shuffle(moves))

    def _result_register(self, node: MachNode, reserved: int) -> int:
        operands = node.registers
        if node.is_commutative and operands[0] in self.holders and operands[1] not in self.holders:
            operands.reverse()
        if node.is_two_address and operands[0] not in self.holders:
            return operands[0]
        if node.is_two_address or node.writes_early:
            for register in operands[0 if node.writes_early else 1 :]:
                reserved |= 1 << register
        return self._any_register(node, reserved)

    def _free_register(self, value: MachNode, avoid: int) -> int | None:
        for register in (*self._hints(value), *(_FLOAT if abi.is_float(value.kind) else _GENERAL)):
            if register not in self.holders and not avoid >> register & 1:
                return register
        return None

    def _hints(self, value: MachNode) -> list[int]:
        """Where the value has to go in the end, if it has few uses."""
        hints = [self.wishes[value]] if value in self.wishes else []
        for use in value.uses if len(value.uses) <= 4 else ():
            assert isinstance(use, MachNode)
            if type(use) is MachPhi:
                hint = self.wishes.get(use) if use.out is None else use.out
                hints += [] if hint is None else [hint]
            elif use.fixed_inputs and not use.registers:
                hints += [
                    register for index, register in use.fixed_inputs.items() if use.inputs[index] is value
                ]
        return hints

    def _any_register(self, value: MachNode, avoid: int) -> int:
        register = self._free_register(value, avoid)
        if register is None:
            candidates = [r for r in (_FLOAT if abi.is_float(value.kind) else _GENERAL) if not avoid >> r & 1]
            register = max(candidates, key=lambda candidate: self._distance(self.holders[candidate]))
            self._release(self.holders[register])
        return register

    def _distance(self, value: MachNode) -> int:
        return (
            2 * NEVER
            if type(value) is MachConstant
            else self.liveness.distance(value, self.block, self.point)
        )

    def _place(self, value: MachNode) -> Place:
        if value in self.registers:
            return self.registers[value]
        if type(value) is not MachConstant:
            self.spilled.add(value)
        return value

    def _bind(self, value: MachNode, register: int) -> None:
        self.registers[value] = register
        self.holders[register] = value

    def _release(self, value: MachNode) -> None:
        if value in self.registers:
            del self.holders[self.registers.pop(value)]
