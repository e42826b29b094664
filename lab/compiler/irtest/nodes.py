"""What each constant of IRNode.java matches, and in which phases. They look at nodes, and not at a dump."""

import re
from collections.abc import Callable
from enum import Flag
from functools import reduce
from operator import or_
from typing import NamedTuple

from lab.compiler.backend.barriers import g1, z
from lab.compiler.backend.mach import MachNode
from lab.compiler.backend.x86.control import MachCall, Trapping
from lab.compiler.backend.x86.memory import MachLoad, MachStore
from lab.compiler.driver.pipeline import PHASES, Compilation
from lab.compiler.frontend.outline import Outlined
from lab.compiler.ir.control import Guard, Trap
from lab.compiler.ir.memory import Allocate, Call, Load, Store
from lab.compiler.ir.node import Node
from lab.compiler.irtest import Malformed

Predicate = Callable[[Node, Compilation], bool]


class IRNode(NamedTuple):
    phases: list[str]
    """Those in which it can exist."""
    default_phase: str
    matcher: Callable[[str], Predicate]
    argument: str = ""
    """What the string that follows it in a rule names, if it takes one."""


def _between(first: str, last: str, default: str | None = None) -> tuple[list[str], str]:
    names = list(PHASES)
    return names[names.index(first) : names.index(last) + 1], default or last


# Expanding an allocation adds arithmetic, stores and a branch that the test's author never wrote.
_IDEAL = _between("AFTER_PARSING", "AFTER_MACRO_EXPANSION", "BEFORE_MACRO_EXPANSION")
_COUNTED = _between("AFTER_LOOP_OPTS", "AFTER_MACRO_EXPANSION", "BEFORE_MACRO_EXPANSION")
_MACRO = _between("AFTER_PARSING", "BEFORE_MACRO_EXPANSION")
_ALWAYS = _between("AFTER_PARSING", "FINAL_CODE", "BEFORE_MACRO_EXPANSION")
_LOWERED = _between("AFTER_MACRO_EXPANSION", "FINAL_CODE")
_MACH = _between("MATCHING", "FINAL_CODE")
_SCHEDULED = _between("GLOBAL_CODE_MOTION", "FINAL_CODE")
_ALLOCATED = _between("FINAL_CODE", "FINAL_CODE")

_CLASS_NAME = re.compile(r"/?[\w$]+(?:[/.][\w$]+)*")
_ARRAY_NAME = re.compile(r"\[+(?:[ZBCSIJFD]|L[\w$/]+;)")
_MEMBER_NAME = re.compile(r"(?:(?P<owner>.+)(?:\.|::))?(?P<name>[\w$]+|<init>)")
_PRIMITIVES = dict(
    zip("ZBCSIJFD", ["boolean", "byte", "char", "short", "int", "long", "float", "double"], strict=True)
)

_TRAPS = {
    "NULL_CHECK_TRAP": "null_check",
    "RANGE_CHECK_TRAP": "range_check",
    "CLASS_CHECK_TRAP": "class_check",
    "ARRAY_CHECK_TRAP": "array_check",
    "DIV_BY_ZERO_TRAP": "div0_check",
    "NEGATIVE_LENGTH_TRAP": "negative_length",
    "UNSTABLE_IF_TRAP": "unstable_if",
    "INTRINSIC_TRAP": "intrinsic",
    "UNINITIALIZED_TRAP": "uninitialized",
    "UNREACHED_TRAP": "unreached",
    "PREDICATE_TRAP": "predicate",
    "RANGE_PREDICATE_TRAP": "range_predicate",
    "LOOP_LIMIT_CHECK_TRAP": "loop_limit_check",
}


def class_matcher(wanted: str) -> Callable[[str], bool]:
    """`wanted` is the end of a name, from a package's or an outer class's border. A leading / pins it all."""
    if not _CLASS_NAME.fullmatch(wanted):
        raise Malformed(f"{wanted!r} is not a class's name, such as C, p/C, /p/C or Outer$Inner")
    path = wanted.replace(".", "/")
    endings = (f"/{path}", f"${path}")
    return lambda name: f"/{name}" == path if path[0] == "/" else f"/{name}".endswith(endings)


def _member_matcher(wanted: str) -> Callable[[str, str], bool]:
    parts = _MEMBER_NAME.fullmatch(wanted)
    if not parts:
        raise Malformed(f"{wanted!r} is not a member's name, such as size or MyClass.size")
    is_owner = class_matcher(parts["owner"]) if parts["owner"] else lambda owner: True
    return lambda owner, name: name == parts["name"] and is_owner(owner)


