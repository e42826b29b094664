"""Finds counted loops, and gives each one's induction variable its range.

    for (i = 0; i < 100; i += 3) …      →      i is in 0..102
    for (i = 0; i <= n; i++) …          →      if (n == MAX_VALUE) trap;  i is in 0..MAX_VALUE

A loop is counted if every trip adds one constant to an int, and tests that int against a limit. The variable
must not overflow. Where types cannot show that, a predicate checks it.
"""

from collections.abc import Iterator

from lab.compiler.ir.conditions import Compare
from lab.compiler.ir.control import Guard, If, Proj
from lab.compiler.ir.integers import Add
from lab.compiler.ir.node import Node
from lab.compiler.ir.types import INT, IntType
from lab.compiler.ir.values import Phi
from lab.compiler.opt.linear import linear
from lab.compiler.opt.loop_nest import Counter, Loop, LoopNest


def find_counted_loops(nest: LoopNest) -> bool:
    """Outer loops go first, since their ranges may bound the inner ones. Return whether there are any."""
    for loop in nest.loops:
        loop.counter = next(filter(None, (_counter(loop, *test) for test in _tests(loop))), None)
        if counter := loop.counter:
            loop.header.stride = counter.stride
            counter.phi.type = _range_of(counter)
            nest.graph.worklist.update(dict.fromkeys([counter.phi, *counter.phi.uses]))
    return any(loop.counter for loop in nest.loops)


def stride_of(loop: Loop, variable: Node) -> int:
    """What each trip adds to it. 0 unless it is an induction variable of this loop."""
    if type(variable) is not Phi or variable.kind != "I" or variable.inputs[0] is not loop.header:
        return 0
    stepped, *others = variable.inputs[2:]
    start, stride = _split(stepped)
    return stride if start is variable and all(other is stepped for other in others) else 0


def _split(value: Node) -> tuple[Node, int]:
    """`x + 3` gives `(x, 3)`."""
    if type(value) is Add and value.inputs[1].type.constant is not None:
        return value.inputs[0], value.inputs[1].type.constant
    return value, 0


def _tests(loop: Loop) -> Iterator[tuple[Proj | Guard, Compare, bool, int]]:
    """Each comparison of ints that a trip must pass, with its answer, once for each of its operands."""
    innermost = loop.nest.flow.loops.innermost
    for block in loop.spine:
        side = block.nodes[0]
        ways: list[tuple[Proj | Guard, Node, bool]] = []
        if type(side) is Proj and type(branch := side.inputs[0]) is If:
            is_own = innermost[branch.block.index] is innermost[block.index]
            ways += [(side, branch.inputs[1], side.is_taken)] * is_own
        # An exit that the profile never saw taken is a guard.
        ways += [(guard, guard.inputs[2], guard.expected) for guard in loop.guards([block])]
        for passed, test, holds in ways:
            if type(test) is Compare and test.relation != "ult" and test.inputs[0].kind == "I":
                yield from ((passed, test, holds, operand) for operand in (0, 1))


def _counter(loop: Loop, passed: Proj | Guard, test: Compare, holds: bool, operand: int) -> Counter | None:
    phi, offset = _split(test.inputs[operand])
    if not (stride := stride_of(loop, phi)):
        return None
    assert isinstance(phi, Phi)
    direction, limit = 1 if stride > 0 else -1, test.inputs[1 - operand]
    first, margins = linear(phi.inputs[1]), []
    if test.relation == "eq":
        if holds or stride != direction or not loop.is_invariant(limit):
            return None
        # `!=` is `<` if the variable starts on the near side of the limit.
        margins.append((linear(limit) - offset - first) * direction)
        is_strict = True
    else:
        stays_below = holds == (operand == 0)
        if stays_below != (stride > 0):
            return None
        is_strict = holds
    last = linear(limit) - offset - direction * is_strict

    # Neither the variable nor the sum that is tested may overflow, in the first trip or in the last.
    end_of_ints = INT.high if stride > 0 else INT.low
    margins += [(last + stride + ahead - end_of_ints) * -direction for ahead in (0, offset)]
    margins += [first + offset - INT.low, (first + offset - INT.high) * -1]
    if not loop.can_ensure(margins, "loop_limit_check"):
        return None
    loop.ensure(margins, "loop_limit_check")
    return Counter(phi, stride, first, last, passed)


def _range_of(counter: Counter) -> IntType:
    """The variable also takes the value that fails the test."""
    first, final = counter.first, counter.last + counter.stride
    if counter.stride > 0:
        return IntType("I", first.low, min(max(first.high, final.high), INT.high))
    return IntType("I", max(min(first.low, final.low), INT.low), first.high)
