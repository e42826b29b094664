"""Accesses through a VarHandle, on int, long and reference fields.

A handle is an ordinary object, so compiled code reads its offset and tests its types as it runs. When a test
fails, the interpreter converts or throws, and the next compilation calls it for this access.
"""

from contextlib import suppress

from lab.compiler.classfile.descriptors import ANY_OBJECT, letter_of
from lab.compiler.classfile.structures import Method
from lab.compiler.errors import ClassFormatError
from lab.compiler.frontend.builder import Builder
from lab.compiler.ir.conditions import CanStore, Compare, InstanceOf
from lab.compiler.ir.integers import Widen
from lab.compiler.ir.memory import HandleAccess, Load, Location, MemBar
from lab.compiler.ir.node import Node
from lab.compiler.ir.types import INT, NOT_NULL, Type, declared
from lab.compiler.ir.values import Address, Result, uncast
from lab.compiler.model.classes import Field
from lab.compiler.model.var_handles import OPERAND_COUNTS, VAR_HANDLE

MODES = {
    "get": "Load",
    "getVolatile": "Load",
    "set": "Store",
    "setVolatile": "Store",
    "compareAndSet": "CompareAndSwap",
    "weakCompareAndSet": "WeakCompareAndSwap",
    "compareAndExchange": "CompareAndExchange",
    "getAndSet": "GetAndSet",
    "getAndAdd": "GetAndAdd",
}
"""By the method's name: the node's operation."""

_MEMBERS: dict[str, Type] = {"holders": NOT_NULL, "contents": NOT_NULL, "offset": INT}
_REASON = "intrinsic"


def access(b: Builder, method: Method, arguments: list[Node]) -> Node | None:
    members = {member.info.name: member for member in b.hierarchy.require(VAR_HANDLE).instance_fields()}
    field = _likely_field(b, arguments[0])
    descriptor = _field_descriptor(method, field)
    array_class = b.hierarchy.find(f"[{descriptor}") if descriptor else None
    is_our_handle = members.keys() >= _MEMBERS.keys()  # A corpus may bring the JDK's own class.
    if not (descriptor and array_class and is_our_handle and b.may_speculate(_REASON)):
        return b.call(method, arguments)

    graph, (handle, receiver, *values) = b.graph, arguments
    base = b.not_null(receiver)
    holders, contents, offset = (
        graph.add(Load(None, b.path.memory, handle, None, Location.of_field(members[name]), known))
        for name, known in _MEMBERS.items()
    )
    tests = [CanStore(holders, base), InstanceOf(contents, array_class)]
    tests += [CanStore(contents, value) for value in values if value.kind == "A"]
    if field:
        tests.append(Compare("eq", offset, graph.constant("I", field.offset)))
    for test in tests:
        b.guard(graph.add(test), True, _REASON)

    if descriptor == "J":
        values = [graph.add(Widen(value)) if value.kind == "I" else value for value in values]
    location = Location.of_field(field) if field else Location("VarHandle", letter_of(descriptor), 0)
    node = HandleAccess(
        b.path.control, MODES[method.name], base, None if field else offset, location, *reversed(values)
    )
    b.write(node)
    if method.name == "setVolatile":
        b.write(MemBar(node, is_fence=True))
    result = method.signature.result
    return None if result == "V" else graph.insert(Result(node, declared(result, b.hierarchy)))


def _field_descriptor(method: Method, field: Field | None) -> str | None:
    """What the field's type must be, or extend, for this call to need no boxing and no cast of its result."""
    operation, (parameters, result) = MODES[method.name], method.signature
    if len(parameters) != 1 + OPERAND_COUNTS[method.name] or letter_of(parameters[0]) != "L":
        return None
    if operation == "Store" or operation.endswith("Swap"):
        if result != ("V" if operation == "Store" else "Z"):
            return None
        result = "V"
    letters = {letter_of(type_) for type_ in (*parameters[1:], result) if type_ != "V"}
    if field:
        letters.add(letter_of(field.info.descriptor))
    if letters == {"L"} and operation != "GetAndAdd":
        return ANY_OBJECT if result == "V" else result
    widest = "J" if "J" in letters else "I"
    return widest if widest in letters and letters <= {"I", "J"} and result in ("V", widest) else None


def _likely_field(b: Builder, handle: Node) -> Field | None:
    """The field that a static handle's initializer names: `H = lookup.findVarHandle(C.class, "f", …)`.

    With it, a collector can tell that this access and another are to the same place.
    """
    load = uncast(handle)
    if type(load) is not Load or type(load.inputs[2]) is not Address:
        return None
    owner = load.inputs[2].symbol.target if load.inputs[2].symbol.kind == "statics" else None
    initializer = owner and owner.file.methods.get(("<clinit>", "()V"))
    if not (initializer and initializer.code):
        return None
    with suppress(ClassFormatError):
        code = list(initializer.code.instructions.values())
        for holder, name, _, call, put in zip(*(code[start:] for start in range(5)), strict=False):
            if (
                (holder.op, name.op, call.op, put.op) == ("const", "const", "invokevirtual", "putstatic")
                and (holder.operand.tag, call.operand.name) == ("Class", "findVarHandle")
                and f"{put.operand.owner}.{put.operand.name}" == load.location.name
                and (klass := b.hierarchy.find(holder.operand.value))
            ):
                return next((f for f in klass.instance_fields() if f.info.name == name.operand.value), None)
    return None
