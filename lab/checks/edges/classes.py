"""Casts, class tests, stores of references and calls, with all that may be known of an object."""

from collections.abc import Iterator, Sequence
from random import Random

from lab.checks import world
from lab.checks.edges.values import constants
from lab.checks.java.expressions import Cast, Choice, Compare, Constant, Expression, compare, lifted
from lab.checks.java.objects import InstanceOf, NewArray
from lab.checks.java.places import Element, Local
from lab.checks.java.statements import Block, Declare, Return
from lab.checks.java.types import INT, LONG, OBJECT, array_of
from lab.checks.kernels import Inputs, Kernel, Parameter, combinations, sharing
from lab.checks.world import LEAF, MARKER, MIXER, NODE, STRANGER, TWIG, new

_NULL = Constant(OBJECT, None)
_CLASSES = NODE, LEAF, TWIG, STRANGER
_ARRAYS = (*map(array_of, (OBJECT, NODE, LEAF, MIXER, INT, LONG, array_of(NODE))),)
_TESTED = OBJECT, MIXER, MARKER, array_of(MARKER), *_CLASSES, *_ARRAYS
# By a declared type: the classes of the objects that are passed for it.
_INSTANCES = {
    OBJECT: (*_CLASSES, *_ARRAYS),
    MIXER: _CLASSES,
    NODE: (NODE, LEAF, TWIG),
    LEAF: (LEAF,),
    array_of(OBJECT): tuple(map(array_of, (OBJECT, NODE, LEAF, MIXER, array_of(NODE)))),
    array_of(MIXER): tuple(map(array_of, (MIXER, NODE, STRANGER))),
    array_of(NODE): tuple(map(array_of, (NODE, LEAF, TWIG))),
    array_of(LEAF): (array_of(LEAF),),
}
_WHICH = Parameter(Local(INT, "i"), constants(INT, [0, 1]))


def _make(type: str) -> Expression:
    return NewArray(type, 1) if type[0] == "[" else new(type)


_VALUES = {type: [*map(_make, classes), _NULL] for type, classes in _INSTANCES.items()}


def _known(name: str, types: Sequence[str]) -> Iterator[tuple[list[Parameter], Declare]]:
    """A variable of each type: a parameter, a new object of each class, and either of two."""
    for type in types:
        variable, parameter = Local(type, name), Local(type, f"{name}0")
        passed, made = Parameter(parameter, _VALUES[type]), _VALUES[type]
        yield [passed], Declare(variable, parameter)
        yield [], Declare(variable, made[0])
        for pair in [(made[0], parameter), (made[0], _NULL), (made[-2], made[0])]:
            merged = Choice(compare(_WHICH.variable, "==", 0), *pair, type)
            yield [passed] * (parameter in pair) + [_WHICH], Declare(variable, merged)


def _inputs(*parameters: Parameter, passes: int = 1) -> Inputs:
    return combinations(*{each.variable.name: each for each in parameters}.values(), passes=passes)


def tests() -> Iterator[Kernel]:
    random = Random(0)
    for parameters, given in [*_known("o", [*_INSTANCES]), ([], Declare(Local(OBJECT, "o"), _NULL))]:
        o = given.variable
        found: list[Expression] = [InstanceOf(o, type) for type in _TESTED]
        found += [compare(o, "==", None), Compare("==", o, o)]
        for _ in range(4):
            first, second = (InstanceOf(o, type) for type in random.sample(_TESTED, 2))
            outer = random.choice([first, first, compare(o, "!=", None)])
            inner = random.choice([second, second, compare(o, "==", None)])
            found.append(Choice(outer, inner, inner + 2))
        yield from sharing("class tests", _inputs(*parameters), found, [given])
        for type in random.sample(_TESTED, 2):
            cast = Local(type, "cast")
            after = InstanceOf(cast, random.choice(_TESTED)) + compare(cast, "==", None) * 2
            # Passing the cast proves something of the variable itself, but no more.
            after += InstanceOf(o, type) * 4 + InstanceOf(o, LEAF) * 8 + compare(o, "==", None) * 16
            yield Kernel(
                "casts",
                _inputs(*parameters, passes=2),
                [given, Declare(cast, Cast(type, o)), Return(after)],
                INT,
            )


def identities() -> Iterator[Kernel]:
    """Two references may be one object, whatever is known of each."""
    for parameters, given in _known("a", [OBJECT, NODE, LEAF]):
        a, b = given.variable, Parameter(Local(NODE, "b"), _VALUES[NODE])
        again = world.opaque(a.to(OBJECT))
        others = [b.variable, new(LEAF), again, *([again.to(NODE)] if a.type != OBJECT else [])]
        same = [
            Compare(relation, *pair) for it in others for relation, pair in [("==", (a, it)), ("!=", (it, a))]
        ]
        yield from sharing("identities", _inputs(*parameters, b), same, [given])


def array_stores() -> Iterator[Kernel]:
    """Arrays are covariant, so what is declared of one does not say what it may hold."""
    random = Random(0)
    values = list(_known("v", [OBJECT, NODE, LEAF]))
    for arrays, a in _known("a", [type for type in _INSTANCES if type[0] == "["]):
        for objects, v in [values[0], *random.sample(values[1:], 3)]:
            element = Element(a.variable, 0)
            body: Block = [
                a,
                v,
                element.set(v.variable),
                Return(InstanceOf(element, random.choice([NODE, LEAF]))),
            ]
            yield Kernel("stores of references", _inputs(*arrays, *objects, passes=2), body, INT)


def calls() -> Iterator[Kernel]:
    for parameters, given in _known("o", [MIXER, NODE, LEAF]):
        o, inputs = given.variable, _inputs(*parameters, passes=2)
        for method in [world.MIX_ANY] if o.type == MIXER else [world.MIX_ANY, world.MIX, world.BUMP]:
            yield Kernel("virtual calls", inputs, [given, Return(method(o, lifted(3)))], INT)
