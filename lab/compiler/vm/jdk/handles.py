"""Calls of method handles, and VarHandles on fields, on elements, and on the bytes of an array or a buffer.

Each VarHandle is of that very class, with the fields of the core library's, so the compiler knows it.
"""

from enum import IntEnum
from struct import Struct
from typing import Any

from lab.compiler.classfile.descriptors import ANY_OBJECT
from lab.compiler.classfile.structures import FINAL, Method
from lab.compiler.model.classes import OBJECT, Field
from lab.compiler.model.layout import ARRAY_ELEMENTS, SIZE_OF
from lab.compiler.model.var_handles import VAR_HANDLE
from lab.compiler.vm.heap import FORMAT_OF
from lab.compiler.vm.jdk.accessors import converted
from lab.compiler.vm.jdk.members import field_of
from lab.compiler.vm.jdk.runtime import JdkRuntime
from lab.compiler.vm.jdk.tables import of_class
from lab.compiler.vm.natives import Native
from lab.compiler.vm.objects import java_name
from lab.compiler.vm.var_handles import adapt, operate

METHOD_HANDLE, _PLAIN_HANDLE = "java/lang/invoke/MethodHandle", "java/lang/invoke/PlainHandle"
_MODES = "java/lang/invoke/AccessModes"
_BUFFER = "Ljava/nio/ByteBuffer;"


class _Shape(IntEnum):
    """Its value is the number of coordinates."""

    STATIC = 0
    FIELD = 1
    INDEXED = 2


def _new(vm: JdkRuntime, shape: _Shape, holder: str, contents: str, **fields: int) -> int:
    # Compiled code accesses a field of whatever fits `holders`, so nothing may fit where that would be wrong.
    fitting = holder if shape == _Shape.FIELD and not fields["isFinal"] else "Ljava/lang/Void;"
    holders, values = (vm.new_array(vm.load(f"[{element}"), 0) for element in (fitting, contents))
    mirrors = {"holder": vm.type_mirror(holder), "type": vm.type_mirror(contents)}
    return vm.new_with(
        VAR_HANDLE, coordinates=int(shape), holders=holders, contents=values, **mirrors, **fields
    )


def _on_field(vm: JdkRuntime, holder: int, field: Field) -> int:
    offset = field.offset + (vm.statics(vm.initialize(field.holder)) if field.is_static else 0)
    shape, is_final = _Shape.STATIC if field.is_static else _Shape.FIELD, int(bool(field.info.access & FINAL))
    return _new(
        vm, shape, vm.descriptor_of_mirror(holder), field.info.descriptor, offset=offset, isFinal=is_final
    )


def _finder(is_static: bool) -> Native:
    def find(vm: JdkRuntime, lookup: int, holder: int, name: int, contents: int) -> int:
        klass = vm.mirrored.get(vm.not_null(holder))
        field = klass.find_field(vm.text(name), vm.descriptor_of_mirror(contents)) if klass else None
        if not field or field.is_static != is_static:
            message = f"no such field: {java_name(klass) if klass else ''}.{vm.text(name)}"
            raise vm.error("IllegalAccessException" if field else "NoSuchFieldException", message)
        return _on_field(vm, holder, field)

    return find


def _element_type(vm: JdkRuntime, array_class: int) -> str:
    if (descriptor := vm.descriptor_of_mirror(array_class))[0] != "[":
        raise vm.error("IllegalArgumentException", "not an array")
    return descriptor[1:]


def _on_elements(vm: JdkRuntime, array_class: int) -> int:
    element = _element_type(vm, array_class)
    return _new(vm, _Shape.INDEXED, f"[{element}", element)


def _viewer(holder: str) -> Native:
    def view(vm: JdkRuntime, array_class: int, order: int) -> int:
        if (element := _element_type(vm, array_class)) not in "SCIJFD":
            raise vm.error("UnsupportedOperationException")
        is_big = vm.text(vm.read(vm.not_null(order), "name")) == "BIG_ENDIAN"
        return _new(vm, _Shape.INDEXED, holder, element, isBigEndian=int(is_big))

    return view


