"""The runtime's side of the barriers. Nothing is ever collected, so it only records what they report."""

from functools import cached_property

from lab.compiler.model.abi import BAD_MASK, BARRIER_OPERAND, CARD_SHIFT, DIRTY, MARKING
from lab.compiler.vm.heap import Heap


class Marking:
    def __init__(self, heap: Heap) -> None:
        self._heap = heap
        self.logged: list[int] = []
        """The references that slow paths have handed over, in order."""

    @cached_property
    def cards(self) -> int:
        """Where the card table is. It has a byte for each 512 of the arena."""
        return self._heap.reserve(len(self._heap.arena) >> CARD_SHIFT)

    def turn(self, on: bool) -> None:
        """While marking is on, G1's pre-barrier logs, and ZGC finds every reference but null bad."""
        self._heap.store("Z", MARKING, on)
        self._heap.store("I", BAD_MASK, -on)

    def log_operand(self) -> None:
        self.logged.append(self._heap.load("L", BARRIER_OPERAND))

    def dirty_cards(self) -> list[int]:
        table = self._heap.arena[self.cards : self.cards + (len(self._heap.arena) >> CARD_SHIFT)]
        return [card for card, state in enumerate(table) if state == DIRTY]
