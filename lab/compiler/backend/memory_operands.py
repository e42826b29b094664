"""Lets an instruction read its operand from memory, or update it there.

    mov t, [p + 12];  add s, t                        →      add s, [p + 12]
    mov t, [p + 12];  add t, 1;  mov [p + 12], t      →      add [p + 12], 1

The load then happens later than code motion had it, so no store, call or guard may lie in between.
"""

from lab.compiler.backend.mach import MachGraph, MachNode
from lab.compiler.backend.x86.integers import Arithmetic
from lab.compiler.backend.x86.memory import Access, MachLoad, MachStore, MayReadMemory, UpdateMemory


def fold_loads(mach: MachGraph) -> None:
    for index, code in enumerate(mach.code):
        if loads := [node for node in code if type(node) is MachLoad and _is_foldable(node)]:
            mach.code[index] = _Folding(mach, code).run(loads)


def _is_foldable(load: MachLoad) -> bool:
    """A narrow one has to extend its value."""
    return load.mode.letter in "IJFDL" and not (load.is_fixed or load.barrier)


class _Folding:
    def __init__(self, mach: MachGraph, code: list[MachNode]) -> None:
        self.mach, self.code = mach, code
        self.replaced: dict[MachNode, MachNode | None] = {}
        self.stretch: dict[object, int] = {}
        """How many fixed nodes come before each node."""
        fixed = 0
        for node in code:
            self.stretch[node] = fixed
            fixed += node.is_fixed

    def run(self, loads: list[MachLoad]) -> list[MachNode]:
        for load in [load for load in loads if not self._update_in_place(load)]:
            self._read_in_place(load)
        return [kept for node in self.code if (kept := self.replaced.get(node, node))]

    def _only_user(self, value: MachNode) -> MachNode | None:
        """If nothing that is fixed comes between the two."""
        if len(value.uses) != 1:
            return None
        ((user, count),) = value.uses.items()
        assert isinstance(user, MachNode)
        return user if count == 1 and self.stretch.get(user) == self.stretch[value] else None

    def _read_in_place(self, load: MachLoad) -> None:
        user = self._only_user(load)
        if not (isinstance(user, MayReadMemory) and user.can_read_memory and not user.source):
            return
        if load not in user.operands or (user.operands[-1] is not load and not user.swap_operands()):
            return
        user.set_operands([*user.operands[:-1], *load.operands])
        user.read_from(load)
        self._remove(load)

    def _update_in_place(self, load: MachLoad) -> bool:
        change = self._only_user(load)
        store = self._only_user(change) if type(change) is Arithmetic else None
        if not (type(change) is Arithmetic and type(store) is MachStore and _same_place(load, store)):
            return False
        if change.operands[0] is not load and not change.swap_operands():
            return False
        update = UpdateMemory(change.operation, store.label, store.mode, change.number or change.operands[1])
        update.inputs[: len(store.mode.operands)] = load.operands
        update.is_fixed = True
        self._remove(load, change, store)
        self.replaced[store] = self.mach.derive(update, store, store.block)
        return True

    def _remove(self, *nodes: MachNode) -> None:
        for node in nodes:
            node.set_operands([])
            self.replaced[node] = None


def _same_place(a: Access, b: Access) -> bool:
    return a.place() == b.place() and a.mode.letter == b.mode.letter
