"""The invoke bytecodes: finding the callee, guessing the receiver's class, then inlining or calling."""

from contextlib import suppress

from lab.compiler.classfile.bytecode import INVOKES
from lab.compiler.classfile.descriptors import kinds_of, signature
from lab.compiler.classfile.structures import ABSTRACT, FINAL, PRIVATE, Instruction, Method
from lab.compiler.frontend.builder import Builder, PathEnds
from lab.compiler.frontend.inlining import should_inline
from lab.compiler.frontend.intrinsics import USUAL_RECEIVERS, intrinsic_for
from lab.compiler.frontend.operators import Handler
from lab.compiler.frontend.paths import Path, merge
from lab.compiler.ir.conditions import InstanceOf
from lab.compiler.ir.node import Node
from lab.compiler.ir.types import Nullness, instance_of
from lab.compiler.model.classes import Klass

MAJOR_RECEIVER_SHARE = 0.9


def _invoke(b: Builder, instruction: Instruction) -> None:
    op, reference = instruction.op, instruction.operand
    has_receiver = op not in ("invokestatic", "invokedynamic")
    parameters, result = signature(reference.descriptor)
    arguments = b.pop_all("A" * has_receiver + kinds_of(parameters))
    method = _resolved(b, instruction)
    if (
        method is None
        or method.is_static == has_receiver
        or (method.is_static and not b.is_ready(b.hierarchy.require(method.owner)))
    ):
        if method:
            is_linked = method.is_static != has_receiver
            b.note_call(method, "its class is not initialized" if is_linked else "cannot be linked")
        b.push(b.interpret(arguments, result))
        return
    if has_receiver:
        arguments[0] = b.not_null(arguments[0])
    if op in ("invokevirtual", "invokeinterface") and not _cannot_be_overridden(b, method):
        _call_virtually(b, method, arguments)
    else:
        _call_directly(b, method, arguments)


def _resolved(b: Builder, instruction: Instruction) -> Method | None:
    if instruction.op == "invokedynamic":
        return b.hierarchy.call_site_target(b.method, instruction)
    if instruction.op == "invokespecial":
        return b.hierarchy.special_target(b.method, instruction.operand)
    return b.hierarchy.method(instruction.operand)


def _cannot_be_overridden(b: Builder, method: Method) -> bool:
    return bool(method.access & (FINAL | PRIVATE)) or b.hierarchy.require(method.owner).is_leaf


def _call_directly(b: Builder, method: Method, arguments: list[Node]) -> None:
    if intrinsic := intrinsic_for(b, method):
        b.note_call(method, "intrinsic", inlined=True)
        b.push(intrinsic(b, method, arguments))
    elif should_inline(b, method):
        b.push(b.parse.inline(b, method, arguments))
    else:
        b.push(b.call(method, arguments))


def _selected(klass: Klass | None, method: Method) -> Method | None:
    target = klass.select(method) if klass and not klass.missing else None
    return target if target and not target.access & ABSTRACT else None


def _call_virtually(b: Builder, method: Method, arguments: list[Node]) -> None:
    receiver = arguments[0]
    if receiver.type.exact and (target := _selected(receiver.type.klass, method)):
        _call_directly(b, target, arguments)
        return

    guesses, rest = _likely_receivers(b, method)
    is_complete = not rest and b.may_speculate("class_check")
    finished: list[Path] = []

    def call_on(path: Path | None, klass: Klass | None, target: Method) -> None:
        with suppress(PathEnds):
            b.resume(path)
            if klass:
                known = b.cast(b.path, receiver, instance_of(klass, Nullness.NEVER, exact=True))
                _call_directly(b, target, [known, *arguments[1:]])
            else:
                b.note_call(target, "virtual, for other receivers" if guesses else _why_no_guess(b))
                b.push(b.call(target, arguments, is_virtual=True))
            finished.append(b.path)

    matched: Path | None
    untested: Path | None = b.path
    with suppress(PathEnds):
        for number, (klass, target, count) in enumerate(guesses, start=1):
            b.resume(untested)
            is_exactly = b.graph.add(InstanceOf(receiver, klass, exact=True))
            if is_complete and number == len(guesses):
                b.guard(is_exactly, True, "class_check")
                matched, untested = b.path, None
            else:
                later = sum(guess[2] for guess in guesses[number:]) + rest
                matched, untested = b.branch(is_exactly, count / (count + max(later, 1)))
            call_on(matched, klass, target)
        call_on(untested, None, method)
    b.resume(merge(b.graph, finished) if finished else None)


def _why_no_guess(b: Builder) -> str:
    if not b.flags.UseTypeProfile:
        return "virtual, under -XX:-UseTypeProfile"
    return "virtual, with no usual receiver" if b.mature_profile else "virtual, with no mature profile"


def _likely_receivers(b: Builder, method: Method) -> tuple[list[tuple[Klass, Method, int]], int]:
    """The classes worth a test, with their methods and counts, and the count of all other receivers."""
    if not (b.mature_profile and b.flags.UseTypeProfile):
        name = USUAL_RECEIVERS.get((method.owner, method.name))
        usual = b.hierarchy.find(name) if name else None
        target = _selected(usual, method)
        return [(usual, target, 9)] if usual and target else [], 1
    seen, others = b.mature_profile.types_at(b.instruction.bci)
    total = others + sum(count for _, count in seen)
    guesses = [
        (klass, target, count)
        for name, count in seen
        if (klass := b.hierarchy.find(name)) and (target := _selected(klass, method))
    ]
    if others or len(guesses) < len(seen) or len(guesses) > 2:
        guesses = [guess for guess in guesses if guess[2] >= MAJOR_RECEIVER_SHARE * total]
    return guesses, total - sum(count for _, _, count in guesses)


HANDLERS: dict[str, Handler] = dict.fromkeys(INVOKES, _invoke)
