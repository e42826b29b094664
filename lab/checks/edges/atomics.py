"""Each way to reach a field through a VarHandle, between two plain reads of it."""

from collections.abc import Iterator
from itertools import product

from lab.checks import world
from lab.checks.edges.values import FEW
from lab.checks.java.expressions import Constant, compare
from lab.checks.java.objects import Signature
from lab.checks.java.places import Local
from lab.checks.java.statements import Block, Declare, Return
from lab.checks.java.types import BOOLEAN, INT, OBJECT, VOID
from lab.checks.kernels import Kernel, Parameter, combinations
from lab.checks.world import NODE


def kernels() -> Iterator[Kernel]:
    p, nodes = Local(NODE, "p"), [world.new(NODE), Constant(NODE, None)]
    for type in world.HANDLED:
        v, w, before = Local(type, "v"), Local(type, "w"), Local(type, "before")
        values = [world.new(NODE), Constant(OBJECT, None)] if type == OBJECT else FEW[type][::5]
        inputs = combinations(Parameter(v, values), Parameter(w, values), Parameter(p, nodes), passes=2)
        # By name: its operands and its result. The weak compareAndSet may fail for no reason.
        modes: dict[str, tuple[tuple[Local, ...], str]]
        modes = {"get": ((), type), "setVolatile": ((v,), VOID), "getAndSet": ((v,), type)}
        modes |= {"compareAndSet": ((v, w), BOOLEAN), "compareAndExchange": ((v, w), type)}
        modes |= {"getAndAdd": ((v,), type)} if type != OBJECT else {}
        place = world.field(p, type)
        # The compiler can tell the field of a static handle, and not of any other.
        handles = world.handle(type), world.opaque(world.handle(type).to(OBJECT)).to(world.VAR_HANDLE)
        for handle, (name, (operands, result)) in product(handles, modes.items()):
            method = Signature(
                world.VAR_HANDLE, name, (NODE, *(each.type for each in operands)), result, "virtual"
            )
            access = method(handle, p, *operands)
            kept = world.static(result)
            body: Block = [
                Declare(before, place),
                access if result == VOID else kept.set(access),
                Return(compare(before, "==", place)),
            ]
            yield Kernel("atomics", inputs, body, INT, watched=[] if result == VOID else [kept])
