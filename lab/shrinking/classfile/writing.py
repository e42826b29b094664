"""From a Class to its file, with a constant pool of only what it uses."""

from collections.abc import Iterable, Mapping, Sequence
from struct import pack
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from mutf8 import encode_modified_utf8

from lab.checks.java.opcodes import OPCODES
from lab.shrinking.classfile import forms
from lab.shrinking.classfile.constants import NUMBERS, Constant, Tag, of_class, split
from lab.shrinking.classfile.structures import (
    NULL,
    THIS,
    Class,
    Code,
    Instruction,
    Member,
    Type,
    Uninitialized,
    slots_of,
)

_SHORT_OPS = {constant: op for op, constant in forms.SHORT_CONSTANTS.items()}


class File(NamedTuple):
    data: bytes
    offsets: Mapping[str, Sequence[int]]  # By method: where each instruction starts, and then its size.


_written: WeakKeyDictionary[Class, File] = WeakKeyDictionary()


def write(klass: Class) -> File:
    """Most classes are the same from one try to the next, so each is written once."""
    if klass not in _written:
        _written[klass] = _Writer().whole(klass)
    return _written[klass]


def _table(rows: Iterable[bytes]) -> bytes:
    listed = list(rows)
    return pack(">H", len(listed)) + b"".join(listed)


