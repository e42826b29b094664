"""Native methods that load classes, define them, and say what they are."""

import re
from collections.abc import Callable
from typing import Any

from lab.compiler.classfile.descriptors import check_field
from lab.compiler.classfile.reader import read_class
from lab.compiler.errors import ClassFormatError
from lab.compiler.model.classes import Klass
from lab.compiler.vm import natives
from lab.compiler.vm.jdk.runtime import JdkRuntime
from lab.compiler.vm.jdk.tables import of_class
from lab.compiler.vm.natives import Native
from lab.compiler.vm.objects import PRIMITIVES, Unsupported, type_name

_CLASS = "java/lang/Class"
_ARRAY_OF = re.compile(r"^\[+L(.+);$")


def _named(vm: JdkRuntime, name: int) -> Klass | None:
    text = vm.text(name)
    try:
        if text.startswith("["):
            check_field(text)
    except ClassFormatError:
        return None
    klass = vm.hierarchy.find(text.replace(".", "/")) if text and "/" not in text else None
    return klass and vm.load(klass.name)


def _for_name(vm: JdkRuntime, name: int, initializes: int, loader: int, caller: int) -> int:
    klass = _named(vm, name)
    if not klass and loader not in (0, vm.world.app_loader):
        load = "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;"
        method = vm.select(vm.load("java/lang/ClassLoader").file.methods[load], vm.class_of(loader))
        klass = vm.mirrored.get(vm.call_back(method, [loader, name]))
    if not klass or (vm.loader_of(klass) and not loader):
        raise vm.error("ClassNotFoundException", _ARRAY_OF.sub(r"\1", vm.text(name)))
    return vm.mirror(vm.initialize(klass) if initializes else klass)


def _loaded_by(vm: JdkRuntime, loader: int, name: int) -> int:
    klass = _named(vm, name)
    return vm.mirror(klass) if klass and vm.loader_of(klass) == loader else 0


def _define(vm: JdkRuntime, loader: int, name: int, array: int, start: int, length: int, *rest: int) -> int:
    try:
        file = read_class(vm.heap.arena[vm.span(array, start, length)])
    except ClassFormatError as error:
        raise vm.error("ClassFormatError", str(error)) from None
    if vm.hierarchy.find(file.name):
        raise Unsupported(f"a second class named {file.name}, and all class loaders share their names")
    klass = vm.hierarchy.define(file)
    vm.world.loaders[klass] = loader
    return vm.mirror(vm.load(klass.name))


def _define_beside(vm: JdkRuntime, loader: int, lookup: int, *rest: int) -> int:
    """For a `Lookup`. A hidden class is like any other."""
    name, array, start, length, _domain, initializes, _flags, data = rest
    mirror = _define(vm, loader, name, array, start, length)
    vm.write(mirror, "classData", data)
    if initializes:
        vm.initialize(vm.mirrored[mirror])
    return mirror


def _init_name(vm: JdkRuntime, mirror: int) -> int:
    name = vm.intern(type_name(vm.descriptor_of_mirror(mirror)))
    vm.write(mirror, "name", name)
    return name


def _is_instance(vm: JdkRuntime, mirror: int, reference: int) -> int:
    klass = vm.mirrored.get(mirror)
    return int(bool(klass and reference and vm.class_of(reference).is_subtype_of(klass)))


def mirrors(vm: JdkRuntime, names: list[str]) -> int:
    return vm.array_of(_CLASS, [vm.mirror(vm.load(name)) for name in names])


def asked(question: Callable[..., Any]) -> Native:
    """A question about a class. A primitive type answers as an array does, which declares nothing."""
    return lambda vm, mirror, *rest: question(vm, vm.mirrored.get(mirror) or vm.load("[I"), *rest)


def _interfaces(vm: JdkRuntime, mirror: int) -> int:
    return mirrors(vm, list(vm.mirrored[mirror].file.interfaces) if mirror in vm.mirrored else [])


def _declaring_class(vm: JdkRuntime, klass: Klass) -> int:
    nesting = vm.nesting(klass)
    return vm.mirror(vm.load(nesting.outer)) if nesting and nesting.outer else 0


def _simple_name(vm: JdkRuntime, klass: Klass) -> int:
    nesting = vm.nesting(klass)
    return vm.string_or_null(nesting.simple_name if nesting else None)


def _member_classes(vm: JdkRuntime, klass: Klass) -> int:
    return mirrors(
        vm, [name for name, row in vm.attributes(klass).nestings().items() if row.outer == klass.name]
    )


def _enclosing_method(vm: JdkRuntime, klass: Klass) -> int:
    if not (found := vm.attributes(klass).enclosing_method()):
        return 0
    return vm.array_of("java/lang/Object", [vm.mirror(vm.load(found[0])), *map(vm.string_or_null, found[1:])])


def _listed(vm: JdkRuntime, klass: Klass, attribute: str) -> list[str]:
    attributes = vm.attributes(klass)
    return attributes.classes(attributes.of_class, attribute)


def _nest_host(vm: JdkRuntime, klass: Klass) -> Klass:
    return vm.load(vm.attributes(klass).nest_host() or klass.name.partition("$$Site$")[0])


