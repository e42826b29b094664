"""A random program: a few methods, of which the later may call the earlier."""

from lab.checks import world
from lab.checks.edges.values import EDGES, constants
from lab.checks.generated.expressions import ROUND, ROUNDS, Scope
from lab.checks.generated.statements import Statements
from lab.checks.java.places import Element, Local
from lab.checks.java.statements import Return
from lab.checks.java.types import INT, NUMBERS
from lab.checks.kernels import Inputs, Kernel, Parameter, Program
from lab.checks.world import NODE

FAMILY = "generated programs"

_STATEMENTS = 3, 5, 10
"""In each method but the last, which loops over an array."""
_EACH_ROUND = constants(INT, range(ROUNDS))


def program(seed: int) -> Program:
    writer, made = _Writer(seed), Program(f"Seed{seed}")
    for size in _STATEMENTS:
        writer.uncalled.append(made.add(writer.kernel(size)).signature)
    writer.uncalled.clear()
    made.add(writer.kernel(1, sweeps=True))
    return made


class _Writer(Statements):
    def kernel(self, size: int, sweeps: bool = False) -> Kernel:
        # Now and then there are more arguments than registers to pass them in.
        types = [NODE, *self.random.choices((INT, *NUMBERS), k=self.pick(1, 2, 2, 3, 4, 4, 9))]
        variables = [self.fresh(type, "p") for type in types]
        scope = Scope(self.pick(INT, NODE, *NUMBERS), [*variables])
        self.statements_left = size
        body = [*self.declaration(scope), *(self.allocation if self.chance(0.6) else self.declaration)(scope)]
        body += self.sweep(scope) if sweeps else []
        while self.statements_left > 0:
            body += self.statement(scope)
        body += self.observation(scope, scope.variables[len(variables) :])
        body.append(Return(self.expression(scope.result, scope)))
        inputs = Inputs([Parameter(ROUND, _EACH_ROUND), *map(self._parameter, variables)], ROUNDS)
        watched = [world.TRACE, world.ESCAPED, Element(world.NODES, 2), *self.statics.values()]
        return Kernel(FAMILY, inputs, body, scope.result, watched=watched, is_synchronized=self.chance(0.15))

    def _parameter(self, variable: Local) -> Parameter:
        if variable.type == NODE:
            return Parameter(variable, [Element(world.NODES, 0), Element(world.NODES, 1)])
        # Mostly the small ones, or every sum would soon be infinite.
        edges = EDGES[variable.type]
        values = [*self.random.sample(edges[:12], 4), *self.random.sample(edges, self.pick(1, 3, 7))]
        return Parameter(variable, values)
