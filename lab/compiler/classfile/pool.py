"""The constant pool. Entries are checked and resolved when they are first used."""

import sys
from array import array
from collections.abc import Callable
from struct import Struct
from typing import Any

from mutf8 import decode_modified_utf8

from lab.compiler.classfile.cursor import Cursor
from lab.compiler.classfile.descriptors import check_field, signature
from lab.compiler.classfile.structures import Constant, Dynamic, MemberRef, MethodHandle
from lab.compiler.errors import ClassFormatError

_INDEX, _PAIR = Struct(">H"), Struct(">HH")
_LAYOUTS = {
    1: ("Utf8", _INDEX),
    3: ("I", Struct(">i")),
    4: ("F", Struct(">f")),
    5: ("J", Struct(">q")),
    6: ("D", Struct(">d")),
    7: ("Class", _INDEX),
    8: ("String", _INDEX),
    9: ("Field", _PAIR),
    10: ("Method", _PAIR),
    11: ("Method", _PAIR),
    12: ("NameAndType", _PAIR),
    15: ("MethodHandle", Struct(">BH")),
    16: ("MethodType", _INDEX),
    17: ("Dynamic", _PAIR),
    18: ("InvokeDynamic", _PAIR),
    19: ("Module", _INDEX),
    20: ("Package", _INDEX),
}
_LAST_FIELD_HANDLE = 4
_MAX_NESTING = 32


class ConstantPool:
    """It keeps only where each entry starts: the pools of a whole JDK, as objects, would take 150 MB."""

    def __init__(self, cursor: Cursor, rename: Callable[[str], str] = str) -> None:
        cursor.part = "the constant pool"
        self.bootstraps: list[tuple[int, list[int]]] = []
        self._data, self._rename = cursor.data, rename
        self._texts: dict[int, str] = {}
        self._dynamics: dict[tuple[int, str], Dynamic] = {}
        count, index = cursor.u2(), 1
        self._starts = array("I", bytes(4 * count))
        while index < count:
            self._starts[index] = cursor.position
            number = cursor.u1()
            if number not in _LAYOUTS:
                raise ClassFormatError(f"constant {index} has the unknown tag {number}")
            tag, layout = _LAYOUTS[number]
            cursor.take(cursor.u2() if tag == "Utf8" else layout.size)
            index += 2 if tag in ("J", "D") else 1

    def _tagged(self, index: int) -> tuple[str, Any]:
        start = self._starts[index] if index < len(self._starts) else 0
        if not start:
            return "missing", None
        tag, layout = _LAYOUTS[self._data[start]]
        content = layout.unpack_from(self._data, start + 1)
        return tag, self._data[start + 3 : start + 3 + content[0]] if tag == "Utf8" else content

    def _entry(self, index: int, expected: str) -> Any:
        tag, content = self._tagged(index)
        if tag != expected:
            raise ClassFormatError(f"constant {index} is {tag}, where {expected} is needed")
        return content

    def text(self, index: int) -> str:
        if index not in self._texts:
            try:
                self._texts[index] = sys.intern(
                    self._rename(decode_modified_utf8(self._entry(index, "Utf8")))
                )
            except (UnicodeDecodeError, RuntimeError):
                raise ClassFormatError(f"constant {index} is not modified UTF-8") from None
        return self._texts[index]

    def class_name(self, index: int) -> str:
        name = self.text(*self._entry(index, "Class"))
        if not name or (name[0] != "[" and ";" in name):
            raise ClassFormatError(f"{name!r} is not a class name")
        return check_field(name) if name[0] == "[" else name

    def name_and_type(self, index: int, is_field: bool) -> tuple[str, str]:
        name, descriptor = map(self.text, self._entry(index, "NameAndType"))
        (check_field if is_field else signature)(descriptor)
        return name, descriptor

    def member(self, index: int, tag: str) -> MemberRef:
        owner, member = self._entry(index, tag)
        return MemberRef(self.class_name(owner), *self.name_and_type(member, tag == "Field"))

    def _method_handle(self, index: int) -> MethodHandle:
        kind, member = self._entry(index, "MethodHandle")
        return MethodHandle(kind, self.member(member, "Field" if kind <= _LAST_FIELD_HANDLE else "Method"))

    def dynamic(self, index: int, tag: str, nesting: int = 0) -> Dynamic:
        if (index, tag) not in self._dynamics:
            bootstrap, member = self._entry(index, tag)
            if bootstrap >= len(self.bootstraps):
                raise ClassFormatError(f"constant {index} names a bootstrap method that is missing")
            if nesting > _MAX_NESTING:
                raise ClassFormatError(f"dynamic constants nest more than {_MAX_NESTING} deep")
            handle, arguments = self.bootstraps[bootstrap]
            self._dynamics[index, tag] = Dynamic(
                *self.name_and_type(member, tag == "Dynamic"),
                self._method_handle(handle),
                tuple(self.constant(argument, nesting + 1) for argument in arguments),
            )
        return self._dynamics[index, tag]

    def constant(self, index: int, nesting: int = 0) -> Constant:
        tag, content = self._tagged(index)
        match tag:
            case "I" | "J" | "F" | "D":
                return Constant(tag, content[0])
            case "String" | "MethodType":
                return Constant(tag, self.text(*content))
            case "Class":
                return Constant(tag, self.class_name(index))
            case "MethodHandle":
                return Constant(tag, self._method_handle(index))
            case "Dynamic":
                return Constant(tag, self.dynamic(index, tag, nesting))
        raise ClassFormatError(f"constant {index} is {tag}, which cannot be loaded")