def _nest_members(vm: JdkRuntime, klass: Klass) -> int:
    host = _nest_host(vm, klass)
    return mirrors(vm, [host.name, *_listed(vm, host, "NestMembers")])


def _permitted(vm: JdkRuntime, klass: Klass) -> int:
    names = _listed(vm, klass, "PermittedSubclasses")
    return mirrors(vm, names) if names else 0


def _raw(attribute: str) -> Native:
    return asked(lambda vm, klass: vm.new_bytes(vm.attributes(klass).of_class.get(attribute)))


def _constant(vm: JdkRuntime, pool: int, mirror: int, index: int) -> Any:
    return vm.attributes(vm.mirrored[mirror]).pool.constant(index).value


def _pool_text(vm: JdkRuntime, pool: int, mirror: int, index: int) -> int:
    return vm.intern(vm.attributes(vm.mirrored[mirror]).pool.text(index))


def _resource(vm: JdkRuntime, name: int, is_of_library: int) -> int:
    paths = [path for path in vm.hierarchy.class_paths if (path is vm.library) == bool(is_of_library)]
    found = (path.resource(vm.text(name)) for path in paths)
    return vm.new_bytes(next((data for data in found if data is not None), None))


def _providers(vm: JdkRuntime, service: int) -> int:
    names = vm.library.providers(vm.text(service).replace(".", "/"))
    return vm.array_of("java/lang/String", [vm.intern(name.replace("/", ".")) for name in names])


_access_flags = asked(lambda vm, klass: klass.file.access)

_OF_CLASS: dict[str, Native] = {
    **{
        name: natives.NATIVES[f"lang/Class.{name}"]
        for name in ("getSuperclass", "isAssignableFrom", "isInterface", "isPrimitive")
    },
    "forName0": _for_name,
    "getClassAccessFlagsRaw0": _access_flags,
    "getClassFileVersion0": asked(
        lambda vm, klass: int.from_bytes(klass.file.data[4:8]) or 44 + vm.library.release
    ),
    "getConstantPool": lambda vm, this: vm.new_with(
        "jdk/internal/reflect/ConstantPool", constantPoolOop=this
    ),
    "getDeclaredClasses0": asked(_member_classes),
    "getDeclaringClass0": asked(_declaring_class),
    "getEnclosingMethod0": asked(_enclosing_method),
    "getGenericSignature0": asked(
        lambda vm, klass: vm.string_or_null(vm.attributes(klass).signature(vm.attributes(klass).of_class))
    ),
    "getInterfaces0": _interfaces,
    "getModifiers": lambda vm, this: vm.modifiers(vm.mirrored.get(this)),
    "getNestHost0": asked(lambda vm, klass: vm.mirror(_nest_host(vm, klass))),
    "getNestMembers0": asked(_nest_members),
    "getPermittedSubclasses0": asked(_permitted),
    "getPrimitiveClass": lambda vm, name: vm.type_mirror(PRIMITIVES[vm.text(name)]),
    "getRawAnnotations": _raw("RuntimeVisibleAnnotations"),
    "getRawTypeAnnotations": _raw("RuntimeVisibleTypeAnnotations"),
    "getSimpleBinaryName0": asked(_simple_name),
    "initClassName": _init_name,
    "isArray": lambda vm, this: int(this in vm.mirrored and vm.mirrored[this].is_array),
    "isHidden": asked(lambda vm, klass: int(not (klass.is_array or klass.file.data))),
    "isInstance": _is_instance,
    "isRecord0": asked(lambda vm, klass: int("Record" in vm.attributes(klass).of_class)),
}

NATIVES: dict[str, Native] = {
    **of_class(_CLASS, _OF_CLASS, idle="desiredAssertionStatus0 getProtectionDomain0 getSigners"),
    **of_class(
        "java/lang/ClassLoader",
        {
            "defineClass0": _define_beside,
            "defineClass1": _define,
            "findBootstrapClass": lambda vm, name: _loaded_by(vm, 0, name),
            "findLoadedClass0": _loaded_by,
        },
    ),
    **of_class(
        "java/lang/Module",
        {},
        idle="addExports0 addExportsToAll0 addExportsToAllUnnamed0 addReads0 defineModule0",
    ),
    **of_class(
        "jdk/internal/reflect/ConstantPool",
        {"getUTF8At0": _pool_text}
        | {f"get{kind}At0": _constant for kind in ("Int", "Long", "Float", "Double")},
    ),
    **of_class(
        "jdk/internal/reflect/Reflection",
        {
            "areNestMates": lambda vm, a, b: int(
                _nest_host(vm, vm.mirrored[a]) is _nest_host(vm, vm.mirrored[b])
            ),
            "getClassAccessFlags": _access_flags,
        },
    ),
    **of_class("jitlab/vm/Resources", {"providers": _providers, "read": _resource}),
    **of_class("jdk/internal/loader/BootLoader", {}, idle="setBootLoaderUnnamedModule0"),
    "java/io/ObjectStreamClass.hasStaticInitializer": asked(
        lambda vm, klass: int(("<clinit>", "()V") in klass.file.methods)
    ),
    "jdk/internal/misc/VM.latestUserDefinedLoader0": lambda vm: vm.world.app_loader,
}