def _allocated(node: Node) -> str:
    """The name of the class, or nothing. What the compiler leaves to the interpreter is allocated too."""
    if isinstance(node, Allocate):
        return node.klass.name
    if isinstance(node, Call) and isinstance(method := node.method, Outlined) and method.code:
        for _, op, operand, _ in method.code.instructions.values():
            if op in ("new", "newarray", "multianewarray") and method.signature.result != "V":
                return str(operand[0] if op == "multianewarray" else operand)
    return ""


def _instances_of(wanted: str) -> Predicate:
    is_wanted = class_matcher(wanted)
    return lambda node, _: _is_instance(node) and is_wanted(_allocated(node))


def _is_instance(node: Node) -> bool:
    return _allocated(node)[:1] not in ("", "[")


def _is_array(node: Node) -> bool:
    return _allocated(node).startswith("[")


def _arrays_of(wanted: str) -> Predicate:
    if _ARRAY_NAME.fullmatch(wanted):
        return lambda node, _: _allocated(node) == wanted
    is_wanted = class_matcher(wanted)

    def matches(node: Node, _: Compilation) -> bool:
        element = _allocated(node).lstrip("[")
        return _is_array(node) and is_wanted(_PRIMITIVES.get(element) or element[1:-1])

    return matches


def _field(node: Node, access: type[Load | Store]) -> tuple[str, str]:
    """The class that declares it, and its name. Both are empty for any other node."""
    owner, dot, name = node.location.name.rpartition(".") if isinstance(node, access) else ("", "", "")
    return (owner, name) if dot else ("", "")


def _of_field(access: type[Load | Store]) -> IRNode:
    def matcher(wanted: str) -> Predicate:
        is_wanted = _member_matcher(wanted)
        return lambda node, _: is_wanted(*_field(node, access))

    return IRNode(*_IDEAL, matcher, "a field")


def _of_class(access: type[Load | Store]) -> IRNode:
    def matcher(wanted: str) -> Predicate:
        is_wanted = class_matcher(wanted)
        return lambda node, _: is_wanted(_field(node, access)[0])

    return IRNode(*_IDEAL, matcher, "a class")


def _call(node: Node) -> Call | None:
    return node.call if isinstance(node, MachCall) else node if isinstance(node, Call) else None


def _calls_of(*virtual: bool) -> IRNode:
    def matcher(wanted: str) -> Predicate:
        is_wanted = _member_matcher(wanted)
        return lambda node, _: bool(
            (call := _call(node))
            and call.is_virtual in virtual
            and is_wanted(call.method.owner, call.method.name)
        )

    return IRNode(*_ALWAYS, matcher, "a method")


def _trap_reason(node: Node) -> str | None:
    """An allocation can trap too, but that is no speculation."""
    if isinstance(node, Trapping) and node.name != "CallAllocator":
        return node.state.reason
    return node.reason if isinstance(node, Trap | Guard) else None


def _trap(reason: str) -> IRNode:
    return _where(_ALWAYS, lambda node: _trap_reason(node) == reason)


def _instructions(in_loop: bool) -> Callable[[str], Predicate]:
    def matcher(wanted: str) -> Predicate:
        name = regex(wanted)

        def matches(node: Node, compilation: Compilation) -> bool:
            return bool(name.fullmatch(node.name)) and (not in_loop or _is_in_loop(node, compilation))

        return matches

    return matcher


def _is_in_loop(node: Node, compilation: Compilation) -> bool:
    mach = compilation.mach
    assert mach and isinstance(node, MachNode)
    return any(node in mach.phis[b] + mach.code[b] for loop in mach.flow.loops.loops for b in loop.blocks)


def _with_barrier(prefix: str, operation: str, bits: type[Flag]) -> dict[str, IRNode]:
    """G1_STORE_P with any barrier, and G1_STORE_P_WITH_BARRIER_FLAG with exactly the words that follow it."""
    name = prefix + operation.title().replace("_", "")
    known = [word.lower() for word in bits.__members__]

    def matcher(wanted: str) -> Predicate:
        if not wanted.split() or not set(wanted.split()) <= set(known):
            raise Malformed(f"{wanted!r} is not a barrier: its words are {', '.join(known)}")
        barrier = reduce(or_, (bits[word.upper()] for word in wanted.split()))
        return lambda node, _: node.name == name and node.barrier == barrier

    constant = f"{prefix.upper()}_{operation}"
    flagged = IRNode(*_MACH, matcher, "the barrier's words")
    return {constant: _named(_MACH, name), f"{constant}_WITH_BARRIER_FLAG": flagged}


def regex(text: str) -> re.Pattern[str]:
    try:
        pattern = re.compile(text, re.MULTILINE)
    except (re.error, OverflowError) as error:
        raise Malformed(f"{text!r} is not a regular expression: {error}") from None
    if pattern.match(""):
        raise Malformed(f"the regular expression {text!r} matches the empty text")
    return pattern


