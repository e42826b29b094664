"""Native methods of reflection that call methods, and read and write fields and arrays of any type."""

from functools import partial
from typing import Any

from lab.compiler.classfile.assembler import BOXES, PRIMITIVE_IN
from lab.compiler.classfile.descriptors import ANY_OBJECT, class_name_of, descriptor_of, slots
from lab.compiler.classfile.structures import ABSTRACT, FINAL, Method
from lab.compiler.model.classes import Field
from lab.compiler.model.layout import ARRAY_ELEMENTS, SIZE_OF
from lab.compiler.model.numerics import float_text, to_int
from lab.compiler.vm.activations import Slots, Throw
from lab.compiler.vm.jdk.members import field_of, method_of
from lab.compiler.vm.jdk.runtime import JdkRuntime
from lab.compiler.vm.jdk.tables import of_class
from lab.compiler.vm.natives import Native
from lab.compiler.vm.objects import KEYWORDS, java_name, type_name
from lab.compiler.vm.var_handles import widen

_MAX_DIMENSIONS = 255
_TYPE_OF_SUFFIX = {"": ANY_OBJECT} | {
    word.title(): letter for letter, word in KEYWORDS.items() if letter != "V"
}
"""`getInt` gives an int, and `get` an object."""


def converted(vm: JdkRuntime, value: Any, source: str, target: str) -> Any:
    """Box, unbox or widen. None where the value does not fit."""
    if target not in BOXES:
        if source in BOXES:
            box = BOXES[source][0]
            value = vm.call_named(box, "valueOf", f"({source})L{box};", *[value, 0][: slots([source])])
        return (
            value if not value or vm.class_of(value).is_subtype_of(vm.load(class_name_of(target))) else None
        )
    if source in BOXES:
        return widen(value, source, target)
    primitive = PRIMITIVE_IN.get(descriptor_of(vm.class_of(value).name)) if value else None
    return widen(vm.read(value, "value"), primitive, target) if primitive else None


def _fitted(
    vm: JdkRuntime, value: Any, source: str, target: str, message: str = "argument type mismatch"
) -> Any:
    if (result := converted(vm, value, source, target)) is None:
        raise vm.error("IllegalArgumentException", message)
    return result


def _call(vm: JdkRuntime, method: Method, receiver: Slots, array: int) -> Any:
    values, parameters = vm.elements(array), method.signature.parameters
    if len(values) != len(parameters):
        counts = f": {len(values)} expected: {len(parameters)}" if vm.library.release >= 25 else ""
        raise vm.error("IllegalArgumentException", f"wrong number of arguments{counts}")
    arguments = list(receiver)
    for value, descriptor in zip(values, parameters, strict=True):
        arguments += [_fitted(vm, value, ANY_OBJECT, descriptor), 0][: slots([descriptor])]
    try:
        return vm.call_back(method, arguments)
    except Throw as thrown:
        wrapper = vm.error("reflect/InvocationTargetException")
        vm.write(wrapper.exception, "target", thrown.exception)
        raise wrapper from None


def _invoke(vm: JdkRuntime, accessor: int, receiver: int, array: int, caller: int = 0) -> Any:
    method = method_of(vm, vm.read(accessor, "member"))
    owner = vm.initialize(vm.load(method.owner))
    if not method.is_static:
        klass = vm.class_of(vm.not_null(receiver))
        if not klass.is_subtype_of(owner):
            message = "object is not an instance of declaring class"
            if vm.library.release >= 25:
                message = f"object of type {java_name(klass)} is not an instance of {java_name(owner)}"
            raise vm.error("IllegalArgumentException", message)
        method = method if vm.read(accessor, "isSpecial") else vm.select(method, klass)
    result = _call(vm, method, [] if method.is_static else [receiver], array)
    return 0 if method.signature.result == "V" else converted(vm, result, method.signature.result, ANY_OBJECT)


def _new_instance(vm: JdkRuntime, accessor: int, array: int) -> int:
    klass = vm.mirrored[vm.read(accessor, "made")]
    if klass.file.access & ABSTRACT:
        raise vm.error("InstantiationException")
    instance = vm.new(vm.initialize(klass))
    _call(vm, method_of(vm, vm.read(accessor, "member")), [instance], array)
    return instance


def _text(value: Any, letter: str) -> str:
    if letter in "FD":
        return float_text(value, is_single=letter == "F")
    return ("false", "true")[value] if letter == "Z" else chr(value) if letter == "C" else str(value)


