"""The attributes that only reflection needs. They are read from the class's bytes again when it asks."""

from struct import Struct
from typing import NamedTuple

from lab.compiler.classfile.cursor import Cursor
from lab.compiler.classfile.pool import ConstantPool

Table = dict[str, bytes]
"""The bodies of attributes, by name."""

_FOUR = Struct(">4H")


class Nesting(NamedTuple):
    """A row of InnerClasses. A local class has no `outer`, and an anonymous one no `simple_name` either."""

    outer: str | None
    simple_name: str | None
    access: int


class Attributes:
    def __init__(self, data: bytes) -> None:
        """`data` is empty for a class that the runtime made."""
        self.of_class: Table = {}
        self.of_members: dict[tuple[str, str], Table] = {}
        """By name and descriptor."""
        if data:
            cursor = Cursor(data, "the class")
            cursor.take(8)
            self.pool = ConstantPool(cursor)
            cursor.take(6)
            cursor.take(2 * cursor.u2())
            for _fields_then_methods in range(2):
                for _ in range(cursor.u2()):
                    cursor.u2()
                    key = self._name_and_type(cursor)
                    self.of_members[key] = self._table(cursor)
            self.of_class = self._table(cursor)

    def _name_and_type(self, cursor: Cursor) -> tuple[str, str]:
        return self.pool.text(cursor.u2()), self.pool.text(cursor.u2())

    def _table(self, cursor: Cursor) -> Table:
        return {self.pool.text(cursor.u2()): cursor.take(cursor.u4()) for _ in range(cursor.u2())}

    def of_code(self, name: str, descriptor: str) -> Table:
        """The attributes of a method's code."""
        if not (code := self.of_members.get((name, descriptor), {}).get("Code")):
            return {}
        cursor = Cursor(code[4:], "a Code attribute")
        cursor.take(cursor.u4())
        cursor.take(8 * cursor.u2())
        return self._table(cursor)

    def signature(self, table: Table) -> str | None:
        return self.pool.text(int.from_bytes(table["Signature"])) if "Signature" in table else None

    def classes(self, table: Table, name: str) -> list[str]:
        """For an attribute that is a list of classes."""
        cursor = _rows(table, name)
        return [self.pool.class_name(cursor.u2()) for _ in range(cursor.u2())]

    def nest_host(self) -> str | None:
        index = int.from_bytes(self.of_class.get("NestHost", b""))
        return self.pool.class_name(index) if index else None

    def nestings(self) -> dict[str, Nesting]:
        cursor = _rows(self.of_class, "InnerClasses")
        return {
            self.pool.class_name(inner): Nesting(
                self.pool.class_name(outer) if outer else None, self.pool.text(name) if name else None, access
            )
            for inner, outer, name, access in (cursor.unpack(_FOUR) for _ in range(cursor.u2()))
        }

    def enclosing_method(self) -> tuple[str, str | None, str | None] | None:
        """The class, and the method's name and descriptor unless it is an initializer."""
        if "EnclosingMethod" not in self.of_class:
            return None
        cursor = _rows(self.of_class, "EnclosingMethod")
        owner, method = self.pool.class_name(cursor.u2()), cursor.u2()
        return (owner, *self.pool.name_and_type(method, False)) if method else (owner, None, None)

    def record_components(self) -> list[tuple[str, str, Table]]:
        cursor = _rows(self.of_class, "Record")
        return [(*self._name_and_type(cursor), self._table(cursor)) for _ in range(cursor.u2())]

    def parameters(self, table: Table) -> list[tuple[str | None, int]]:
        """Their names and access flags."""
        cursor = _rows(table, "MethodParameters")
        rows = [(cursor.u2(), cursor.u2()) for _ in range(cursor.u1())]
        return [(self.pool.text(name) if name else None, access) for name, access in rows]

    def provided(self) -> dict[str, list[str]]:
        """For a module's declaration: the providers of each service."""
        cursor, name = _rows(self.of_class, "Module"), self.pool.class_name
        cursor.take(6)
        cursor.take(6 * cursor.u2())
        for _exports_then_opens in range(2):
            for _ in range(cursor.u2()):
                cursor.take(4)
                cursor.take(2 * cursor.u2())
        cursor.take(2 * cursor.u2())
        return {
            name(cursor.u2()): [name(cursor.u2()) for _ in range(cursor.u2())] for _ in range(cursor.u2())
        }


def _rows(table: Table, name: str) -> Cursor:
    return Cursor(table.get(name, b"\0\0"), f"a {name} attribute")
