"""The message of a NullPointerException, which says what failed and what was null (JEP 358)."""

from struct import iter_unpack

from lab.compiler.classfile.attributes import Attributes
from lab.compiler.classfile.bytecode import BRANCHES, INVOKES, KIND_OF_PREFIX, RETURNS, SHUFFLES, successors
from lab.compiler.classfile.descriptors import SLOTS, signature, slots
from lab.compiler.classfile.structures import Instruction, MemberRef, Method
from lab.compiler.vm.objects import type_name

_ELEMENTS = dict(
    zip(
        "ilfdabcs", ["int", "long", "float", "double", "object", "byte/boolean", "char", "short"], strict=True
    )
)
_ACTIONS = {
    "arraylength": "read the array length",
    "athrow": "throw exception",
    "monitorenter": "enter synchronized block",
    "monitorexit": "exit synchronized block",
}
_MAX_DETAIL = 5

_Sources = tuple[int | None, ...]
"""For each slot of the stack, the instruction that filled it, or None where paths disagree."""


def null_message(method: Method, bci: int, attributes: Attributes) -> str | None:
    """None where the program made the exception itself."""
    assert method.code
    instruction = method.code.instructions[bci]
    if not (action := _action(instruction)):
        return None
    describer = _Describer(method, attributes)
    depth = _effect(instruction)[0]
    if not (cause := describer.slot(bci, depth, _MAX_DETAIL)):
        return f"Cannot {action}"
    source = describer.source(bci, depth)
    returned = "the return value of " if source and source.op in INVOKES else ""
    return f'Cannot {action} because {returned}"{cause}" is null'


def _is_element(op: str, verb: str) -> bool:
    return op[1:] == f"a{verb}"


def _action(instruction: Instruction) -> str | None:
    _, op, operand, _ = instruction
    if op in ("getfield", "putfield"):
        return f'{"read" if op == "getfield" else "assign"} field "{operand.name}"'
    if op in ("invokevirtual", "invokeinterface", "invokespecial") and operand.name != "<init>":
        return f'invoke "{_method_text(operand)}"'
    if _is_element(op, "load") or _is_element(op, "store"):
        return f"{'load from' if op.endswith('load') else 'store to'} {_ELEMENTS[op[0]]} array"
    return _ACTIONS.get(op)


def _class_text(name: str) -> str:
    is_short = name in ("java/lang/Object", "java/lang/String")
    return name.removeprefix("java/lang/") if is_short else name.replace("/", ".")


def _method_text(method: MemberRef) -> str:
    def type_text(descriptor: str) -> str:
        name = type_name(descriptor.lstrip("["))
        # HotSpot shortens whatever starts with one of these names, and so StringBuilder too.
        is_short = name.startswith(("java.lang.Object", "java.lang.String"))
        return (name.removeprefix("java.lang.") if is_short else name) + "[]" * descriptor.count("[")

    parameters = ", ".join(map(type_text, signature(method.descriptor).parameters))
    return f"{_class_text(method.owner)}.{method.name}({parameters})"


def _effect(instruction: Instruction) -> tuple[int, int]:
    """How many slots of the stack it takes, and how many it gives. Not for the shuffles."""
    _, op, operand, _ = instruction
    size = SLOTS[KIND_OF_PREFIX.get(op[0], "I")]
    if op in INVOKES:
        parameters, result = signature(operand.descriptor)
        return slots(parameters) + (op not in ("invokestatic", "invokedynamic")), slots([result])
    if op in ("getfield", "putfield", "getstatic", "putstatic"):
        receiver, value = int(op.endswith("field")), slots([operand.descriptor])
        return (receiver, value) if op.startswith("get") else (receiver + value, 0)
    if op == "const":
        return 0, 1 + (operand.tag in ("J", "D"))
    if op == "multianewarray":
        return operand[1], 1
    if op in BRANCHES:
        return 1 + ("cmp" in op), 0
    if op in RETURNS or op in ("goto", "iinc", "ret", "checkcast"):
        return 0, 0
    if op in ("switch", "athrow", "monitorenter", "monitorexit"):
        return 1, 0
    if op in ("new", "jsr", "newarray", "arraylength", "instanceof"):
        return int(op not in ("new", "jsr")), 1
    if op[1] == "2":
        return size, SLOTS[KIND_OF_PREFIX[op[2]]]
    by_verb = {
        "load": (0, size),
        "store": (size, 0),
        "aload": (2, size),
        "astore": (2 + size, 0),
        "neg": (size, size),
    }
    by_verb |= dict.fromkeys(["shl", "shr", "ushr"], (size + 1, size))
    return by_verb.get(op[1:], (2 * size, 1 if "cmp" in op else size))


class _Describer:
    def __init__(self, method: Method, attributes: Attributes) -> None:
        assert method.code
        self._method, self._attributes, self._instructions = method, attributes, method.code.instructions
        self._stacks: dict[int, _Sources] = {0: ()} | {each.bci: (None,) for each in method.code.handlers}
        pending = list(self._stacks)
        while pending:
            instruction = self._instructions[pending.pop()]
            after = _after(instruction, self._stacks[instruction.bci])
            for target in successors(instruction):
                known = self._stacks.get(target)
                merged = tuple(a if a == b else None for a, b in zip(known or after, after, strict=False))
                if merged != known:
                    self._stacks[target] = merged
                    pending.append(target)

    def source(self, bci: int, depth: int) -> Instruction | None:
        """What made the value that is `depth` slots down the stack before an instruction."""
        stack = self._stacks.get(bci, ())
        made_at = stack[-depth] if depth <= len(stack) else None
        return None if made_at is None else self._instructions[made_at]

    def slot(self, bci: int, depth: int, detail: int) -> str | None:
        if not detail or not (source := self.source(bci, depth)):
            return None
        at, op, operand, _ = source
        if op in ("iload", "aload"):
            return self._local(at, operand, bci)
        if op == "const" and operand.tag in ("Null", "I"):
            return "null" if operand.tag == "Null" else str(operand.value)
        if op in ("iaload", "aaload"):
            return f"{self.slot(at, 2, detail - 1) or '...'}[{self.slot(at, 1, detail) or '...'}]"
        if op == "getstatic":
            return f"{_class_text(operand.owner)}.{operand.name}"
        if op == "getfield":
            return ".".join(filter(None, [self.slot(at, 1, detail - 1), operand.name]))
        return _method_text(operand) if op in INVOKES and op != "invokedynamic" else None

    def _local(self, bci: int, index: int, used_at: int) -> str:
        method = self._method
        table = self._attributes.of_code(method.name, method.descriptor).get("LocalVariableTable", b"")
        for start, length, name, _, slot in iter_unpack(">5H", table[2:]):
            if slot == index and start <= bci <= start + length:
                return self._attributes.pool.text(name)
        is_reassigned = any(
            each.op[1:] == "store" and each.operand == index and each.bci < used_at
            for each in self._instructions.values()
        )
        descriptors = () if is_reassigned else method.argument_descriptors
        firsts = [slots(descriptors[:number]) for number in range(len(descriptors))]
        if index not in firsts:
            return f"<local{index}>"
        number = firsts.index(index) + method.is_static
        return f"<parameter{number}>" if number else "this"


def _after(instruction: Instruction, stack: _Sources) -> _Sources:
    if instruction.op in SHUFFLES:
        taken, order = SHUFFLES[instruction.op]
        base = len(stack) - taken
        return stack[:base] + tuple(stack[base + position] for position in order)
    taken, given = _effect(instruction)
    return stack[: len(stack) - taken] + (instruction.bci,) * given