def _refusal(vm: JdkRuntime, field: Field, value: Any, source: str) -> str:
    words = ["static"] * field.is_static + ["final"] * bool(field.info.access & FINAL)
    words += [type_name(field.info.descriptor), "field", f"{java_name(field.holder)}.{field.info.name}"]
    if source in BOXES:
        return f"Can not set {' '.join(words)} to ({KEYWORDS[source]}){_text(value, source)}"
    return f"Can not set {' '.join(words)} to {java_name(vm.class_of(value)) if value else 'null value'}"


def _field_at(vm: JdkRuntime, accessor: int, receiver: int) -> tuple[Field, int]:
    field = field_of(vm, vm.read(accessor, "member"))
    if field.is_static:
        return field, vm.statics(vm.initialize(field.holder)) + field.offset
    if not vm.class_of(vm.not_null(receiver)).is_subtype_of(field.holder):
        raise vm.error("IllegalArgumentException", _refusal(vm, field, receiver, ANY_OBJECT))
    return field, receiver + field.offset


def _get_field(wanted: str, vm: JdkRuntime, accessor: int, receiver: int) -> Any:
    field, address = _field_at(vm, accessor, receiver)
    descriptor = field.info.descriptor
    value = vm.heap.load(descriptor, address)
    if (result := converted(vm, value, descriptor, wanted)) is not None and (
        descriptor in BOXES or wanted not in BOXES
    ):
        return result
    named = f'{type_name(descriptor)} field "{java_name(field.holder)}.{field.info.name}"'
    raise vm.error(
        "IllegalArgumentException",
        f"Attempt to get {named} with illegal data type conversion to {KEYWORDS[wanted]}",
    )


def _set_field(given: str, vm: JdkRuntime, accessor: int, receiver: int, value: Any) -> None:
    field, address = _field_at(vm, accessor, receiver)
    descriptor = field.info.descriptor
    if vm.read(accessor, "isReadOnly"):
        raise vm.error("IllegalAccessException", _refusal(vm, field, value, given))
    would_box = given in BOXES and descriptor not in BOXES
    if would_box or (fitted := converted(vm, value, given, descriptor)) is None:
        raise vm.error("IllegalArgumentException", _refusal(vm, field, value, given))
    vm.heap.store(descriptor, address, fitted)


# Arrays


def _length(vm: JdkRuntime, array: int) -> int:
    if not vm.class_of(vm.not_null(array)).is_array:
        raise vm.error("IllegalArgumentException", "Argument is not an array")
    return vm.heap.length(array)


def _element_at(vm: JdkRuntime, array: int, index: int, as_type: str) -> tuple[str, int]:
    length, descriptor = _length(vm, array), vm.class_of(array).name[1:]
    if as_type in BOXES and descriptor not in BOXES:
        raise vm.error("IllegalArgumentException", "Argument is not an array of primitive type")
    if not 0 <= index < length:
        raise vm.error("ArrayIndexOutOfBoundsException")
    return descriptor, array + ARRAY_ELEMENTS + index * SIZE_OF[descriptor[0]]


def _get_element(wanted: str, vm: JdkRuntime, array: int, index: int) -> Any:
    descriptor, address = _element_at(vm, array, index, wanted)
    return _fitted(vm, vm.heap.load(descriptor, address), descriptor, wanted)


def _set_element(given: str, vm: JdkRuntime, array: int, index: int, value: Any) -> None:
    descriptor, address = _element_at(vm, array, index, given)
    message = f"{'argument' if descriptor in BOXES else 'array element'} type mismatch"
    vm.heap.store(descriptor, address, _fitted(vm, value, given, descriptor, message))


def _new_array(vm: JdkRuntime, element: int, *lengths: int) -> int:
    name = "[" * len(lengths) + vm.descriptor_of_mirror(element)
    if not lengths or name.endswith("[V") or name.count("[") > _MAX_DIMENSIONS:
        raise vm.error("IllegalArgumentException")
    return vm.new_multi_array(vm.load(name), lengths)


def _typed(get: Native, put: Native) -> dict[str, Native]:
    pairs = [("get", get), ("set", put)]
    return {
        verb + suffix: partial(native, it) for verb, native in pairs for suffix, it in _TYPE_OF_SUFFIX.items()
    }


NATIVES: dict[str, Native] = {
    **of_class("java/lang/reflect/Array", _typed(_get_element, _set_element)),
    "java/lang/reflect/Array.getLength": _length,
    "java/lang/reflect/Array.newArray": _new_array,
    "java/lang/reflect/Array.multiNewArray": lambda vm, element, lengths: _new_array(
        vm, element, *map(to_int, vm.elements(vm.not_null(lengths)))
    ),
    **of_class("jdk/internal/reflect/Accessor", _typed(_get_field, _set_field)),
    "jdk/internal/reflect/Accessor.invoke": _invoke,
    "jdk/internal/reflect/Accessor.newInstance": _new_instance,
}
