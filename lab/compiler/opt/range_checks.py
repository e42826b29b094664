"""Range-check elimination: an index that is linear in a loop's counter is checked at its two ends, or never.

    for (i = 0; i < a.length; i++) check(i, a);      →      for (i = 0; i < a.length; i++) ;

    for (i = 0; i < n; i++) check(k + i, a);         →      if (k < 0) trap;
                                                            if ((long) k + n > a.length) trap;
                                                            for (i = 0; i < n; i++) ;

The ends are computed without overflow. If both are in the array, so is every index between them, and none has
wrapped. Each end is tested against one bound only, so a loop that runs no times seldom traps.
"""

from lab.compiler.ir.conditions import Compare
from lab.compiler.ir.control import Guard
from lab.compiler.ir.integers import Div, RShift
from lab.compiler.opt.counted_loops import stride_of
from lab.compiler.opt.linear import Linear, linear
from lab.compiler.opt.loop_nest import Counter, Loop, LoopNest


def eliminate_range_checks(nest: LoopNest) -> bool:
    """Return whether any went."""
    changes = [_eliminate_in(loop, loop.counter) for loop in nest.loops if loop.counter]
    return any(changes)


def _eliminate_in(loop: Loop, counter: Counter) -> bool:
    assumed, changed, on_every_trip = [], False, set(loop.spine)
    has_fixed_limit = loop.is_invariant(*counter.last.terms)
    for check in filter(_is_range_check, loop.guards(loop.blocks)):
        is_after_test = loop.nest.flow.precedes(counter.passed, check)
        if not (is_after_test or has_fixed_limit):
            continue
        margins = _margins(loop, counter, check, counter.last, is_after_test)
        if any(margin.low < 0 for margin in margins):
            # A check that only some trips make may be there for a range that the others exceed.
            if check.block not in on_every_trip:
                continue
            if abs(counter.stride) > 1 and has_fixed_limit:
                margins = _margins(loop, counter, check, _last_reached(loop, counter), is_after_test)
            if not loop.can_ensure(margins, "range_predicate"):
                continue
            assumed += margins
        loop.nest.remove_guard(check, counter.passed if is_after_test else loop.header)
        changed = True
    loop.ensure(assumed, "range_predicate")
    return changed


def _is_range_check(guard: Guard) -> bool:
    test = guard.inputs[2]
    return guard.expected and type(test) is Compare and test.relation == "ult" and test.inputs[0].kind == "I"


def _margins(loop: Loop, counter: Counter, check: Guard, last: Linear, is_after_test: bool) -> list[Linear]:
    """If none of these is negative, the check passes on every trip."""
    index, length = check.inputs[2].inputs
    below = _in_terms_of_counter(loop, counter, linear(index, wrapping=True))
    above = linear(length) - 1 - below
    # Before the test, the first trip is certain, and so is one more than the test lets pass.
    ends = [last] if is_after_test else [counter.first, last + counter.stride]
    margins = []
    for margin in (below, above):
        shrinks = margin.terms.get(counter.phi, 0) * counter.stride < 0
        margins += [margin.replacing(counter.phi, end) for end in (ends if shrinks else [counter.first])]
    return margins


def _in_terms_of_counter(loop: Loop, counter: Counter, index: Linear) -> Linear:
    """Other induction variables keep step with the counter, as in `b[k++] = a[i]`."""
    for variable in index.terms:
        stride = stride_of(loop, variable)
        if stride and variable is not counter.phi and stride % counter.stride == 0:
            moved = (Linear({counter.phi: 1}) - counter.first) * (stride // counter.stride)
            index = index.replacing(variable, linear(variable.inputs[1]) + moved)
    return index


def _last_reached(loop: Loop, counter: Counter) -> Linear:
    """A long stride may step over `last`. With no trips, this lies before `first`."""
    graph, size = loop.graph, abs(counter.stride)
    graph.position = loop.header.position
    span = ((counter.last - counter.first) * (counter.stride // size) + size).build(graph, "J")
    if size.bit_count() == 1:
        trips = graph.add(RShift(span, graph.constant("I", size.bit_length() - 1)))
    else:
        trips = graph.add(Div(None, span, graph.constant("J", size)))
    return counter.first + (linear(trips) - 1) * counter.stride
