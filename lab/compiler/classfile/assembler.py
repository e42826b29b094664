"""Assembles the bytecode of methods that no class file holds."""

from typing import Any

from lab.compiler.classfile.bytecode import BRANCHES, PREFIX_OF_KIND
from lab.compiler.classfile.descriptors import ANY_OBJECT, KIND_OF, class_name_of, slots
from lab.compiler.classfile.structures import Code, Constant, Instruction, MemberRef, Method

BOXES = {
    "Z": ("java/lang/Boolean", "booleanValue"),
    "B": ("java/lang/Byte", "byteValue"),
    "C": ("java/lang/Character", "charValue"),
    "S": ("java/lang/Short", "shortValue"),
    "I": ("java/lang/Integer", "intValue"),
    "J": ("java/lang/Long", "longValue"),
    "F": ("java/lang/Float", "floatValue"),
    "D": ("java/lang/Double", "doubleValue"),
}
"""By a primitive's descriptor: its box, and the method that opens it."""

PRIMITIVE_IN = {f"L{box};": primitive for primitive, (box, _) in BOXES.items()}


def _prefix(descriptor: str) -> str:
    return PREFIX_OF_KIND[KIND_OF[descriptor[0]]]


class Assembler:
    """Appends instructions to a method. The operand of a branch is the name of a label."""

    def __init__(self, method: Method) -> None:
        self.method = method
        self._instructions: list[Instruction] = []
        self._labels: dict[str, int] = {}
        self._size = 0

    def emit(self, op: str, operand: Any = None) -> None:
        # About what javac would spend, since inlining goes by size.
        size = 1 if operand is None or isinstance(operand, int) else 2 if op == "const" else 3
        self._instructions.append(Instruction(self._size, op, operand, self._size + size))
        self._size += size

    def label(self, name: str) -> None:
        self._labels[name] = self._size

    def constant(self, tag: str, value: Any) -> None:
        self.emit("const", Constant(tag, value))

    def load_argument(self, number: int) -> None:
        descriptors = self.method.argument_descriptors
        self.emit(f"{_prefix(descriptors[number])}load", slots(descriptors[:number]))

    def call(self, op: str, owner: str, name: str, descriptor: str) -> None:
        self.emit(op, MemberRef(owner, name, descriptor))

    def convert(self, source: str, target: str) -> None:
        """Drop, widen, box, unbox or cast the value on top of the stack."""
        if source == target or (target == ANY_OBJECT and source not in BOXES):
            return
        if target == "V":
            self.emit("pop2" if source in ("J", "D") else "pop")
        elif source in BOXES and target in BOXES:
            if _prefix(source) != _prefix(target):
                self.emit(f"{_prefix(source)}2{_prefix(target)}")
        elif source in BOXES:
            primitive = PRIMITIVE_IN.get(target, source)
            self.convert(source, primitive)
            box = BOXES[primitive][0]
            self.call("invokestatic", box, "valueOf", f"({primitive})L{box};")
        elif target in BOXES:
            primitive = PRIMITIVE_IN.get(source, target)
            box, opener = BOXES[primitive]
            if source not in PRIMITIVE_IN:
                box = box if target in ("Z", "C") else "java/lang/Number"
                self.emit("checkcast", box)
            self.call("invokevirtual", box, opener, f"(){primitive}")
            self.convert(primitive, target)
        else:
            self.emit("checkcast", class_name_of(target))

    def finish(self) -> Method:
        """Return what is on the stack, and give the method its code."""
        self.emit(f"{_prefix(self.method.signature.result)}return")
        instructions = {
            each.bci: each._replace(operand=self._labels[each.operand]) if each.op in BRANCHES else each
            for each in self._instructions
        }
        max_locals = slots(self.method.argument_descriptors)
        self.method.code = Code(self._size, max_locals, (), lambda: instructions)
        return self.method
