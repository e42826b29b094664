"""Installs compiled code: resolves its symbols, and keeps the cells and tables through which it is called."""

from dataclasses import dataclass, field

from lab.compiler.classfile.structures import Method
from lab.compiler.errors import InputError
from lab.compiler.model.abi import CompiledCode, DebugInfo, Site, Symbol
from lab.compiler.model.classes import Klass
from lab.compiler.vm.compiled.marking import Marking
from lab.compiler.vm.compiled.processor import Processor
from lab.compiler.vm.vm import VM

MAX_CLASSES = 4096
"""The length of the tables that a class id indexes."""


@dataclass(eq=False)
class Installed:
    method: Method
    osr_bci: int | None
    code: CompiledCode
    frame_size: int
    estimates: list[float]
    awaited: list[Klass]
    """Once one of these is initialized, compiling again gives faster code."""
    entry: int = 0
    counters: int = 0
    cells: list[int] = field(default_factory=list)
    """Those that lead here."""
    traps_taken: dict[Site, DebugInfo] = field(default_factory=dict)


class CodeCache:
    """Code is never freed, so a frame can outlive the discarding of its code."""

    def __init__(self, vm: VM, processor: Processor) -> None:
        self.vm, self.processor = vm, processor
        self.marking = Marking(vm.heap)
        self.installed: list[Installed] = []
        self.current: dict[tuple[Method, int | None], Installed] = {}
        self.sites: dict[int, tuple[Site, Installed]] = {}
        """By return address."""
        self._tables: dict[Symbol, int] = {}
        self._subtype_tables: dict[Klass, int] = {}
        self._element_subtypes = vm.heap.reserve(4 * MAX_CLASSES)
        vm.watch_class_ids(self._on_new_class)

    def install(self, new: Installed) -> None:
        code = bytearray(new.code.code)
        new.counters = self.vm.heap.reserve(8 * len(new.code.instruction_counts))
        jump_tables: dict[int, tuple[int, ...]] = {}
        for offset, symbol in new.code.relocations:
            if symbol.kind == "cases":
                number = self.vm.heap.reserve(8 * len(symbol.target))
                jump_tables[number] = symbol.target
            elif symbol.kind == "counter":
                number = new.counters + 8 * symbol.target
            else:
                number = self.resolve(symbol)
            code[offset : offset + 4] = (
                int.from_bytes(code[offset : offset + 4], "little") + number
            ).to_bytes(4, "little")
        new.entry = self.processor.install(bytes(code))
        for table, cases in jump_tables.items():
            for index, offset in enumerate(cases):
                self.processor.set_cell(table + 8 * index, new.entry + offset)
        self.sites |= {new.entry + offset: (site, new) for offset, site in new.code.sites.items()}
        self.installed.append(new)
        self.current[new.method, new.osr_bci] = new

    def link(self, cell: int, target: Installed) -> None:
        """From now on, calls through the cell stay in compiled code."""
        self.processor.set_cell(cell, target.entry)
        target.cells.append(cell)

    def discard(self, old: Installed) -> bool:
        """Return whether the code was still in use."""
        if self.current.get((old.method, old.osr_bci)) is not old:
            return False
        del self.current[old.method, old.osr_bci]
        for cell in old.cells:
            self.processor.set_cell(cell, self.processor.exit_stub)
        return True

    def counts(self, installed: Installed) -> list[int]:
        first = installed.counters // 8
        return list(self.vm.heap.views["J"][first : first + len(installed.code.instruction_counts)])

    def resolve(self, symbol: Symbol) -> int:
        vm = self.vm
        match symbol.kind:
            case "entry" | "dispatch":
                return self._cells(symbol, 1 if symbol.kind == "entry" else MAX_CLASSES)
            case "subtypes":
                return self._subtypes(symbol.target)
            case "element_subtypes":
                return self._element_subtypes
            case "cards":
                return self.marking.cards
            case "string":
                return vm.intern(symbol.target)
        return {"class_id": vm.class_id, "mirror": vm.mirror, "statics": vm.statics}[symbol.kind](
            symbol.target
        )

    def _cells(self, symbol: Symbol, count: int) -> int:
        """Each starts at the exit stub, so the first call through it asks the runtime."""
        if symbol not in self._tables:
            start = self._tables[symbol] = self.vm.heap.reserve(8 * count)
            self.vm.heap.arena[start : start + 8 * count] = (
                self.processor.exit_stub.to_bytes(8, "little") * count
            )
        return self._tables[symbol]

    def _subtypes(self, parent: Klass) -> int:
        if parent not in self._subtype_tables:
            table = self._subtype_tables[parent] = self.vm.heap.reserve(MAX_CLASSES)
            for class_id, klass in self.vm.classes.items():
                self.vm.heap.arena[table + class_id] = klass.is_subtype_of(parent)
        return self._subtype_tables[parent]

    def _on_new_class(self, class_id: int, klass: Klass) -> None:
        if class_id >= MAX_CLASSES:
            raise InputError(
                f"the program makes objects of more than {MAX_CLASSES} classes: run it with -Xint"
            )
        for parent, table in self._subtype_tables.items():
            self.vm.heap.arena[table + class_id] = klass.is_subtype_of(parent)
        if klass.element:
            self.vm.heap.store("L", self._element_subtypes + 4 * class_id, self._subtypes(klass.element))
