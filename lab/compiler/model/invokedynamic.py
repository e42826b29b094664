"""Turns an invokedynamic into a class with one static method, which is run and inlined like any other.

    s = "n=" + n;      static String target(int n) { return new StringBuilder().append("n=")….toString(); }
    f = x -> x + n;    static F target(int n) { Site f = new Site; f.captured0 = n; return f; }

The class's name leads back to the call site, so a profile that names it is understood by another process.
"""

import re
import zlib
from collections.abc import Callable, Iterator
from itertools import islice

from lab.compiler.classfile.assembler import BOXES, Assembler
from lab.compiler.classfile.descriptors import ANY_OBJECT, class_name_of, descriptor_of, signature
from lab.compiler.classfile.structures import (
    FINAL,
    PRIVATE,
    PUBLIC,
    STATIC,
    ClassFile,
    Constant,
    Dynamic,
    FieldInfo,
    Instruction,
    MemberRef,
    Method,
    MethodHandle,
)
from lab.compiler.model.classes import OBJECT

TARGET = "target"
SITE_NAME = re.compile(r"(?P<owner>.+)\$\$Site\$[0-9a-f]{8}\$(?P<bci>[0-9]{1,5})")

_BUILDER, _STRING = "java/lang/StringBuilder", "Ljava/lang/String;"
_SERIAL_FORM = "java/lang/invoke/SerializedLambda"
_LABELS = "jitlab/vm/SwitchLabels"
_ARGUMENT, _CONSTANT = "\1", "\2"
_CONSTRUCTOR = 8
_INVOKE_OF_KIND = {
    5: "invokevirtual",
    6: "invokestatic",
    7: "invokespecial",
    _CONSTRUCTOR: "invokespecial",
    9: "invokeinterface",
}
_SERIALIZABLE, _MARKERS, _BRIDGES = 1, 2, 4


class _Malformed(Exception):
    """The bootstrap method would refuse these arguments."""


def site_name(caller: Method, bci: int) -> str:
    checksum = zlib.crc32(ascii((caller.name, caller.descriptor)).encode())
    return f"{caller.owner}$$Site${checksum:08x}${bci}"


def desugar(caller: Method, instruction: Instruction, on_jdk: bool = False) -> ClassFile | None:
    """None where the bootstrap method is unknown, or would fail."""
    site: Dynamic = instruction.operand
    bootstraps = _JDK_BOOTSTRAPS if on_jdk else _BOOTSTRAPS
    write = bootstraps.get((site.bootstrap.member.owner, site.bootstrap.member.name))
    if not write:
        return None
    file = ClassFile(site_name(caller, instruction.bci), PUBLIC | FINAL, OBJECT)
    code = Assembler(Method(file.name, TARGET, site.descriptor, PUBLIC | STATIC))
    try:
        write(file, code, site)
    except _Malformed:
        return None
    file.methods[TARGET, site.descriptor] = code.finish()
    return file


def _take(constants: Iterator[Constant], *tags: str) -> Constant:
    constant = next(constants, None)
    if constant is None or constant.tag not in tags:
        raise _Malformed
    return constant


def _start_text(code: Assembler) -> None:
    code.emit("new", _BUILDER)
    code.emit("dup")
    code.call("invokespecial", _BUILDER, "<init>", "()V")


def _append(code: Assembler, descriptor: str) -> None:
    overload = (
        descriptor if descriptor in (*"ZCIJFD", _STRING) else "I" if descriptor in BOXES else ANY_OBJECT
    )
    code.call("invokevirtual", _BUILDER, "append", f"({overload})L{_BUILDER};")


def _append_text(code: Assembler, text: str) -> None:
    code.constant("String", text)
    _append(code, _STRING)


def _concatenation(file: ClassFile, code: Assembler, site: Dynamic) -> None:
    parameters, constants = code.method.signature.parameters, iter(site.arguments)
    recipe = _take(constants, "String").value if site.arguments else _ARGUMENT * len(parameters)
    if recipe.count(_ARGUMENT) != len(parameters):
        raise _Malformed
    arguments = enumerate(parameters)
    _start_text(code)
    for piece in re.findall("[\1\2]|[^\1\2]+", recipe):
        if piece == _ARGUMENT:
            number, descriptor = next(arguments)
            code.load_argument(number)
            _append(code, descriptor)
        elif piece == _CONSTANT:
            constant = _take(constants, "String", *"IJFD")
            code.emit("const", constant)
            _append(code, _STRING if constant.tag == "String" else constant.tag)
        else:
            _append_text(code, piece)
    code.call("invokevirtual", _BUILDER, "toString", f"(){_STRING}")


