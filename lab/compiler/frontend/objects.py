"""Bytecodes for constants, objects and arrays. One that names a missing class is left to the interpreter."""

from lab.compiler.classfile.bytecode import ELEMENT_OF_PREFIX, KIND_OF_PREFIX
from lab.compiler.classfile.descriptors import ANY_OBJECT, KIND_OF, descriptor_of
from lab.compiler.classfile.structures import ABSTRACT, Instruction
from lab.compiler.errors import Bailout
from lab.compiler.frontend.builder import Builder
from lab.compiler.frontend.operators import Handler
from lab.compiler.ir.conditions import CanStore, Compare, InstanceOf
from lab.compiler.ir.memory import Allocate, ArrayLength, Load, Location, Lock, MemBar, Store, Unlock
from lab.compiler.ir.node import Control, Node
from lab.compiler.ir.types import NOT_NULL, REFERENCE, Nullness, declared, instance_of
from lab.compiler.ir.values import Address, Parameter, Phi, Result, uncast
from lab.compiler.model.abi import Symbol
from lab.compiler.model.classes import Klass


def _object_constant(b: Builder, symbol: Symbol, class_name: str) -> Node:
    return b.graph.add(Address(symbol, instance_of(b.hierarchy.find(class_name), Nullness.NEVER)))


def mirror(b: Builder, klass: Klass) -> Node:
    return _object_constant(b, Symbol("mirror", klass), "java/lang/Class")


def _constant(b: Builder, instruction: Instruction) -> None:
    tag, value = instruction.operand
    if tag in ("I", "J", "F", "D", "Null"):
        b.push(b.graph.constant("A" if tag == "Null" else tag, value))
    elif tag == "String":
        b.push(_object_constant(b, Symbol("string", value), "java/lang/String"))
    elif tag == "Class" and (klass := b.hierarchy.find(value)):
        b.push(mirror(b, klass))
    else:
        b.push(b.interpret([], value.descriptor if tag == "Dynamic" else ANY_OBJECT))


def _field(b: Builder, instruction: Instruction) -> None:
    reference = instruction.operand
    is_static, is_store = instruction.op.endswith("static"), instruction.op.startswith("put")
    operands = b.pop_all("A" * (not is_static) + KIND_OF[reference.descriptor[0]] * is_store)
    field = b.hierarchy.field(reference)
    if field is None or field.is_static != is_static or (is_static and not b.is_ready(field.holder)):
        b.push(b.interpret(operands, "V" if is_store else reference.descriptor))
        return
    base = (
        b.graph.add(Address(Symbol("statics", field.holder), NOT_NULL))
        if is_static
        else b.not_null(operands[0])
    )
    location = Location.of_field(field)
    if is_store:
        b.write(Store(b.path.control, operands[-1], base, None, location))
    else:
        known = declared(reference.descriptor, b.hierarchy)
        b.push(b.graph.add(Load(None, b.path.memory, base, None, location, known)))
    if field.is_volatile:
        b.write(MemBar(b.path.control, is_fence=is_store))


def _checked_element(b: Builder, prefix: str, array: Node, index: Node) -> tuple[Node, Control | None]:
    """The array, known not to be null, and the range check if one is needed."""
    array = b.not_null(array)
    unchecked = b.path.control
    in_range = b.graph.add(Compare("ult", index, b.graph.add(ArrayLength(array))))
    b.check(in_range, True, "range_check", f"{prefix}aload", array, index)
    return array, None if b.path.control is unchecked else b.path.control


def _load_element(b: Builder, instruction: Instruction) -> None:
    prefix = instruction.op[0]
    letter = ELEMENT_OF_PREFIX[prefix]
    array, index = b.pop_all("AI")
    array, guard = _checked_element(b, prefix, array, index)
    known = REFERENCE if letter == "L" else declared(letter, b.hierarchy)
    b.push(b.graph.add(Load(guard, b.path.memory, array, index, Location.of_elements(letter), known)))


