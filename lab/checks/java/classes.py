"""Methods and classes, and the files that hold them."""

import struct
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from lab.checks.java.code import Code
from lab.checks.java.objects import Signature
from lab.checks.java.places import Field, Local, Static
from lab.checks.java.pool import Pool
from lab.checks.java.statements import Block, Return, braces, run_block
from lab.checks.java.types import OBJECT, VOID, class_name, spelled

# The last version for which the JVM infers types itself, and so needs no stack maps.
_HEADER = struct.pack(">IHH", 0xCAFEBABE, 0, 49)
_PUBLIC, _STATIC, _SYNCHRONIZED, _VOLATILE, _INTERFACE, _ABSTRACT = 0x1, 0x8, 0x20, 0x40, 0x200, 0x400
_FINAL, _SUPER = 0x10, 0x20


@dataclass(eq=False)
class Method:
    signature: Signature
    parameters: Sequence[Local]
    """With `this`, if it has one."""
    body: Block | None
    is_synchronized: bool = False

    @property
    def id(self) -> str:
        """As the subject protocol names it."""
        return f"{class_name(self.signature.owner)}.{self.signature.name}{self.signature.descriptor}"

    def lines(self) -> list[str]:
        parameters = ", ".join(each.declaration() for each in self.parameters)
        head = f"{spelled(self.signature.result)} {self.signature.name}({parameters})"
        return braces("synchronized " * self.is_synchronized + head, self.body or ())

    def encoded(self, pool: Pool) -> bytes:
        access = _STATIC * (self.signature.dispatch == "static") | _SYNCHRONIZED * self.is_synchronized
        if self.body is None:
            return _member(pool, _ABSTRACT, self.signature.name, self.signature.descriptor)
        code = Code(pool)
        for parameter in self.parameters:
            code.declare(parameter.name, parameter.type)
        run_block(code, [*self.body, Return()] if self.signature.result == VOID else self.body)
        body = bytes(code)
        attribute = struct.pack(">HI", pool.text("Code"), len(body)) + body
        return _member(pool, access, self.signature.name, self.signature.descriptor, attribute)


def static_method(owner: str, name: str, parameters: Sequence[Local], result: str, body: Block) -> Method:
    return Method(Signature(owner, name, tuple(each.type for each in parameters), result), parameters, body)


@dataclass
class Class:
    type: str
    methods: Sequence[Method] = ()
    fields: Sequence[Field | Static] = ()
    parent: str = OBJECT
    interfaces: Sequence[str] = ()
    volatile: Collection[str] = ()
    """Names of fields."""
    is_interface: bool = False
    is_final: bool = False

    @property
    def path(self) -> str:
        return f"{class_name(self.type)}.class"

    def __bytes__(self) -> bytes:
        pool = Pool()
        access = _PUBLIC | (_INTERFACE | _ABSTRACT if self.is_interface else _SUPER | _FINAL * self.is_final)
        body = struct.pack(">3H", access, pool.type(self.type), pool.type(self.parent))
        body += _table([struct.pack(">H", pool.type(each)) for each in self.interfaces])
        body += _table([self._field(pool, field) for field in self.fields])
        body += _table([method.encoded(pool) for method in self.methods])
        return _HEADER + bytes(pool) + body + _table([])

    def _field(self, pool: Pool, field: Field | Static) -> bytes:
        access = _STATIC * isinstance(field, Static) | _VOLATILE * (field.name in self.volatile)
        return _member(pool, access, field.name, field.type)


def _member(pool: Pool, access: int, name: str, descriptor: str, *attributes: bytes) -> bytes:
    return struct.pack(">3H", _PUBLIC | access, pool.text(name), pool.text(descriptor)) + _table(attributes)


def _table(rows: Sequence[bytes]) -> bytes:
    return struct.pack(">H", len(rows)) + b"".join(rows)
