"""The values of Argument.java, for a test that has no @Run method."""

import random
import sys
from collections.abc import Iterator
from itertools import cycle, repeat, starmap
from typing import Any

from lab.compiler.classfile.descriptors import class_name_of
from lab.compiler.classfile.structures import ABSTRACT, Method
from lab.compiler.irtest import Malformed
from lab.compiler.model.numerics import to_float
from lab.compiler.vm.activations import Slots
from lab.compiler.vm.vm import VM

_LIMITS: dict[str, tuple[Any, Any]] = {
    **{
        letter: (-(1 << bits - 1), (1 << bits - 1) - 1)
        for letter, bits in zip("BSIJ", (8, 16, 32, 64), strict=True)
    },
    "Z": (0, 1),
    "C": (0, 0xFFFF),
    "F": (2.0**-149, (2 - 2.0**-23) * 2.0**127),
    "D": (2.0**-1074, sys.float_info.max),
}
_BOOLEANS = {
    "FALSE": [0],
    "TRUE": [1],
    "BOOLEAN_TOGGLE_FIRST_FALSE": [0, 1],
    "BOOLEAN_TOGGLE_FIRST_TRUE": [1, 0],
}
_NUMBERS = {"DEFAULT": 0, "NUMBER_42": 42, "NUMBER_MINUS_42": -42}


def argument_lists(vm: VM, method: Method, names: list[str]) -> Iterator[Slots]:
    """One for each call, for ever. An object is made once, and all calls share it."""
    parameters, generator = method.signature.parameters, random.Random(ascii(method.id))
    if len(names) != len(parameters):
        raise Malformed(
            f"the test has {len(parameters)} parameters and {len(names)} values: "
            "give one for each in @Arguments, or call the test from a @Run method"
        )
    sources = [_values(vm, *pair, generator) for pair in zip(parameters, names, strict=True)]
    while True:
        slots: Slots = []
        for descriptor, source in zip(parameters, sources, strict=True):
            slots += [next(source), 0] if descriptor in ("J", "D") else [next(source)]
        yield slots


def instantiate(vm: VM, class_name: str) -> int:
    klass = vm.load(class_name)
    if klass.is_array:
        return vm.new_array(klass, 0)
    if class_name == "java/lang/String":
        return vm.new_string("")
    constructor = klass.file.methods.get(("<init>", "()V"))
    if not constructor or klass.file.access & ABSTRACT:
        raise Malformed(f"no {class_name} can be made: that takes a constructor without parameters")
    instance = vm.new(klass)
    vm.call(constructor, [instance])
    return instance


def _values(vm: VM, descriptor: str, name: str, generator: random.Random) -> Iterator[Any]:
    if descriptor not in _LIMITS:
        if name == "DEFAULT":
            return repeat(instantiate(vm, class_name_of(descriptor)))
    elif name == "RANDOM_ONCE":
        return repeat(_random(descriptor, generator))
    elif name == "RANDOM_EACH":
        return starmap(_random, repeat((descriptor, generator)))
    elif descriptor == "Z":
        if name in _BOOLEANS or name == "DEFAULT":
            return cycle(_BOOLEANS.get(name, [0]))
    elif name in ("MIN", "MAX"):
        return repeat(_LIMITS[descriptor][name == "MAX"])
    elif name in _NUMBERS:
        number = _NUMBERS[name]
        return repeat(
            float(number) if descriptor in "FD" else number & 0xFFFF if descriptor == "C" else number
        )
    raise Malformed(f"Argument.{name} does not fit a parameter of type {descriptor}")


def _random(letter: str, generator: random.Random) -> Any:
    if letter not in "FD":
        return generator.randint(*_LIMITS[letter])
    number = generator.uniform(-10_000, 10_000)
    return to_float(number) if letter == "F" else number