def access(method: Method, vm: JdkRuntime, handle: int, *arguments: Any) -> Any:
    """`method` has the call site's descriptor, whose types are adapted to the handle's."""
    if vm.class_of(handle).name != VAR_HANDLE:  # The library made it: of a memory segment, or of another.
        find = "handleFor", f"(L{VAR_HANDLE};Ljava/lang/String;)L{METHOD_HANDLE};"
        return invoke(method, vm, vm.call_named(_MODES, *find, handle, vm.intern(method.name)), *arguments)
    name, parameters, shape = method.name, method.signature.parameters, vm.read(handle, "coordinates")
    operands = 2 if "compareAnd" in name or "CompareAnd" in name else int(name.startswith(("set", "getAnd")))
    if len(parameters) != shape + operands:
        raise vm.error("invoke/WrongMethodTypeException", f"cannot call {name} as {method.descriptor}")
    if operands and vm.read(handle, "isFinal"):
        raise vm.error("UnsupportedOperationException")
    holder, contents = (vm.descriptor_of_mirror(vm.read(handle, each)) for each in ("holder", "type"))
    base = vm.not_null(adapt(vm, arguments[0], parameters[0], holder)) if shape else 0
    address = base + vm.read(handle, "offset")
    if operands and holder == _BUFFER and shape == _Shape.INDEXED and vm.read(base, "isReadOnly"):
        raise vm.error("java/nio/ReadOnlyBufferException")
    if shape == _Shape.INDEXED:
        address = _indexed(vm, base, adapt(vm, arguments[1], parameters[1], "I"), holder, contents)
    layout = Struct("<>"[vm.read(handle, "isBigEndian")] + FORMAT_OF[contents[0]])

    def store(value: Any) -> None:
        if shape == _Shape.INDEXED and contents[0] in "L[":
            vm.check_array_store(base, value)
        layout.pack_into(vm.heap.arena, address, value)

    return operate(
        method, vm, contents, layout.unpack_from(vm.heap.arena, address)[0], store, arguments[shape:]
    )


def _access_boxed(vm: JdkRuntime, handle: int, name: int, array: int) -> Any:
    boxes = vm.elements(array)
    method = Method(VAR_HANDLE, vm.text(name), f"({ANY_OBJECT * len(boxes)}){ANY_OBJECT}", 0)
    return access(method, vm, handle, *boxes)


def invoke(method: Method, vm: JdkRuntime, handle: int, *arguments: Any) -> Any:
    """A call of a method handle. Its function takes boxes and gives one."""
    parameters, result = method.signature
    boxes = [converted(vm, *pair, ANY_OBJECT) for pair in zip(arguments, parameters, strict=True)]
    types = vm.type_mirror(result), vm.array_of("java/lang/Class", map(vm.type_mirror, parameters))
    call_as = next(it for it in vm.load(_PLAIN_HANDLE).file.methods.values() if it.name == "callAs")
    value = vm.call_back(
        call_as, [handle, *types, int(method.name == "invokeExact"), vm.array_of(OBJECT, boxes)]
    )
    return None if result == "V" else converted(vm, value, ANY_OBJECT, result)


def _indexed(vm: JdkRuntime, base: int, index: int, holder: str, contents: str) -> int:
    size = SIZE_OF[contents[0]]
    if holder == _BUFFER:
        start, length = vm.read(base, "hb") + vm.read(base, "address"), vm.read(base, "limit")
    else:
        start, length = base + ARRAY_ELEMENTS, vm.heap.length(base)
    stride, length = (size, length) if holder == f"[{contents}" else (1, length - size + 1)
    if not 0 <= index < length:
        error = "IndexOutOfBoundsException" if holder == _BUFFER else "ArrayIndexOutOfBoundsException"
        raise vm.error(error, f"Index {index} out of bounds for length {length}")
    return int(start + index * stride)


NATIVES: dict[str, Native] = {
    f"{_MODES}.access": _access_boxed,
    **{
        f"java/lang/invoke/MethodHandleNatives.setCallSiteTarget{order}": lambda vm, site, target: vm.write(
            site, "target", target
        )
        for order in ("Normal", "Volatile")
    },
    **of_class(
        "java/lang/invoke/MethodHandles",
        {
            "arrayElementVarHandle": _on_elements,
            "byteArrayViewVarHandle": _viewer("[B"),
            "byteBufferViewVarHandle": _viewer(_BUFFER),
        },
    ),
    **of_class(
        "java/lang/invoke/MethodHandles$Lookup",
        {
            "findStaticVarHandle": _finder(is_static=True),
            "findVarHandle": _finder(is_static=False),
            "unreflectVarHandle": lambda vm, lookup, it: _on_field(
                vm, vm.read(vm.not_null(it), "clazz"), field_of(vm, it)
            ),
        },
    ),
}
