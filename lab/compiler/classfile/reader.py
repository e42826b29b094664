"""Reads a class file's structure (JVMS chapter 4)."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from struct import Struct
from typing import Any

from lab.compiler.classfile.bytecode import decode
from lab.compiler.classfile.cursor import Cursor
from lab.compiler.classfile.descriptors import check_field, class_name_of, signature
from lab.compiler.classfile.pool import ConstantPool
from lab.compiler.classfile.structures import (
    Annotation,
    ClassFile,
    Code,
    FieldInfo,
    Handler,
    Instruction,
    Method,
)
from lab.compiler.errors import ClassFormatError

MAGIC = b"\xca\xfe\xba\xbe"
VERSIONS = range(45, 70)

_TWO, _THREE, _FOUR = Struct(">2H"), Struct(">3H"), Struct(">4H")
_MAX_ANNOTATION_NESTING = 32


def read_class(data: bytes, rename: Callable[[str], str] = str) -> ClassFile:
    """`rename` is applied to every text of the constant pool."""
    cursor = Cursor(data, "the header")
    if cursor.take(len(MAGIC)) != MAGIC:
        raise ClassFormatError("not a class file: it does not start with CAFEBABE")
    _, version = cursor.unpack(_TWO)
    if version not in VERSIONS:
        raise ClassFormatError(f"class file version {version} is outside {VERSIONS[0]} to {VERSIONS[-1]}")
    pool = ConstantPool(cursor, rename)

    cursor.part = "the class's declaration"
    access, this, superclass = cursor.unpack(_THREE)
    file = ClassFile(pool.class_name(this), access, pool.class_name(superclass) if superclass else None)
    file.data = data
    file.interfaces = tuple(pool.class_name(cursor.u2()) for _ in range(cursor.u2()))
    if any(name[0] == "[" for name in (file.name, file.superclass or file.name, *file.interfaces)):
        raise ClassFormatError("an array cannot be declared, extended or implemented")
    cursor.part = "the fields"
    file.fields = tuple(_field(cursor, pool) for _ in range(cursor.u2()))
    cursor.part = "the methods"
    for _ in range(cursor.u2()):
        method = _method(cursor, pool, file.name)
        file.methods[method.name, method.descriptor] = method

    cursor.part = "the class's attributes"
    for name, body in _attributes(cursor, pool):
        if name == "SourceFile":
            file.source_file = pool.text(body.u2())
        elif name == "BootstrapMethods":
            pool.bootstraps = [(body.u2(), [body.u2() for _ in range(body.u2())]) for _ in range(body.u2())]
    return file


def _attributes(cursor: Cursor, pool: ConstantPool) -> Iterator[tuple[str, Cursor]]:
    for _ in range(cursor.u2()):
        name = pool.text(cursor.u2())
        yield name, Cursor(cursor.take(cursor.u4()), f"a {name} attribute")


def _field(cursor: Cursor, pool: ConstantPool) -> FieldInfo:
    access, name, descriptor = cursor.unpack(_THREE)
    field = FieldInfo(pool.text(name), check_field(pool.text(descriptor)), access)
    for attribute, body in _attributes(cursor, pool):
        if attribute == "ConstantValue":
            field.constant = pool.constant(body.u2())
    return field


def _method(cursor: Cursor, pool: ConstantPool, owner: str) -> Method:
    access, name, descriptor = cursor.unpack(_THREE)
    method = Method(owner, pool.text(name), pool.text(descriptor), access)
    signature(method.descriptor)
    for attribute, body in _attributes(cursor, pool):
        if attribute == "Code":
            method.code = _code(body, pool, method)
        elif attribute == "RuntimeVisibleAnnotations":
            method.annotations = tuple(_annotation(body, pool, 0) for _ in range(body.u2()))
    return method


def _code(cursor: Cursor, pool: ConstantPool, method: Method) -> Code:
    _, max_locals = cursor.unpack(_TWO)
    code = cursor.take(cursor.u4())
    rows = [cursor.unpack(_FOUR) for _ in range(cursor.u2())]
    handlers = tuple(
        Handler(start, end, bci, pool.class_name(catches) if catches else None)
        for start, end, bci, catches in rows
    )
    lines = b"".join(
        body.take(body.u2() * _TWO.size)
        for name, body in _attributes(cursor, pool)
        if name == "LineNumberTable"
    )
    return Code(len(code), max_locals, handlers, _Decoder(code, handlers, pool, method), lines)


@dataclass(slots=True)
class _Decoder:
    """A closure would take five times the room, for each method of a JDK."""

    code: bytes
    handlers: tuple[Handler, ...]
    pool: ConstantPool
    method: Method

    def __call__(self) -> dict[int, Instruction]:
        try:
            return decode(self.code, self.handlers, self.pool)
        except ClassFormatError as error:
            raise ClassFormatError(f"{self.method.id}: {error}") from None


def _annotation(cursor: Cursor, pool: ConstantPool, nesting: int) -> Annotation:
    name = class_name_of(check_field(pool.text(cursor.u2())))
    values = {pool.text(cursor.u2()): _element(cursor, pool, nesting + 1) for _ in range(cursor.u2())}
    return Annotation(name, values)


def _element(cursor: Cursor, pool: ConstantPool, nesting: int) -> Any:
    if nesting > _MAX_ANNOTATION_NESTING:
        raise ClassFormatError(f"annotations nest more than {_MAX_ANNOTATION_NESTING} deep")
    match chr(cursor.u1()):
        case "s" | "c":
            return pool.text(cursor.u2())
        case "e":
            return pool.text(cursor.unpack(_TWO)[1])
        case "@":
            return _annotation(cursor, pool, nesting)
        case "[":
            return [_element(cursor, pool, nesting + 1) for _ in range(cursor.u2())]
    return pool.constant(cursor.u2()).value
