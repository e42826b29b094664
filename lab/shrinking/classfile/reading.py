"""From a class file's bytes to a Class."""

import struct
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from mutf8 import decode_modified_utf8

from lab.checks.java.opcodes import MNEMONICS
from lab.shrinking.classfile import forms
from lab.shrinking.classfile.constants import NUMBERS, Constant, Tag, number
from lab.shrinking.classfile.structures import (
    NULL,
    THIS,
    TOP,
    Class,
    Code,
    Frame,
    Handler,
    Instruction,
    Member,
    Type,
    Uninitialized,
)

_ENTRIES = {3: "4s", 4: "4s", 5: "8s", 6: "8s", 7: "H", 8: "H", 15: "BH", 16: "H", 19: "H", 20: "H"}
_ONE_ITEM, _ONE_ITEM_FAR, _SAME_FAR = 64, 247, 251  # Kinds of stack map frame.


class Unreadable(Exception):
    pass


def read(data: bytes) -> Class:
    try:
        return _Reader(_Cursor(data)).whole()
    except (struct.error, LookupError, ValueError, TypeError, AttributeError, RuntimeError) as error:
        raise Unreadable from error


class _Cursor:
    def __init__(self, data: bytes) -> None:
        self.data, self.position = data, 0

    def take(self, layout: str) -> tuple[Any, ...]:
        values = struct.unpack_from(f">{layout}", self.data, self.position)
        self.position += struct.calcsize(f">{layout}")
        return values

    def one(self, layout: str = "H") -> Any:
        return self.take(layout)[0]

    def table(self) -> tuple[int, ...]:
        return self.take(f"{self.one()}H")

    def part(self) -> "_Cursor":
        return _Cursor(self.one(f"{self.one('I')}s"))


