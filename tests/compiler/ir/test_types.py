from itertools import product

import pytest

from lab.compiler.ir.types import ANY, NULL, IntType, Nullness, constant_type, instance_of, join, meet
from tests.java import new_hierarchy

HIERARCHY = new_hierarchy([])
NAMES = ("Object", "String", "Throwable", "Error", "RuntimeException", "Comparable")
CLASSES = [
    HIERARCHY.require(name) for name in (*(f"java/lang/{name}" for name in NAMES), "[I", "[Ljava/lang/Error;")
]
REFERENCES = [
    NULL,
    *{
        instance_of(klass, nullness, exact): None
        for klass, nullness, exact in product(CLASSES, (Nullness.NEVER, Nullness.MAYBE), (False, True))
    },
]
INTEGERS = [ANY["I"], *(IntType("I", low, high) for low, high in [(0, 0), (0, 1), (-5, 3), (7, 9)])]
DOUBLES = [ANY["D"], *(constant_type("D", value) for value in (0.0, -0.0, 1.0, float("nan")))]


@pytest.mark.parametrize("types", [REFERENCES, INTEGERS, DOUBLES], ids=["references", "integers", "doubles"])
def test_meet_is_a_semilattice(types):
    for a, b in product(types, repeat=2):
        assert meet(a, a) == a
        assert meet(a, b) == meet(b, a)
        assert meet(a, ANY[a.kind]) == ANY[a.kind]
        assert all(meet(meet(a, b), c) == meet(a, meet(b, c)) for c in types)


def test_constants_are_told_apart_by_kind_and_bits():
    assert (
        len(
            {
                constant_type(kind, zero)
                for kind, zero in [("D", 0.0), ("D", -0.0), ("F", 0.0), ("I", 0), ("J", 0)]
            }
        )
        == 5
    )
    assert constant_type("D", float("nan")) == constant_type("D", float("nan"))


def admits(known, klass):
    return known != NULL and (
        not known.klass or (klass is known.klass if known.exact else klass.is_subtype_of(known.klass))
    )


def test_what_a_type_claims_is_true_of_each_of_its_objects():
    concrete = [klass for klass in CLASSES if not klass.is_interface]
    for known, klass, tested in product(REFERENCES, concrete, CLASSES):
        if admits(known, klass):
            assert known.is_instance_of(tested) in (None, klass.is_subtype_of(tested))
            assert known.is_instance_of(tested, exactly=True) in (None, klass is tested)
            assert all(admits(meet(known, other), klass) for other in REFERENCES)
            assert all(admits(join(known, other), klass) for other in REFERENCES if admits(other, klass))
