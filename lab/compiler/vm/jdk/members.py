"""Native methods of reflection that list fields, methods, parameters and the components of records."""

from functools import partial

from lab.compiler.classfile.attributes import Table
from lab.compiler.classfile.structures import FINAL, PUBLIC, STATIC, Method
from lab.compiler.model.classes import Field, Klass
from lab.compiler.vm.jdk.classes import asked, mirrors
from lab.compiler.vm.jdk.runtime import JdkRuntime
from lab.compiler.vm.natives import Native

_FIELD, _METHOD, _CONSTRUCTOR = (f"java/lang/reflect/{name}" for name in ("Field", "Method", "Constructor"))
_OF_TYPES = "RuntimeVisibleTypeAnnotations"


def _described(vm: JdkRuntime, kind: str, klass: Klass, table: Table, **fields: int) -> int:
    return vm.new_with(
        kind,
        clazz=vm.mirror(klass),
        signature=vm.string_or_null(vm.attributes(klass).signature(table)),
        annotations=vm.new_bytes(table.get("RuntimeVisibleAnnotations")),
        **fields,
    )


def _table(vm: JdkRuntime, klass: Klass, name: str, descriptor: str) -> Table | None:
    """None for a member that the class file does not have, but an amendment."""
    return vm.attributes(klass).of_members.get((name, descriptor))


def _fields(vm: JdkRuntime, klass: Klass, public_only: int) -> int:
    is_record = "Record" in vm.attributes(klass).of_class
    fields = [
        _described(
            vm,
            _FIELD,
            klass,
            table,
            slot=slot,
            name=vm.intern(info.name),
            type=vm.type_mirror(info.descriptor),
            modifiers=info.access,
            trustedFinal=int(bool(info.access & FINAL and (is_record or info.access & STATIC))),
        )
        for slot, info in enumerate(klass.file.fields)
        if (table := _table(vm, klass, info.name, info.descriptor)) is not None
        and (info.access & PUBLIC or not public_only)
    ]
    return vm.array_of(_FIELD, fields)


def _executable(vm: JdkRuntime, klass: Klass, method: Method) -> int:
    table = _table(vm, klass, method.name, method.descriptor) or {}
    parameters, result = method.signature
    fields = {
        "slot": list(klass.file.methods.values()).index(method),
        "modifiers": method.access,
        "parameterTypes": vm.array_of("java/lang/Class", map(vm.type_mirror, parameters)),
        "exceptionTypes": mirrors(vm, vm.attributes(klass).classes(table, "Exceptions")),
        "parameterAnnotations": vm.new_bytes(table.get("RuntimeVisibleParameterAnnotations")),
    }
    if method.name == "<init>":
        return _described(vm, _CONSTRUCTOR, klass, table, **fields)
    fields |= {"name": vm.intern(method.name), "returnType": vm.type_mirror(result)}
    return _described(
        vm, _METHOD, klass, table, annotationDefault=vm.new_bytes(table.get("AnnotationDefault")), **fields
    )


def _executables(kind: str, vm: JdkRuntime, klass: Klass, public_only: int) -> int:
    methods = [
        method
        for key, method in klass.file.methods.items()
        if (method.name == "<init>" if kind == _CONSTRUCTOR else not method.name.startswith("<"))
        and (method.access & PUBLIC or not public_only)
        and (_table(vm, klass, *key) is not None if klass.file.data else not method.is_static)
    ]
    return vm.array_of(kind, [_executable(vm, klass, method) for method in methods])


def _record_components(vm: JdkRuntime, klass: Klass) -> int:
    kind = "java/lang/reflect/RecordComponent"
    components = [
        _described(
            vm,
            kind,
            klass,
            table,
            name=vm.intern(name),
            type=vm.type_mirror(descriptor),
            typeAnnotations=vm.new_bytes(table.get(_OF_TYPES)),
            accessor=_executable(vm, klass, klass.file.methods[name, f"(){descriptor}"]),
        )
        for name, descriptor, table in vm.attributes(klass).record_components()
    ]
    return vm.array_of(kind, components)


def field_of(vm: JdkRuntime, reflected: int) -> Field:
    klass = vm.mirrored[vm.read(vm.not_null(reflected), "clazz")]
    info = klass.file.fields[vm.read(reflected, "slot")]
    return klass.fields[info.name, info.descriptor]


def method_of(vm: JdkRuntime, reflected: int) -> Method:
    methods = list(vm.mirrored[vm.read(reflected, "clazz")].file.methods.values())
    return methods[int(vm.read(reflected, "slot"))]


def _method_table(vm: JdkRuntime, reflected: int) -> Table:
    method = method_of(vm, reflected)
    return _table(vm, vm.load(method.owner), method.name, method.descriptor) or {}


def _field_type_annotations(vm: JdkRuntime, reflected: int) -> int:
    field = field_of(vm, reflected)
    table = _table(vm, field.holder, field.info.name, field.info.descriptor) or {}
    return vm.new_bytes(table.get(_OF_TYPES))


def _parameters(vm: JdkRuntime, reflected: int) -> int:
    kind, attributes = "java/lang/reflect/Parameter", vm.attributes(vm.mirrored[vm.read(reflected, "clazz")])
    parameters = [
        vm.new_with(kind, name=vm.string_or_null(name), modifiers=access, executable=reflected, index=index)
        for index, (name, access) in enumerate(attributes.parameters(_method_table(vm, reflected)))
    ]
    return vm.array_of(kind, parameters) if parameters else 0


NATIVES: dict[str, Native] = {
    "java/lang/Class.getDeclaredConstructors0": asked(partial(_executables, _CONSTRUCTOR)),
    "java/lang/Class.getDeclaredFields0": asked(_fields),
    "java/lang/Class.getDeclaredMethods0": asked(partial(_executables, _METHOD)),
    "java/lang/Class.getRecordComponents0": asked(_record_components),
    "java/lang/reflect/Executable.getParameters0": _parameters,
    "java/lang/reflect/Executable.getTypeAnnotationBytes0": lambda vm, this: vm.new_bytes(
        _method_table(vm, this).get(_OF_TYPES)
    ),
    "java/lang/reflect/Field.getTypeAnnotationBytes0": _field_type_annotations,
}