def _store_element(b: Builder, instruction: Instruction) -> None:
    prefix = instruction.op[0]
    array, index, value = b.pop_all("AI" + KIND_OF_PREFIX[prefix])
    array, _ = _checked_element(b, prefix, array, index)
    if prefix == "a":
        b.check(b.graph.add(CanStore(array, value)), True, "array_check", "aastore", array, index, value)
    b.write(Store(b.path.control, value, array, index, Location.of_elements(ELEMENT_OF_PREFIX[prefix])))


def _array_length(b: Builder, instruction: Instruction) -> None:
    b.push(b.graph.add(ArrayLength(b.not_null(b.pop("A")))))


def _allocate(b: Builder, klass: Klass, length: Node | None) -> None:
    allocation = b.append(Allocate(b.path.control, b.frame_state(), klass, length))
    b.push(b.graph.insert(Result(allocation, instance_of(klass, Nullness.NEVER, exact=True))))


def _interpret_allocation(b: Builder, operands: list[Node], class_name: str) -> None:
    new = b.interpret(operands, descriptor_of(class_name))
    assert new
    new.type = new.type.not_null()
    b.push(new)


def _new(b: Builder, instruction: Instruction) -> None:
    klass = b.hierarchy.find(instruction.operand)
    if klass and not klass.file.access & ABSTRACT and b.is_ready(klass) and b.may_speculate("heap_full"):
        _allocate(b, klass, None)
    else:
        _interpret_allocation(b, [], instruction.operand)


def _new_array(b: Builder, instruction: Instruction) -> None:
    length, klass = b.pop("I"), b.hierarchy.find(instruction.operand)
    if klass and b.may_speculate("heap_full"):
        is_negative = b.graph.add(Compare("lt", length, b.graph.constant("I", 0)))
        b.check(is_negative, False, "negative_length", "newarray", length)
        _allocate(b, klass, length)
    else:
        _interpret_allocation(b, [length], instruction.operand)


def _new_arrays(b: Builder, instruction: Instruction) -> None:
    class_name, dimensions = instruction.operand
    _interpret_allocation(b, b.pop_all("I" * dimensions), class_name)


def _check_cast(b: Builder, instruction: Instruction) -> None:
    reference, klass = b.pop("A"), b.hierarchy.find(instruction.operand)
    if klass is None:
        b.push(b.interpret([reference], ANY_OBJECT))
        return
    b.check(
        b.graph.add(InstanceOf(reference, klass, null_passes=True)),
        True,
        "class_check",
        "checkcast",
        reference,
    )
    b.push(b.cast(b.path, reference, instance_of(klass)))


def _instance_of(b: Builder, instruction: Instruction) -> None:
    reference, klass = b.pop("A"), b.hierarchy.find(instruction.operand)
    b.push(b.graph.add(InstanceOf(reference, klass)) if klass else b.interpret([reference], "Z"))


def _enter_monitor(b: Builder, instruction: Instruction) -> None:
    locked = b.not_null(b.pop("A"))
    b.append(Lock(b.path.control, locked))
    b.path.locks.append(locked)


def _exit_monitor(b: Builder, instruction: Instruction) -> None:
    named, locks = uncast(b.pop("A")), b.path.locks
    if len(locks) <= b.method.is_synchronized:
        raise Bailout("unbalanced monitors: monitorexit without monitorenter")
    locked = locks.pop()
    # After a merge or an OSR entry, two nodes may stand for the one object.
    if named is not uncast(locked) and not any(
        type(node) in (Phi, Parameter) for node in (named, uncast(locked))
    ):
        raise Bailout("unbalanced monitors: they are not released in reverse order")
    b.append(Unlock(b.path.control, locked))


HANDLERS: dict[str, Handler] = {
    "const": _constant,
    **dict.fromkeys(("getfield", "putfield", "getstatic", "putstatic"), _field),
    **{f"{prefix}aload": _load_element for prefix in ELEMENT_OF_PREFIX},
    **{f"{prefix}astore": _store_element for prefix in ELEMENT_OF_PREFIX},
    "arraylength": _array_length,
    "new": _new,
    "newarray": _new_array,
    "multianewarray": _new_arrays,
    "checkcast": _check_cast,
    "instanceof": _instance_of,
    "monitorenter": _enter_monitor,
    "monitorexit": _exit_monitor,
}