def _where(phases: tuple[list[str], str], test: Callable[[Node], object]) -> IRNode:
    return IRNode(*phases, lambda _: lambda node, _: bool(test(node)))


def _named(phases: tuple[list[str], str], pattern: str) -> IRNode:
    return _where(phases, lambda node: re.fullmatch(pattern, node.name))


def _family(name: str, suffixes: str) -> dict[str, IRNode]:
    """ADD_I and ADD_L for AddI and AddL, and ADD for both."""
    constant = re.sub("(?<=[a-z])(?=[A-Z])", "_", name).upper()
    members = {f"{constant}_{suffix}": _named(_IDEAL, name + suffix) for suffix in suffixes.split()}
    return {constant: _named(_IDEAL, f"{name}({suffixes.replace(' ', '|')})")} | members


_FAMILIES = {
    **dict.fromkeys(["Add", "Sub", "Mul", "Div", "Min", "Max", "Abs"], "I L F D"),
    **dict.fromkeys(["Mod", "And", "Or", "Xor", "LShift", "RShift", "URShift"], "I L"),
    **dict.fromkeys(
        ["RotateLeft", "RotateRight", "PopCount", "CountLeadingZeros", "CountTrailingZeros"], "I L"
    ),
    "MulHi": "L",
    "CMove": "I L P",
    "Neg": "F D",
    "Sqrt": "D",
    **dict.fromkeys(["CompareAndSwap", "WeakCompareAndSwap", "CompareAndExchange", "GetAndSet"], "I L P"),
    "GetAndAdd": "I L",
    "Con": "I L F D P",
    "Cmp": "I L F D P",
    "Conv": "I2L L2I I2B I2S I2F I2D L2F L2D F2I F2L F2D D2I D2L D2F",
    "Load": "B UB S US I L F D P",
    "Store": "B C S I L F D P",
}

NODES: dict[str, IRNode] = {
    **{key: node for name, suffixes in _FAMILIES.items() for key, node in _family(name, suffixes).items()},
    "LOAD_RANGE": _named(_IDEAL, "LoadRange"),
    "LOAD_OF_FIELD": _of_field(Load),
    "LOAD_OF_CLASS": _of_class(Load),
    "STORE_OF_FIELD": _of_field(Store),
    "STORE_OF_CLASS": _of_class(Store),
    "MEMBAR": _named(_IDEAL, "MemBar.*"),
    "INSTANCE_OF": _named(_IDEAL, "InstanceOf"),
    "IF": _named(_IDEAL, "If"),
    "LOOP": _named(_IDEAL, "(Counted)?Loop"),
    "COUNTED_LOOP": _named(_COUNTED, "CountedLoop"),
    "JUMP": _named(_IDEAL, "Jump"),
    "PHI": _named(_ALWAYS, "Phi"),
    "ALLOC": _where(_MACRO, _is_instance),
    "ALLOC_OF": IRNode(*_MACRO, _instances_of, "a class"),
    "ALLOC_ARRAY": _where(_MACRO, _is_array),
    "ALLOC_ARRAY_OF": IRNode(*_MACRO, _arrays_of, "the elements' type"),
    "LOCK": _named(_MACRO, "Lock"),
    "UNLOCK": _named(_MACRO, "Unlock"),
    "CALL": _where(_ALWAYS, _call),
    "CALL_OF_METHOD": _calls_of(False, True),
    "STATIC_CALL_OF_METHOD": _calls_of(False),
    "DYNAMIC_CALL_OF_METHOD": _calls_of(True),
    "TRAP": _where(_ALWAYS, _trap_reason),
    **{name: _trap(reason) for name, reason in _TRAPS.items()},
    "CALL_ALLOCATOR": _named(_LOWERED, "CallAllocator"),
    "MACH_LOAD": _where(_MACH, lambda node: isinstance(node, MachLoad)),
    "MACH_STORE": _where(_MACH, lambda node: isinstance(node, MachStore)),
    "MACH_NODE": IRNode(*_MACH, _instructions(in_loop=False), "a regex for the node's name"),
    "MACH_NODE_IN_LOOP": IRNode(*_SCHEDULED, _instructions(in_loop=True), "a regex for the node's name"),
    "MACH_SPILL_COPY": _named(_ALLOCATED, "MachSpillCopy"),
    "BARRIER": _where(_MACH, lambda node: node.barrier),
    **{
        key: node
        for prefix, bits in (("g1", g1.Bits), ("z", z.Bits))
        for operation in (
            "LOAD_P",
            "STORE_P",
            "COMPARE_AND_SWAP_P",
            "COMPARE_AND_EXCHANGE_P",
            "GET_AND_SET_P",
        )
        for key, node in _with_barrier(prefix, operation, bits).items()
    },
}
