"""Lets a loop's variable stay in one register, so that the back edge needs no move.

    lea j, [i + 1];  imul t, i;  add t, s;  mov s, t;  mov i, j      →      imul t, i;  add s, t;  add i, 1

An instruction works in its first operand's register if that value is dead afterwards. So the variable becomes
the first operand all the way round the loop, and a counter is stepped after the last use of its old value.
"""

from lab.compiler.backend.mach import MachGraph, MachNode

_MAX_SEARCH = 64


def coalesce_loop_variables(mach: MachGraph) -> None:
    for loop in mach.flow.loops.loops:
        for latch in mach.latches(loop):
            for phi, value in mach.phi_inputs(latch):
                _put_first(phi, value)
                if _is_step(phi, value):
                    _sink(mach, value)


def _put_first(phi: MachNode, last: MachNode) -> None:
    user_of: dict[MachNode, MachNode | None] = {last: None}
    found = [last]
    for node in found:
        if node.is_two_address and node.block.index >= phi.block.index and len(found) < _MAX_SEARCH:
            for operand in node.operands[: 2 if node.can_swap else 1]:
                if operand not in user_of:
                    user_of[operand] = node
                    found.append(operand)
    value = phi
    while user := user_of.get(value):
        if user.inputs[0] is not value:
            user.swap_operands()
        value = user


def _is_step(phi: MachNode, value: MachNode) -> bool:
    """Whether it is made of the variable and of what the loop does not change."""
    return (
        value.is_two_address
        and value.inputs[0] is phi
        and all(other.block.index < phi.block.index for other in value.inputs[1:])
    )


def _sink(mach: MachGraph, step: MachNode) -> None:
    code = mach.code[step.block.index]
    if all(node.ends_block or node not in step.uses for node in code):
        code.remove(step)
        mach.append(step)
