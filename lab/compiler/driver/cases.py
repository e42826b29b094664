"""The cases in a set of classes: listing them, compiling one, and reporting what was measured."""

import hashlib
import re
import traceback
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from lab.compiler.classfile.classpath import ClassPath, Skipped
from lab.compiler.classfile.structures import ClassFile, Code, Method
from lab.compiler.driver.pipeline import Compilation, case_name
from lab.compiler.errors import Bailout, ClassFormatError, InputError
from lab.compiler.flags import Flags
from lab.compiler.frontend.blocks import loop_entries
from lab.compiler.ir.control import Region
from lab.compiler.model.context import Context
from lab.compiler.model.hierarchy import Hierarchy
from lab.compiler.model.profiles import Profiles
from lab.compiler.vm import class_library

MEASURING_FLAGS = ("-XX:VerifyIterativeGVN=1111",)
"""A patch's own flags come after these."""

_CASE = re.compile(r"(?P<method>(?P<owner>[^.]+)\..+?)(?:@(?P<bci>\d+))?", re.DOTALL)

Report = dict[str, Any]


class Case(NamedTuple):
    method: Method
    osr_bci: int | None = None

    @property
    def name(self) -> str:
        return case_name(self.method, self.osr_bci)


class Cases:
    def __init__(
        self,
        classes: Sequence[Path],
        dependencies: Sequence[Path],
        flags: Flags,
        profiles: Profiles,
        jdk: Path | None = None,
    ) -> None:
        self.library = class_library(jdk)
        self.class_paths = ClassPath(classes), ClassPath(dependencies)
        # The library comes last, so that a JDK's own classes can be measured.
        self.context = Context(Hierarchy(*self.class_paths, self.library), profiles, flags)

    def all(self, osr: bool = False) -> Iterator[Case | Skipped]:
        for file in self.class_paths[0].classes():
            if isinstance(file, Skipped):
                yield file
                continue
            for method in file.methods.values():
                if method.code and not self.context.profiles.never_ran(method):
                    yield Case(method)
                    yield from (Case(method, bci) for bci in (loop_entries(method.code) if osr else ()))

    def named(self, name: str) -> Case:
        return find_case(name, self.class_paths[0].find)

    def compilation(self, case: Case) -> Compilation:
        return Compilation(self.context, case.method, case.osr_bci)

    def measure(self, case: Case) -> Report:
        compilation = self.compilation(case)
        try:
            compilation.run()
        except (Bailout, ClassFormatError) as refusal:
            return failure(case.name, "bailout", str(refusal))
        except Exception:
            return failure(case.name, "crash", f"in {compilation.phase}:\n{traceback.format_exc()}")
        report = {"case": case.name, "status": "ok", "reason": None, "code_hash": compilation.code_hash()}
        metrics, flow = _metrics(compilation), flow_with_code(compilation)
        compilation.dismantle()
        return report | {"metrics": metrics | {"compile_time": compilation.seconds}, "flow": flow}


def find_case(name: str, find_class: Callable[[str], ClassFile | None]) -> Case:
    parts = _CASE.fullmatch(name)
    file = find_class(parts["owner"]) if parts else None
    for method in file.methods.values() if file else ():
        if parts and method.code and method.id == parts["method"]:
            bci = int(parts["bci"]) if parts["bci"] else None
            if bci is None or bci in loop_entries(method.code):
                return Case(method, bci)
    raise InputError(f"there is no case {name}")


def failure(case: str, status: str, reason: str) -> Report:
    return {"case": case, "status": status, "reason": reason, "code_hash": None, "metrics": {}}


def fingerprint(code: Code) -> str:
    """Of the instructions with their constants resolved, so it survives a change elsewhere in the class."""
    return hashlib.sha256(ascii([*code.instructions.values(), code.handlers]).encode()).hexdigest()[:16]


def flow_of(compilation: Compilation) -> Report:
    edges = [[source, *edge] for source, leaving in enumerate(compilation.edges) for edge in leaving]
    return {"edges": edges, "estimates": compilation.estimate.frequencies}


def flow_with_code(compilation: Compilation) -> Report:
    code = [compilation.code.blocks.get(block, b"").hex() for block in range(len(compilation.edges))]
    assert compilation.mach
    heads = ((block.index, block.nodes[0]) for block in compilation.mach.flow.blocks)
    unrolled = [[at, head.unrolled] for at, head in heads if type(head) is Region and head.unrolled > 1]
    return flow_of(compilation) | {"code": code, "unrolled": unrolled}


def _metrics(compilation: Compilation) -> dict[str, float]:
    assert compilation.mach
    parsed = compilation.parsed
    metrics = {
        "code_size": len(compilation.code.code),
        "bytecode_size": parsed.bytecode_size,
        "irreducible": int(compilation.mach.flow.loops.irreducible),
        "verify_checks": compilation.verifier.checks,
        "verify_time": compilation.verifier.seconds,
    }
    if parsed.profile(compilation.method):
        metrics |= {"handlers_reached": parsed.handlers_reached, "handlers_pruned": parsed.handlers_pruned}
    return metrics
