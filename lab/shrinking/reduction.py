"""The search: take any smaller program that still fails, with the coarsest cuts first."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from hashlib import sha256
from itertools import islice

from lab.shrinking import cuts, editing, linking
from lab.shrinking.classfile.structures import Member
from lab.shrinking.classfile.writing import write
from lab.shrinking.cuts import Cut
from lab.shrinking.effects import Unverifiable
from lab.shrinking.linking import Classes
from lab.shrinking.verifying import Flow


def bytecode(classes: Classes) -> int:
    return sum(offsets[-1] for each in classes.values() for offsets in write(each).offsets.values())


class Reduction:
    """`fails` is asked only about programs smaller than the last that failed. It may raise, to stop."""

    def __init__(
        self, start: Classes, root: str, guilty: Collection[str], fails: Callable[[Classes], bool]
    ) -> None:
        self.best = start
        self._root, self._guilty, self._fails = root, guilty, fails
        self._weight = _weight(start)
        self._passed: set[bytes] = set()

    def run(self) -> None:
        while self._gains(self._coarsely, partial(self._finely, self._own)) or self._gains(
            partial(self._finely, self._all)
        ):
            pass

    def _gains(self, *steps: Callable[[], None]) -> bool:
        before = self._weight
        for step in steps:
            step()
            self._drop_unneeded()
        return self._weight < before

    def _coarsely(self) -> None:
        self._drop_unneeded()
        self._cut(self._root, cuts.bounds)
        self._stub_methods()
        for cut in cuts.COARSE:
            before = self._weight
            for method in self._all():
                self._cut(method, cut)
            if self._weight < before:
                self._drop_unneeded()

    def _finely(self, methods: Callable[[], list[str]]) -> None:
        for cut in cuts.FINE:
            for method in methods():
                self._cut(method, cut)

    def _own(self) -> list[str]:
        return list(linking.methods_in(linking.needed(self.best.get, self._guilty)))

    def _all(self) -> list[str]:
        """The entry comes first, since each cut there makes every later try quicker."""
        methods = linking.methods_in(self.best)
        return [each for each in dict.fromkeys([self._root, *self._own(), *methods]) if each in methods]

    def _drop_unneeded(self) -> None:
        classes = self.best
        linked = set(linking.roots_in(linking.needed(classes.get, [self._root])))
        spare = [each for each in linking.roots_in(classes) if each not in linked]
        _fewest(spare, lambda kept: self._try(linking.needed(classes.get, [self._root, *kept])))

    def _stub_methods(self) -> None:
        classes, methods = self.best, linking.methods_in(self.best)
        others = [each for each in methods if each != self._root and each not in self._guilty]

        def try_with(kept: Collection[str]) -> bool:
            stubs = (editing.stub(methods[each]) for each in set(others).difference(kept))
            return self._try(linking.with_methods(classes, stubs))

        _fewest(others, try_with)
        self._drop_unneeded()

    def _cut(self, method_id: str, cut: Cut) -> None:
        """After an edit that works, go on from the same place in the new list of edits."""
        if not (method := linking.methods_in(self.best).get(method_id)):
            return
        has_frames, done = self.best[method.owner].has_frames, 0
        try:
            flow = editing.start(method, has_frames)
        except Unverifiable:
            return
        while edits := list(islice(cut(flow), done, None)):
            for edit in edits:
                with suppress(Unverifiable):
                    edited = editing.apply(flow, edit, has_frames)
                    if _stuck(edited) <= _stuck(flow) and self._try_method(edited):
                        flow = editing.start(_finished(edited), has_frames)
                        break
                done += 1

    def _try_method(self, flow: Flow) -> bool:
        return self._try(linking.with_methods(self.best, [_finished(flow)]))

    def _try(self, classes: Classes) -> bool:
        if (weight := _weight(classes)) >= self._weight:
            return False
        digest = sha256(b"".join(write(each).data for each in classes.values())).digest()
        if digest in self._passed or not self._fails(classes):
            self._passed.add(digest)
            return False
        self.best, self._weight = classes, weight
        return True


def _finished(flow: Flow) -> Member:
    return replace(flow.method, code=flow.annotated())


def _weight(classes: Classes) -> tuple[int, int]:
    handlers = sum(len(it.code.handlers) for each in classes.values() for it in each.members if it.code)
    return bytecode(classes), handlers + len(classes) + sum(len(each.members) for each in classes.values())


def _stuck(flow: Flow) -> bool:
    """Whether it has a loop with no way out. To run that would cost a whole timeout."""
    free: set[int] = set()
    while True:
        before = len(free)
        for index in sorted(flow.frames, reverse=True):
            if not (ways := set(flow.successors(index))) or ways & free:
                free.add(index)
        if len(free) == before:
            return len(free) < len(flow.frames)


def _fewest(items: Sequence[str], works: Callable[[Sequence[str]], bool]) -> None:
    """Delta debugging: try without all, then without each half, and so on."""
    size = len(items)
    while size:
        start = 0
        while start < len(items):
            if works(fewer := [*items[:start], *items[start + size :]]):
                items = fewer
            else:
                start += size
        size = min(size // 2, len(items))
