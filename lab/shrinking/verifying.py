"""Keeps edited code acceptable to the JVM's verifier, and works out its stack maps.

It needs no class hierarchy, of which a corpus has only a part. The code that was read is taken to be right.
So an instruction accepts what it was given there, and a class is assignable to whatever the stack maps
there widened it to.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from heapq import heappop, heappush

from lab.checks.java.opcodes import ENDINGS
from lab.shrinking import effects
from lab.shrinking.classfile.constants import OBJECT, class_of
from lab.shrinking.classfile.structures import THIS, TOP, Code, Frame, Instruction, Member, Type
from lab.shrinking.effects import Unverifiable

_THROWABLE = "java/lang/Throwable"


class Flow:
    """The frame before each instruction that can be reached. It raises Unverifiable."""

    def __init__(self, method: Member, has_frames: bool, *, is_original: bool = False) -> None:
        assert method.code
        self.method, self.code = method, method.code
        self.frames: dict[int, Frame] = {}
        self._has_frames, self._is_original = has_frames, is_original
        self._widenings = set(self.code.widenings)
        self._taken: dict[int, tuple[Type, ...]] = {}
        self._pending: list[int] = []
        self._joins = {target for each in self.code.instructions for target in each.targets}
        self._joins |= {handler.target for handler in self.code.handlers}
        self._reach(0, self._padded(Frame(method.entry())))
        while self._pending:
            self._visit(heappop(self._pending))

    def annotated(self) -> Code:
        """With what edits must keep to, and what its file must declare."""
        instructions = (
            it._replace(takes=it.takes or self._taken.get(n)) for n, it in enumerate(self.code.instructions)
        )
        return replace(
            self.code,
            instructions=tuple(instructions),
            max_stack=max(len(frame.stack) for frame in self.frames.values()),
            frames={n: it for n, it in self.frames.items() if n in self._joins and self._has_frames},
            widenings=frozenset(self._widenings),
        )

    def fits(self, given: Type, wanted: Type) -> bool:
        if isinstance(given, frozenset) and isinstance(wanted, frozenset):
            return all(_supertypes(name, self.code.widenings) & wanted for name in given)
        return given == wanted

    def successors(self, index: int) -> Iterator[int]:
        """Exceptions apart."""
        instruction = self.code.instructions[index]
        yield from instruction.targets
        yield from [index + 1] * (instruction.op not in ENDINGS)

    def _visit(self, index: int) -> None:
        instruction, frame = self.code.instructions[index], self.frames[index]
        taken, after = effects.step(instruction, frame, self.method.owner)
        if instruction.takes and not all(map(self.fits, taken, instruction.takes)):
            raise Unverifiable
        if instruction.op == "return" and THIS in frame.locals:
            raise Unverifiable
        self._taken[index] = taken
        for handler in self.code.handlers:
            if handler.start <= index < handler.stop:
                self._reach(handler.target, Frame(frame.locals, (frozenset([handler.caught or _THROWABLE]),)))
        for successor in self.successors(index):
            self._reach(successor, after)

    def _reach(self, index: int, frame: Frame) -> None:
        if index == len(self.code.instructions):
            raise Unverifiable
        instruction, known = self.code.instructions[index], self.frames.get(index)
        if self._is_original and instruction.declared:
            frame = self._widened(frame, self._padded(instruction.declared))
        elif known and index in self._joins:
            frame = self._merged(known, frame, instruction)
        if frame != known:
            self.frames[index] = frame
            if index not in self._pending:
                heappush(self._pending, index)

    def _padded(self, frame: Frame) -> Frame:
        return frame._replace(locals=frame.locals + (TOP,) * (self.code.max_locals - len(frame.locals)))

    def _widened(self, frame: Frame, declared: Frame) -> Frame:
        for given, wanted in zip(frame.locals + frame.stack, declared.locals + declared.stack, strict=False):
            if isinstance(given, frozenset) and isinstance(wanted, frozenset):
                self._widenings |= {pair for a in given for b in wanted for pair in _with_elements(a, b)}
        return declared

    def _merged(self, known: Frame, frame: Frame, at: Instruction) -> Frame:
        if len(known.stack) != len(frame.stack) or (THIS in known.locals) != (THIS in frame.locals):
            raise Unverifiable
        declared = at.declared or Frame(())
        hints = {name for it in declared.locals + declared.stack if isinstance(it, frozenset) for name in it}
        variables, stack = (
            tuple(a if a == b else self._common(a, b, hints) for a, b in zip(*pair, strict=True))
            for pair in zip(known, frame, strict=True)
        )
        if stack.count(TOP) > min(known.stack.count(TOP), frame.stack.count(TOP)):
            raise Unverifiable
        return Frame(variables, stack)

    def _common(self, a: Type, b: Type, hints: set[str]) -> Type:
        if not (isinstance(a, frozenset) and isinstance(b, frozenset)):
            return TOP
        if not self._has_frames:  # The verifier finds the common superclass itself.
            return a | b
        if self.fits(b, a) or self.fits(a, b):
            return a if self.fits(b, a) else b
        widenings = self.code.widenings
        shared = frozenset.intersection(*(_supertypes(name, widenings) for name in a | b))
        return frozenset([max(shared, key=lambda it: (len(_supertypes(it, widenings)), it in hints, it))])


@lru_cache(maxsize=4096)
def _supertypes(name: str, widenings: frozenset[tuple[str, str]]) -> frozenset[str]:
    found = {name}
    while more := {wider for narrower, wider in widenings if narrower in found} - found:
        found |= more
    return frozenset(found | {OBJECT})


def _with_elements(narrower: str, wider: str) -> Iterator[tuple[str, str]]:
    if narrower != wider != OBJECT:
        yield narrower, wider
        if narrower[0] == wider[0] == "[":
            yield from _with_elements(class_of(narrower[1:]), class_of(wider[1:]))