def _lambda(file: ClassFile, code: Assembler, site: Dynamic) -> None:
    captured, interface = code.method.signature
    constants = iter(site.arguments)
    descriptors = [_take(constants, "MethodType").value]
    body, instantiated = _take(constants, "MethodHandle").value, _take(constants, "MethodType").value
    if interface[0] != "L" or body.reference_kind not in _INVOKE_OF_KIND:
        raise _Malformed
    interfaces = [class_name_of(interface)]
    options = _take(constants, "I").value if site.bootstrap.member.name == "altMetafactory" else 0
    if options & _MARKERS:
        interfaces += [_take(constants, "Class").value for _ in range(_take(constants, "I").value)]
    if options & _BRIDGES:
        descriptors += [_take(constants, "MethodType").value for _ in range(_take(constants, "I").value)]
    if options & _SERIALIZABLE:
        interfaces.append("java/io/Serializable")
    file.interfaces = tuple(dict.fromkeys(interfaces))
    fields = [MemberRef(file.name, f"captured{n}", descriptor) for n, descriptor in enumerate(captured)]
    file.fields = tuple(FieldInfo(field.name, field.descriptor, 0) for field in fields)
    for descriptor in descriptors:
        method = Method(file.name, site.name, descriptor, PUBLIC)
        file.methods[site.name, descriptor] = _forward(method, fields, body, instantiated)

    code.emit("new", file.name)
    for number, field in enumerate(fields):
        code.emit("dup")
        code.load_argument(number)
        code.emit("putfield", field)


def _shared_lambda(file: ClassFile, code: Assembler, site: Dynamic) -> None:
    """As in HotSpot, a lambda that captures nothing is made once."""
    captured, interface = code.method.signature
    maker = code if captured else Assembler(Method(file.name, TARGET, site.descriptor, STATIC))
    _lambda(file, maker, site)
    if "java/io/Serializable" in file.interfaces:
        file.methods["writeReplace", f"(){ANY_OBJECT}"] = _serial_form(file, site)
    if captured:
        return
    instance = MemberRef(file.name, "instance", interface)
    maker.emit("putstatic", instance)
    maker.method = Method(file.name, "<clinit>", "()V", STATIC)
    file.methods["<clinit>", "()V"] = maker.finish()
    file.fields = (FieldInfo(instance.name, interface, STATIC | FINAL),)
    code.emit("getstatic", instance)


def _serial_form(file: ClassFile, site: Dynamic) -> Method:
    """It gives a SerializedLambda, from which the class that has the site can make the lambda again."""
    code = Assembler(Method(file.name, "writeReplace", f"(){ANY_OBJECT}", PRIVATE | FINAL))
    erased, body, instantiated = (each.value for each in site.arguments[:3])
    code.emit("new", _SERIAL_FORM)
    code.emit("dup")
    code.constant("Class", file.name.rpartition("$$Site$")[0])
    for text in file.interfaces[0], site.name, erased:
        code.constant("String", text)
    code.constant("I", body.reference_kind)
    for text in *body.member, instantiated:
        code.constant("String", text)
    code.constant("I", len(file.fields))
    code.emit("newarray", f"[{ANY_OBJECT}")
    for number, field in enumerate(file.fields):
        code.emit("dup")
        code.constant("I", number)
        code.load_argument(0)
        code.emit("getfield", MemberRef(file.name, field.name, field.descriptor))
        code.convert(field.descriptor, ANY_OBJECT)
        code.emit("aastore")
    parameters = f"Ljava/lang/Class;{_STRING * 3}I{_STRING * 4}[{ANY_OBJECT}"
    code.call("invokespecial", _SERIAL_FORM, "<init>", f"({parameters})V")
    return code.finish()


def _forward(method: Method, captured: list[MemberRef], body: MethodHandle, instantiated: str) -> Method:
    """The interface's method: it calls `body` with what was captured, then with its own arguments."""
    code, op = Assembler(method), _INVOKE_OF_KIND[body.reference_kind]
    wanted, result = signature(body.member.descriptor)
    if body.reference_kind == _CONSTRUCTOR:
        result = descriptor_of(body.member.owner)
        code.emit("new", body.member.owner)
        code.emit("dup")
    elif op != "invokestatic":
        wanted = (descriptor_of(body.member.owner), *wanted)
    erased, exact = method.signature, signature(instantiated)
    if not len(erased.parameters) == len(exact.parameters) == len(wanted) - len(captured):
        raise _Malformed
    if result == "V" != erased.result:
        raise _Malformed

    for field in captured:
        code.load_argument(0)
        code.emit("getfield", field)
    for number, target in enumerate(islice(wanted, len(captured), None)):
        code.load_argument(1 + number)
        code.convert(erased.parameters[number], exact.parameters[number])
        code.convert(exact.parameters[number], target)
    code.call(op, *body.member)
    code.convert(result, exact.result if result in BOXES else erased.result)
    return code.finish()


def _record_method(file: ClassFile, code: Assembler, site: Dynamic) -> None:
    constants = iter(site.arguments)
    record, _names = _take(constants, "Class").value, _take(constants, "String")
    fields = [_take(constants, "MethodHandle").value.member for _ in site.arguments[2:]]
    match site.name, code.method.signature:
        case "toString", ([_], "Ljava/lang/String;"):
            _record_text(code, record, fields)
        case "hashCode", ([_], "I"):
            _record_hash(code, fields)
        case "equals", ([_, _], "Z"):
            _record_equality(code, record, fields)
        case _:
            raise _Malformed


