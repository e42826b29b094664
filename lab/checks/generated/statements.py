"""Random statements: loops that end, aliases, casts, handlers, locks, and paths that are taken late."""

from collections.abc import Callable, Sequence
from itertools import count

from lab.checks import modes, world
from lab.checks.edges.values import limits
from lab.checks.generated.expressions import ROUND, Expressions, Scope
from lab.checks.java.expressions import Choice, Expression, Logical, compare, lifted, right_type
from lab.checks.java.objects import InstanceOf, Length, NewArray, Signature
from lab.checks.java.places import Element, Local, Place
from lab.checks.java.statements import (
    Block,
    Case,
    Catch,
    Declare,
    Finally,
    If,
    Increment,
    Jump,
    Loop,
    Return,
    Statement,
    Switch,
    Synchronized,
    Throw,
    Try,
    repeat,
)
from lab.checks.java.types import INT, INTEGERS, LONG, NARROW, NUMBERS, OBJECT, array_of, widened
from lab.checks.world import FAILURE, LEAF, NODE, TRACE, TWIG, next_of

_STORED = INT, *NUMBERS, *NARROW
_CAUGHT = *world.EXCEPTIONS, world.RUNTIME_EXCEPTION


class Statements(Expressions):
    """Each form returns a block, whose declarations stay in `scope`."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.statements_left = 0
        self.uncalled: list[Signature] = []
        """One call of each method keeps a program's work small."""
        self._numbers = count()

    def fresh(self, type: str, prefix: str = "v") -> Local:
        return Local(type, f"{prefix}{next(self._numbers)}")

    def statement(self, scope: Scope) -> Block:
        self.statements_left -= 1
        forms: dict[Callable[[Scope], Block], float]
        forms = {self.assignment: 8, self.store: 5, self.observation: 2, self.jump: 3 if scope.depth else 0.5}
        forms |= {self.declaration: 1, self.allocation: 2, self.link: 3, self.call: 4 * len(self.uncalled)}
        if self.statements_left > 0 and scope.depth < 4:
            forms |= {self.choice: 4, self.switch: 2, self.attempt: 5, self.lock: 2}
            if len(scope.counters) < 2:
                forms |= {self.loop: 6, self.merged_casts: 1.5, self.covariant_store: 1.5}
        return self.weighted(forms)(scope)

    def block(self, scope: Scope) -> list[Statement]:
        return [each for _ in range(self.pick(1, 1, 2, 3)) for each in self.statement(scope)]

    def declare(self, scope: Scope, type: str, value: Expression) -> Block:
        scope.variables.append(variable := self.fresh(type))
        return [Declare(variable, value)]

    def declaration(self, scope: Scope) -> Block:
        type = self.pick(INT, *NUMBERS)
        return self.declare(scope, type, self.expression(type, scope))

    def new_node(self, scope: Scope) -> Expression:
        return world.new(self.pick(NODE, NODE, LEAF), self.expression(INT, scope, 1))

    def allocation(self, scope: Scope) -> Block:
        if self.chance(0.65):
            return self.declare(scope, NODE, self.new_node(scope))
        element = self.pick(*_STORED)
        late = lifted(2) - self.late_one() * self.pick(1, 3)
        array = NewArray(array_of(element), self.pick(lifted(2), lifted(2), lifted(3), ROUND % 3 + 2, late))
        alias = Choice(self.condition(scope, 0), array, self.used(world.static_array(element)))
        return self.declare(scope, array.type, self.pick(array, array, alias))

    def link(self, scope: Scope) -> Block:
        """Nest objects, tie them in a cycle, merge them, or let one escape."""
        a, b = (self.pick(*scope.of_type(NODE)[-3:]) for _ in range(2))
        outside = self.pick(world.ESCAPED, Element(world.NODES, 2), self.used(world.static(OBJECT)))
        forms: list[Block] = [
            [next_of(a).set(self.new_node(scope))],
            [next_of(a).set(self.new_node(scope)), next_of(next_of(a)).set(a)],
            [next_of(a).set(b)],
            [a.set(self.pick(self.node(scope), self.new_node(scope)))],
            [If(self.condition(scope), [outside.set(a)])],
            [If(compare(ROUND, "==", self.late_round()), [outside.set(a)])],
        ]
        return self.pick(*forms)

    def update(self, target: Place, scope: Scope) -> Block:
        type = widened(target.type)
        symbol = self.pick("", "", *"+-*", *["^", "|", ">>", ">>>", "<<"] * (type in INTEGERS))
        return [target.set(self.expression(right_type(symbol, type), scope), symbol)]

    def assignment(self, scope: Scope) -> Block:
        target = self.pick(*(each for each in scope.variables if each.type in NUMBERS))
        if target.type == INT and self.chance(0.2):
            return [Increment(target, self.pick(1, -1, 127, -128, 128, -(2**15)))]
        return self.update(target, scope)

    def store(self, scope: Scope) -> Block:
        return self.update(self.place(self.pick(*_STORED), scope), scope)

    def observation(self, scope: Scope, variables: Sequence[Local] = ()) -> Block:
        trace: Expression = TRACE
        for each in variables or [self.pick(*scope.variables)]:
            value = (
                world.field(each, INT)
                if each.type == NODE
                else Element(each, 0)
                if each.type[0] == "["
                else each
            )
            trace = trace * 37 + world.as_long(value)
        return [TRACE.set(trace)]

    def call(self, scope: Scope) -> Block:
        if scope.counters and self.chance(0.7):
            return self.assignment(scope)
        callee = self.uncalled.pop(self.random.randrange(len(self.uncalled)))
        arguments = [self.expression(type, scope, 0) for type in callee.parameters[1:]]
        declaration = self.declare(scope, callee.result, callee(ROUND, *arguments))
        return [*declaration, *self.observation(scope, scope.variables[-1:])]

    def jump(self, scope: Scope) -> Block:
        if scope.counters and self.chance(0.75):
            return [
                If(self.condition(scope), [Jump(self.pick("break", "continue"), self.pick(*scope.counters))])
            ]
        late = Logical("&&", compare(ROUND % self.late_round(), "==", 0), compare(ROUND, ">", 0))
        guard = self.pick(self.condition(scope), late, compare(ROUND % 16, "==", 15))
        if self.chance(0.6):
            return [If(guard, [Throw(world.failure(self.pick(*scope.of_type(NODE))))])]
        return [If(guard, [Return(self.expression(scope.result, scope, 1))])]

    def choice(self, scope: Scope) -> Block:
        otherwise = self.block(scope.inner()) if self.chance(0.5) else []
        return [If(self.condition(scope), self.block(scope.inner()), otherwise)]

    def switch(self, scope: Scope) -> Block:
        value = self.expression(INT, scope, 1)
        forms: list[tuple[Expression, Sequence[int]]] = [
            (value & 3, range(4)),
            (ROUND % 3 + self.late_one(), range(5)),
            (value, (0, 1, -1, 32, 255, *limits(INT))),
        ]
        selector, keys = self.pick(*forms)
        chosen = [*self.random.sample(keys, 3), *[None] * self.pick(0, 1)]
        self.random.shuffle(chosen)
        return [
            Switch(selector, [Case(key, self.statement(scope.inner()), self.chance(0.3)) for key in chosen])
        ]

    def loop(self, scope: Scope) -> Block:
        i = self.fresh(INT, "i")
        bound = self.pick(lifted(2), lifted(3), ROUND % 4, self.expression(INT, scope, 0) & 3)
        side_entry = self.condition(scope, 0) if self.chance(0.2) else None
        body = self.block(scope.inner(i))
        if self.chance(0.25):
            return [Loop(i, bound, compare(i, ">=", 0), -2, body, side_entry=side_entry)]
        return [Loop(i, lifted(0), compare(i, "<", bound), 1, body, self.chance(0.7), side_entry)]

    def sweep(self, scope: Scope) -> Block:
        """A loop over an array. The first is entered before its exit is seen, and a late one may overrun."""
        i, element, late = self.fresh(INT, "i"), self.pick(*_STORED), self.late_one()
        stride, shift = self.pick(1, 1, -1, -1, 2, -3), self.pick(lifted(0), lifted(1), ROUND * 0x2345_6789)
        long_enough = lifted((modes.PROFILED_TRIPS + 9) * abs(stride))
        length = Choice(compare(ROUND, "==", 0), long_enough, ROUND % 5 + 8)
        made = self.declare(scope, array_of(element), NewArray(array_of(element), length))
        array, inner = scope.variables[-1], scope.inner(i)
        low = self.pick(lifted(0), ROUND & 1, lifted(0) - late)
        high = Length(array) - self.pick(lifted(1), lifted(1) - late, late * 99 + 1)
        first, last = [low + shift, high + shift][:: 1 if stride > 0 else -1]
        here = Element(array, self.pick(i - shift, i - shift, Length(array) - 1 - (i - shift)))
        body = [*self.update(here, inner), TRACE.set(TRACE * 3 + here.to(LONG))]
        body += self.statement(inner) if self.chance(0.4) else []
        test = compare(i, "<=" if stride > 0 else ">=", last)
        loop = Loop(i, first, test, stride, body, self.chance(0.75))
        if self.chance(0.5):
            return [*made, Try([loop], [self._catch(world.RUNTIME_EXCEPTION, scope.inner())])]
        return [*made, loop]

    def attempt(self, scope: Scope) -> Block:
        inner = scope.inner()
        body: Block = [*self.block(inner), *(self.jump(inner) if self.chance(0.5) else [])]
        caught = sorted(self.random.sample([FAILURE, *_CAUGHT], self.pick(0, 1, 1, 2, 3)), key=_CAUGHT.index)
        if caught:
            body = [Try(body, [self._catch(type, scope.inner()) for type in caught])]
        if not caught or self.chance(0.3):
            # It is copied to every exit, so it stays small, and makes no exit of its own.
            body = [Finally(body, [*self.observation(scope), *self.pick(self.assignment, self.store)(scope)])]
        return body

    def _catch(self, type: str, scope: Scope) -> Catch:
        exception = self.fresh(type, "e")
        seen = world.field(world.culprit(exception), INT) if type == FAILURE else lifted(next(self._numbers))
        return Catch(exception, [TRACE.set(seen.to(LONG), "+"), *self.statement(scope)])

    def lock(self, scope: Scope) -> Block:
        return [Synchronized(self.node(scope), self.block(scope.inner()))]

    def _which_thing(self) -> Expression:
        """An index of `things` or `rows`: mostly the two subclasses, and the stranger seldom or late."""
        return self.pick(ROUND & 3, ROUND & 1 | ROUND % 16 / 15 * 3, *[ROUND & 1 | self.late_one() * 3] * 2)

    def _look_into(self, node: Expression) -> Statement:
        """In a way that needs no check, so that only the proof of its class keeps the load in place."""
        return TRACE.set(InstanceOf(next_of(node), LEAF).to(LONG), "+")

    def merged_casts(self, scope: Scope) -> Block:
        """In a loop, one object or array is cast to different classes, and the paths meet."""
        brackets, i = self.pick("", "["), self.fresh(INT, "i")
        thing, merged = self.fresh(brackets + OBJECT), self.fresh(brackets + NODE)
        first, second = (brackets + each for each in self.random.sample([LEAF, TWIG], 2))
        otherwise = If(
            InstanceOf(thing, second),
            [merged.set(thing.to(second))],
            [Jump(self.pick("break", "continue"), i)],
        )
        body: Block = [
            Declare(merged, lifted(None, merged.type)),
            If(InstanceOf(thing, first), [merged.set(thing.to(first))], [otherwise]),
            self._look_into(Element(merged, 0) if brackets else merged),
        ]
        present = compare(Element(thing, 0) if brackets else thing, "!=", None)
        source = Element(world.ROWS if brackets else world.THINGS, self._which_thing())
        return [Declare(thing, source), If(present, [repeat(i, 4, body)])]

    def covariant_store(self, scope: Scope) -> Block:
        """In a loop, an object goes into an array under a wider type, and is read back under a narrower."""
        thing, array, i = self.fresh(OBJECT), self.fresh(array_of(NODE)), self.fresh(INT, "i")
        arrays = [NewArray(array_of(each), 1) for each in (NODE, NODE, LEAF)]
        one, other = self.random.sample([*arrays, Element(world.ROWS, ROUND % 3).to(array.type)], 2)
        either = Choice(self.condition(scope, 0), one, other, array.type)
        alias = self.pick(array, array.to(OBJECT).to(array_of(OBJECT)))
        body = [Element(alias, 0).set(thing), self._look_into(Element(array, 0))]
        return [
            Declare(thing, Element(world.THINGS, self._which_thing())),
            Declare(array, self.pick(one, either, either)),
            If(compare(thing, "!=", None), [repeat(i, 4, body)]),
        ]