class _Reader:
    def __init__(self, file: _Cursor) -> None:
        self._file = file
        self._entries: dict[int, tuple[int, tuple[Any, ...]]] = {}
        self._bootstraps: list[tuple[int, ...]] = []

    def whole(self) -> Class:
        file = self._file
        _, minor, major, count = file.take("IHHH")
        index = 1
        while index < count:
            tag = file.one("B")
            self._entries[index] = tag, file.take(f"{file.one()}s" if tag == 1 else _ENTRIES.get(tag, "HH"))
            index += 2 if tag in (Tag.LONG, Tag.DOUBLE) else 1
        access, own, parent = file.take("HHH")
        interfaces = file.table()
        # Code refers to the bootstrap methods, which come last.
        members = [(file.take("HHH"), self._attributes(file)) for _ in "fm" for _ in range(file.one())]
        attributes = self._attributes(file)
        if table := attributes.get("BootstrapMethods"):
            self._bootstraps = [(table.one(), *table.table()) for _ in range(table.one())]
        host, nest = attributes.get("NestHost"), attributes.get("NestMembers")
        return Class(
            (minor, major),
            access,
            name := self._name(own),
            self._name(parent) if parent else None,
            tuple(map(self._name, interfaces)),
            tuple(self._member(name, *each) for each in members),
            self._name(host.one()) if host else None,
            tuple(map(self._name, nest.table())) if nest else (),
        )

    def _constant(self, index: int) -> Any:
        tag, parts = self._entries[index]
        if tag == Tag.TEXT:
            return decode_modified_utf8(parts[0])
        if tag == Tag.METHOD_HANDLE:
            parts = parts[0], self._constant(parts[1])
        elif tag in (Tag.DYNAMIC, Tag.INVOKE_DYNAMIC):
            parts = tuple(map(self._constant, self._bootstraps[parts[0]])), self._constant(parts[1])
        elif tag not in NUMBERS:
            parts = tuple(map(self._constant, parts))
        return Constant(Tag(tag), parts)

    def _name(self, index: int) -> str:
        return str(self._constant(index).name)

    def _attributes(self, cursor: _Cursor) -> dict[str, _Cursor]:
        return {self._constant(cursor.one()): cursor.part() for _ in range(cursor.one())}

    def _member(self, owner: str, head: tuple[int, ...], attributes: dict[str, _Cursor]) -> Member:
        member = Member(owner, head[0], self._constant(head[1]), self._constant(head[2]))
        if value := attributes.get("ConstantValue"):
            member = replace(member, value=self._constant(value.one()))
        if marks := attributes.get("RuntimeVisibleAnnotations"):
            member = replace(member, marks=tuple(self._marks(marks)))
        if code := attributes.get("Code"):
            member = replace(member, code=self._code(code, member))
        return member

    def _marks(self, cursor: _Cursor) -> Iterator[str]:
        for _ in range(cursor.one()):
            name, elements = cursor.take("HH")
            if elements:
                return
            yield self._constant(name)

    def _code(self, cursor: _Cursor, method: Member) -> Code:
        max_stack, max_locals = cursor.take("HH")
        body, found = cursor.part(), dict[int, Instruction]()
        while (origin := body.position) < len(body.data):
            found[origin] = self._instruction(body)
        index = {origin: number for number, origin in enumerate([*found, len(body.data)])}
        handlers = tuple(
            Handler(index[start], index[stop], index[target], self._name(caught) if caught else None, target)
            for start, stop, target, caught in [cursor.take("4H") for _ in range(cursor.one())]
        )
        table = self._attributes(cursor).get("StackMapTable")
        frames = dict(self._frames(table, method.entry())) if table else {}
        instructions = tuple(
            Instruction(op, operand, tuple(index[origin + it] for it in jumps), origin, frames.get(origin))
            for origin, (op, operand, jumps, *_) in found.items()
        )
        return Code(
            instructions, handlers, max_stack, max_locals, {index[at]: it for at, it in frames.items()}
        )

    def _instruction(self, body: _Cursor) -> Instruction:
        """Its targets are still offsets from itself."""
        op = MNEMONICS[body.one("B")]
        if is_wide := op == "wide":
            op = MNEMONICS[body.one("B")]
        if op in forms.SHORT_CONSTANTS:
            return Instruction("const", forms.SHORT_CONSTANTS[op])
        if op in ("bipush", "sipush"):
            return Instruction("const", number("I", body.one("b" if op == "bipush" else "h")))
        if op.startswith("ldc"):
            return Instruction("const", self._constant(body.one("B" if op == "ldc" else "H")))
        if op in forms.ON_LOCALS:
            return Instruction(op, body.one("H" if is_wide else "B"))
        if op[:-2] in forms.ON_LOCALS:
            return Instruction(op[:-2], int(op[-1]))
        if op == "iinc":
            return Instruction(op, body.take("Hh" if is_wide else "Bb"))
        if op == "newarray":
            return Instruction(op, body.one("B"))
        if op == "multianewarray":
            return Instruction(op, (self._constant(body.one()), body.one("B")))
        if op in forms.ON_CONSTANTS:
            index, *_ = body.take("HH" if op in ("invokeinterface", "invokedynamic") else "H")
            return Instruction(op, self._constant(index))
        if op in forms.JUMPS:
            return Instruction(op, targets=body.take(forms.JUMPS[op]))
        return _switch(op, body) if op.endswith("switch") else Instruction(op)

    def _frames(self, table: _Cursor, entry: tuple[Type, ...]) -> Iterator[tuple[int, Frame]]:
        origin, variables = -1, [each for each in entry if each != TOP]
        for _ in range(table.one()):
            kind, stack = table.one("B"), []
            origin += 1 + (kind % _ONE_ITEM if kind < _ONE_ITEM_FAR else table.one())
            if kind == forms.FULL_FRAME:
                variables, stack = self._types(table, table.one()), self._types(table, table.one())
            elif kind > _SAME_FAR:
                variables = variables + self._types(table, kind - _SAME_FAR)
            elif kind > _ONE_ITEM_FAR:
                variables = variables[: len(variables) + kind - _SAME_FAR]
            elif kind >= _ONE_ITEM:
                stack = self._types(table, 1)
            yield origin, Frame(_in_slots(variables), _in_slots(stack))

    def _types(self, table: _Cursor, count: int) -> list[Type]:
        def one(tag: int) -> Type:
            if tag == forms.CLASS_TAG:
                return frozenset([self._name(table.one())])
            if tag == forms.NEW_TAG:
                return Uninitialized(table.one())
            simple: list[Type] = [*forms.FRAME_TYPES, NULL, THIS]
            return simple[tag]

        return [one(table.one("B")) for _ in range(count)]


def _switch(op: str, body: _Cursor) -> Instruction:
    body.position += -body.position % 4
    default, first = body.take("ii")
    if op == "tableswitch":
        keys = range(first, body.one("i") + 1)
        targets = body.take(f"{len(keys)}i")
        return Instruction(op, tuple(keys), (default, *targets))
    pairs = body.take(f"{2 * first}i")
    return Instruction(op, pairs[::2], (default, *pairs[1::2]))


def _in_slots(types: list[Type]) -> tuple[Type, ...]:
    return tuple(slot for each in types for slot in ([each, TOP] if each in ("J", "D") else [each]))
