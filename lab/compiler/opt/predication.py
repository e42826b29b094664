"""Loop predication: a guard that every trip passes, and whose answer cannot change, moves before the loop.

    for (…) { if (p == null) trap;  s += p.x; }      →      if (p == null) trap;  for (…) s += p.x;

The loads that waited for the guard are then free, and code motion takes the invariant ones out as well.
The loop might have ended before it came to the guard, so the new trap throws nothing. It resumes at the start
of the loop, which is compiled without such predicates from then on.
"""

from lab.compiler.ir.control import Guard
from lab.compiler.ir.node import Node
from lab.compiler.opt.loop_nest import LoopNest


def hoist_invariant_guards(nest: LoopNest) -> bool:
    """Inner loops go first, so that a guard may leave several. Return whether any moved."""
    changed = False
    for loop in reversed(nest.loops):
        predicates: dict[tuple[Node, bool], Guard] = {}
        for guard in loop.guards(loop.spine) if loop.may_speculate("predicate") else ():
            if loop.is_invariant(guard.inputs[2]):
                test = guard.inputs[2], guard.expected
                predicates[test] = predicates.get(test) or loop.add_predicate(*test, "predicate")
                nest.remove_guard(guard, predicates[test])
                changed = True
    return changed