class _Writer:
    def __init__(self) -> None:
        self._indices: dict[Constant | str, int] = {}
        self._entries: list[bytes] = [b""]
        self._bootstraps: dict[bytes, int] = {}
        self._offsets: dict[str, list[int]] = {}

    def whole(self, klass: Class) -> File:
        for code in filter(None, (member.code for member in klass.members)):
            for each in code.instructions:
                if each.op == "const":  # The first entries can be loaded in fewer bytes.
                    self._constant(each.operand)
        body = pack(">H", klass.access) + self._class(klass.name) + self._class(klass.parent)
        body += _table(map(self._class, klass.interfaces))
        for methods in (False, True):
            body += _table(self._member(each) for each in klass.members if each.is_method == methods)
        body += self._attributes(
            NestHost=klass.nest_host and self._class(klass.nest_host),
            NestMembers=klass.nest_members and _table(map(self._class, klass.nest_members)),
            BootstrapMethods=self._bootstraps and _table(self._bootstraps),
        )
        head = pack(">IHHH", 0xCAFEBABE, *klass.version, len(self._entries))
        return File(head + b"".join(self._entries) + body, self._offsets)

    def _index(self, constant: Constant | str) -> bytes:
        if constant not in self._indices:
            entry = self._entry(constant)
            self._indices[constant] = len(self._entries)
            self._entries += [entry, b""] if entry[0] in (Tag.LONG, Tag.DOUBLE) else [entry]
        return pack(">H", self._indices[constant])

    def _entry(self, constant: Constant | str) -> bytes:
        if isinstance(constant, str):
            text: bytes = encode_modified_utf8(constant)
            return pack(">BH", Tag.TEXT, len(text)) + text
        tag, (first, *rest) = constant
        if tag is Tag.METHOD_HANDLE:
            first = bytes([first])
        elif tag in (Tag.DYNAMIC, Tag.INVOKE_DYNAMIC):
            row = self._index(first[0]) + _table(map(self._index, first[1:]))
            first = pack(">H", self._bootstraps.setdefault(row, len(self._bootstraps)))
        elif tag not in NUMBERS:
            first = self._index(first)
        return b"".join([bytes([tag]), first, *map(self._index, rest)])

    def _class(self, name: str | None) -> bytes:
        return self._index(of_class(name)) if name else bytes(2)

    def _attributes(self, **bodies: Any) -> bytes:
        return _table(self._index(name) + pack(">I", len(it)) + it for name, it in bodies.items() if it)

    def _member(self, member: Member) -> bytes:
        head = pack(">H", member.access) + self._index(member.name) + self._index(member.descriptor)
        return head + self._attributes(
            Code=member.code and self._code(member.id, member.code),
            ConstantValue=member.value and self._index(member.value),
            RuntimeVisibleAnnotations=member.marks
            and _table(self._index(it) + bytes(2) for it in member.marks),
        )

    def _code(self, method: str, code: Code) -> bytes:
        offsets = self._offsets[method] = [0]
        for each in code.instructions:
            offsets.append(offsets[-1] + len(self._instruction(each, offsets[-1], [0] * len(each.targets))))
        body = b"".join(
            self._instruction(each, offset, [offsets[target] - offset for target in each.targets])
            for each, offset in zip(code.instructions, offsets, strict=False)
        )
        handlers = _table(
            pack(">3H", offsets[it.start], offsets[it.stop], offsets[it.target]) + self._class(it.caught)
            for it in code.handlers
        )
        frames = self._attributes(StackMapTable=code.frames and self._frames(code, offsets))
        return pack(">HHI", code.max_stack, code.max_locals, len(body)) + body + handlers + frames

    def _instruction(self, instruction: Instruction, offset: int, jumps: list[int]) -> bytes:
        op, operand, *_ = instruction
        if op == "const":
            return self._constant(operand)
        if op in forms.ON_LOCALS:
            if f"{op}_{operand}" in OPCODES:
                return _op(f"{op}_{operand}")
            return _op(op, "B", operand) if operand < 256 else _op("wide") + _op(op, "H", operand)
        if op == "iinc":
            is_narrow = operand[0] < 256 and -128 <= operand[1] < 128
            return _op(op, "Bb", *operand) if is_narrow else _op("wide") + _op(op, "Hh", *operand)
        if op == "newarray":
            return _op(op, "B", operand)
        if op == "multianewarray":
            return _op(op, "2sB", self._index(operand[0]), operand[1])
        if op == "invokeinterface":
            return _op(op, "2sBx", self._index(operand), 1 + len(slots_of(*split(operand.descriptor)[0])))
        if op in forms.ON_CONSTANTS:
            return _op(op, "2sxx" if op == "invokedynamic" else "2s", self._index(operand))
        if op == "tableswitch":
            words = [jumps[0], operand[0], operand[-1], *jumps[1:]]
        elif op == "lookupswitch":
            words = [
                jumps[0],
                len(operand),
                *(it for pair in zip(operand, jumps[1:], strict=True) for it in pair),
            ]
        else:
            return _op(op, forms.JUMPS.get(op, ""), *jumps)
        return _op(op, f"{-(offset + 1) % 4}x{len(words)}i", *words)

    def _constant(self, constant: Constant | None) -> bytes:
        if constant in _SHORT_OPS:
            return _op(_SHORT_OPS[constant])
        assert constant
        if constant.tag is Tag.INT and -(2**15) <= (value := constant.value) < 2**15:
            return _op("bipush", "b", value) if -128 <= value < 128 else _op("sipush", "h", value)
        index = self._index(constant)
        if constant.descriptor in ("J", "D"):
            return _op("ldc2_w") + index
        return _op("ldc_w") + index if index[0] else _op("ldc") + index[1:]

    def _frames(self, code: Code, offsets: Sequence[int]) -> bytes:
        made_at = {each.origin: offset for each, offset in zip(code.instructions, offsets, strict=False)}

        def written(type: Type) -> bytes:
            if type in (NULL, THIS):
                return bytes([forms.NULL_TAG if type == NULL else forms.THIS_TAG])
            if isinstance(type, Uninitialized):
                return pack(">BH", forms.NEW_TAG, made_at[type.origin])
            if isinstance(type, str):
                return bytes([forms.FRAME_TYPES.index(type)])
            [name] = type
            return bytes([forms.CLASS_TAG]) + self._class(name)

        def listed(slots: Sequence[Type]) -> bytes:
            return _table(
                written(it)
                for before, it in zip([None, *slots], slots, strict=False)
                if before not in ("J", "D")
            )

        rows, last = [], -1
        for index, (variables, stack) in sorted(code.frames.items()):
            rows.append(
                pack(">BH", forms.FULL_FRAME, offsets[index] - last - 1) + listed(variables) + listed(stack)
            )
            last = offsets[index]
        return _table(rows)


def _op(name: str, layout: str = "", *operands: object) -> bytes:
    return pack(f">B{layout}", OPCODES[name], *operands)
