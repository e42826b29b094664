"""Compiles kernels under each flag and three patches, and sets the change of cost beside that of CPU time."""

import json
import os
import subprocess
import sys
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from lab.analysis import timing
from lab.analysis.metrics import COST, METRICS, relative_change
from lab.analysis.scoring import score
from lab.subjects.sandbox import cpu
from lab.subjects.source import diffs
from lab.subjects.source.tree import Source
from tests.java import compile_java

HERE = Path(__file__).parent
PAIRS = 18
SHIFTS = HERE.parents[1] / "tests/compiler/planted/multiply-by-shifts.diff"
# With that diff, these were chosen before any was measured.
EDITS = {
    "no shift for a power of two": ("ir/integers.py", "if distance := _log2(self.inputs[1].type.constant):",
                                    "if distance := 0:"),
    "all blocks equally hot": ("driver/pipeline.py", "self.mach.frequencies = self.estimate.frequencies",
                               "self.mach.frequencies = [1.0] * len(self.edges)"),
}  # fmt: skip
OTHER_VALUES = {"VerifyIterativeGVN": "1111", "CompileCommand": "dontinline,*::dot"}


class Side:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process = process
        self.kernels = json.loads(process.stdout.readline() or "{}")

    def seconds(self, kernel: str) -> float:
        print(kernel, file=self.process.stdin, flush=True)
        return float(self.process.stdout.readline())


@contextmanager
def started(root: Path, classes: Path, flags: Sequence[str] = ()) -> Iterator[Side]:
    command, pipe = [sys.executable, "-P", HERE / "side.py", classes, *flags], subprocess.PIPE
    variables = os.environ | {"PYTHONPATH": str(root), "PYTHONHASHSEED": "0"}
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=variables) as process:
        yield Side(process)


def flag_settings(source: Source) -> Iterator[str]:
    """Each other value of a switch or a choice, and a quarter of a number."""
    for name, flag in tomllib.loads(source.files["flags.toml"].decode()).items():
        default = flag["default"]
        match flag["type"]:
            case "bool":
                yield f"-XX:{'-' if default else '+'}{name}"
            case "choice":
                yield from (f"-XX:{name}={each}" for each in flag["choices"] if each != default)
            case "int" | "float":
                yield f"-XX:{name}={max(flag.get('min', 0), type(default)(default / 4))}"
            case _ if name in OTHER_VALUES:
                yield f"-XX:{name}={OTHER_VALUES[name]}"


def patches(source: Source) -> Iterator[tuple[str, Source]]:
    yield SHIFTS.stem, diffs.apply(source, diffs.normalize(SHIFTS.read_text()))[0]
    for name, (file, old, new) in EDITS.items():
        text = source.files[file].decode()
        assert old in text, "The compiler has changed, and this must follow."
        yield name, Source(source.files | {file: text.replace(old, new).encode()})


def compare(base: Side, other: Side, variant: str, tally: Counter[str]) -> None:
    tally["variants"] += 1
    if lacking := base.kernels.keys() - other.kernels.keys():
        print(f"  {variant}: did not compile {', '.join(sorted(lacking))}")
    for kernel, new in other.kernels.items():
        old, metric = base.kernels[kernel], METRICS[COST]
        assert old["result"] == new["result"], f"{variant} miscompiles {kernel}"
        if old["hash"] == new["hash"]:
            continue
        before, after = (score({"bytecode_size": it["bytecode_size"]}, it["flow"]) for it in (old, new))
        cost = relative_change(before[COST], after[COST])
        pairs = []
        for number in range(PAIRS):
            turns = (other, base) if timing.candidate_first(variant + kernel, number) else (base, other)
            taken = {side: side.seconds(kernel) for side in turns}
            pairs.append((taken[base], taken[other]))
        time = timing.judge(pairs, metrics=1, margin=0, budget=PAIRS)
        is_clear, size = time.verdict != "inconclusive", relative_change(old["size"], new["size"])
        kind = "moved" if abs(cost) > metric.run_tolerance else "still"
        kind = kind if metric.can_compare(before, after) else "not compared"
        for group in (kind, f"{kind}, clear")[: 1 + is_clear]:
            tally[group] += 1
            tally[f"{group}, cost agrees"] += cost * time.change > 0
            tally[f"{group}, size agrees"] += size * time.change > 0
        changes = f"cost {cost:+.1%} ({kind}), size {size:+.1%}, time {time.change:+.1%}"
        print(f"  {variant}, {kernel}: {changes}{'' if is_clear else ' (unclear)'}", flush=True)


def against_time(scratch: Path) -> None:
    def tree(source: Source) -> Path:
        source.write(root := scratch / source.hash)
        return root

    source, tally = Source.installed(), Counter[str]()
    classes, plain = compile_java((HERE / "Kernels.java").read_text()), tree(source)
    variants = [(name, tree(patched), []) for name, patched in patches(source)]
    variants += [(flag, plain, [flag]) for flag in flag_settings(source)]
    with cpu.one_core(), started(plain, classes) as base:
        for name, root, flags in variants:
            with started(root, classes, flags) as other:
                compare(base, other, name, tally)
    print(f"{tally['variants']} variants. Kernels whose code changed, by what became of their cost:")
    for group in (
        f"{kind}{clear}" for kind in ("moved", "still", "not compared") for clear in ("", ", clear")
    ):
        agreeing = (f"{it} {tally[f'{group}, {it} agrees']}" for it in ("cost", "size"))
        print(f"  {group}: {tally[group]}; with the sign of the time: {', '.join(agreeing)}")