def _record_text(code: Assembler, record: str, fields: list[MemberRef]) -> None:
    _start_text(code)
    _append_text(code, re.sub(r".*(/|\$[0-9]*)", "", record) + "[")
    for number, field in enumerate(fields):
        _append_text(code, f"{', ' if number else ''}{field.name}=")
        code.load_argument(0)
        code.emit("getfield", field)
        _append(code, field.descriptor)
    _append_text(code, "]")
    code.call("invokevirtual", _BUILDER, "toString", f"(){_STRING}")


def _record_hash(code: Assembler, fields: list[MemberRef]) -> None:
    code.constant("I", 0)
    for field in fields:
        code.constant("I", 31)
        code.emit("imul")
        code.load_argument(0)
        code.emit("getfield", field)
        if field.descriptor in BOXES:
            code.call("invokestatic", BOXES[field.descriptor][0], "hashCode", f"({field.descriptor})I")
        else:
            code.call("invokestatic", "java/util/Objects", "hashCode", f"({ANY_OBJECT})I")
        code.emit("iadd")


def _record_equality(code: Assembler, record: str, fields: list[MemberRef]) -> None:
    code.load_argument(1)
    code.emit("instanceof", record)
    code.emit("ifeq", "different")
    for field in fields:
        code.load_argument(0)
        code.emit("getfield", field)
        code.load_argument(1)
        code.emit("checkcast", record)
        code.emit("getfield", field)
        if field.descriptor in BOXES:
            code.call("invokestatic", BOXES[field.descriptor][0], "compare", f"({field.descriptor * 2})I")
            code.emit("ifne", "different")
        else:
            code.call("invokestatic", "java/util/Objects", "equals", f"({ANY_OBJECT * 2})Z")
            code.emit("ifeq", "different")
    code.constant("I", 1)
    code.emit("ireturn")
    code.label("different")
    code.constant("I", 0)


def _pattern_switch(file: ClassFile, code: Assembler, site: Dynamic) -> None:
    """Gives the number of the first label, from the second argument on, that the first argument matches."""
    parameters, result = code.method.signature
    if len(parameters) != 2 or parameters[0] in BOXES or (parameters[1], result) != ("I", "I"):
        raise _Malformed
    code.load_argument(0)
    code.emit("ifnonnull", "0")
    code.constant("I", -1)
    code.emit("ireturn")
    for number, label in enumerate(site.arguments):
        code.label(str(number))
        code.load_argument(1)
        code.constant("I", number)
        code.emit("if_icmpgt", str(number + 1))
        code.load_argument(0)
        _test_label(code, label, site.bootstrap.member.name == "enumSwitch")
        code.emit("ifeq", str(number + 1))
        code.constant("I", number)
        code.emit("ireturn")
    code.label(str(len(site.arguments)))
    code.constant("I", len(site.arguments))


def _test_label(code: Assembler, label: Constant, is_on_enum: bool) -> None:
    match label:
        case Constant("Class", name):
            code.emit("instanceof", name)
        case Constant("String", name) if is_on_enum:
            _test_enum_constant(code, class_name_of(code.method.signature.parameters[0]), name)
        case Constant("Dynamic", Dynamic(arguments=(_, Constant("Dynamic", enum), Constant("String", name)))):
            _test_enum_constant(code, _take(iter(enum.arguments[1:]), "String").value.replace(".", "/"), name)
        case Constant("String" | "I" as tag):
            code.emit("const", label)
            code.call("invokestatic", _LABELS, "matches", f"({ANY_OBJECT}{'I' if tag == 'I' else _STRING})Z")
        case _:
            raise _Malformed


def _test_enum_constant(code: Assembler, enum: str, name: str) -> None:
    code.constant("Class", enum)
    code.constant("String", name)
    code.call("invokestatic", _LABELS, "matches", f"({ANY_OBJECT}Ljava/lang/Class;{_STRING})Z")


_BOOTSTRAPS: dict[tuple[str, str], Callable[[ClassFile, Assembler, Dynamic], None]] = {
    ("java/lang/invoke/StringConcatFactory", "makeConcat"): _concatenation,
    ("java/lang/invoke/StringConcatFactory", "makeConcatWithConstants"): _concatenation,
    ("java/lang/invoke/LambdaMetafactory", "metafactory"): _lambda,
    ("java/lang/invoke/LambdaMetafactory", "altMetafactory"): _lambda,
    ("java/lang/runtime/ObjectMethods", "bootstrap"): _record_method,
}
_JDK_BOOTSTRAPS = _BOOTSTRAPS | {
    ("java/lang/invoke/LambdaMetafactory", "metafactory"): _shared_lambda,
    ("java/lang/invoke/LambdaMetafactory", "altMetafactory"): _shared_lambda,
    ("java/lang/runtime/SwitchBootstraps", "typeSwitch"): _pattern_switch,
    ("java/lang/runtime/SwitchBootstraps", "enumSwitch"): _pattern_switch,
}
