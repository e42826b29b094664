"""The JIT's speed beside C2's, the verifier's cost, and how both hold up on large inputs.

python benchmarks/compiler.py [throughput] [verifier] [scaling] [java.base] [JAR]...

For a JAR, such as Kotlin's standard library, it scores the estimators on the irreducible methods.
"""

import cProfile
import gc
import json
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import tracemalloc
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import Any

from lab.analysis.scoring import score
from lab.compiler.driver.cases import Cases
from lab.compiler.driver.pipeline import Compilation
from lab.compiler.driver.python_gc import defer_collections
from lab.compiler.flags import Flags
from lab.compiler.model.profiles import Profiles
from lab.compiler.opt.verify_strategies import STRATEGIES

ROOT = Path(__file__).parent.parent
LANG3, GUAVA = (Path(f"/usr/share/java/{name}.jar") for name in ("commons-lang3", "guava"))
JIT = [sys.executable, "-m", "lab.cli", "jit"]

_FORMULA_CASES = 1, 4, 16

Reports = list[dict[str, Any]]


def measure(path: Path, *options: str | Path) -> Reports:
    lines = subprocess.run([*JIT, "measure", path, *options], check=True, stdout=subprocess.PIPE).stdout
    return [json.loads(line) for line in lines.splitlines()]


def total(reports: Reports, metric: str) -> float:
    return float(sum(report["metrics"].get(metric, 0) for report in reports))


def outcomes(reports: Reports) -> dict[str, int]:
    return dict(Counter(report["status"] for report in reports))


def c2_speed(jar: Path, scratch: Path) -> float:
    """Bytecode bytes for each CPU second of a JVM that does little but compile the jar."""
    subprocess.run(["javac", "-d", scratch, *ROOT.glob("benchmarks/c2/**/*.java")], check=True)
    flags = ["+UnlockDiagnosticVMOptions", "+WhiteBoxAPI", "-TieredCompilation", "+CITime", "+UseSerialGC"]
    command = [
        "java",
        f"-Xbootclasspath/a:{scratch}",
        "-Xbatch",
        *(f"-XX:{flag}" for flag in flags),
        "-cp",
        str(jar),
    ]

    def run(*options: str) -> tuple[str, float]:
        before = sum(os.times()[2:4])
        log = subprocess.run(
            [*command, *options, "CompileAll", jar], check=True, capture_output=True, text=True
        )
        return log.stdout, sum(os.times()[2:4]) - before

    (log, compiling), (_, only_loading) = (
        run(),
        run("-XX:CompileCommand=exclude,*::*", "-XX:CompileCommand=quiet"),
    )
    compiled = re.search(r"Total compiled bytecodes *: *(\d+)", log)
    assert compiled, log
    return int(compiled[1]) / (compiling - only_loading)


def throughput(scratch: Path) -> None:
    for jar, target in ((LANG3, 3), (GUAVA, 2)):
        plain, verified = measure(jar, "-XX:VerifyIterativeGVN=0"), measure(jar)
        ours, theirs = total(plain, "bytecode_size") / total(plain, "compile_time"), c2_speed(jar, scratch)
        overhead = total(verified, "verify_time") / total(verified, "compile_time")
        print(f"{jar.name}: {outcomes(verified)}")
        print(
            f"  {ours:,.0f} bytes a CPU second; C2 {theirs:,.0f}; 1/{theirs / ours:.1f} (target 1/{target})"
        )
        print(f"  the verifier, all four digits: +{overhead:.0%} (target 30%)")


def verifier(scratch: Path) -> None:
    for cases in _FORMULA_CASES:
        classes, nodes = _formulas(scratch / str(cases), cases)
        profile = "--profile", classes / "profile.json", "--method", "*.evaluate"
        _compare_strategies(f"Formulas.evaluate with {cases} cases, {nodes:,} nodes", classes, *profile)
    _compare_strategies(LANG3.name, LANG3)


def _formulas(folder: Path, cases: int) -> tuple[Path, int]:
    """The bundled program with the first cases of its switch, and its profile. Nodes are those parsed."""
    folder.mkdir()
    text = (ROOT / "lab/corpora/programs/Formulas.java").read_text(encoding="utf-8")
    cut = re.sub(rf"case {cases - 1} ->.*(?=default ->)", "", text, flags=re.DOTALL)
    (folder / "Formulas.java").write_text(cut, encoding="utf-8")
    subprocess.run(["javac", "-d", folder, folder / "Formulas.java"], check=True)
    profile, options = folder / "profile.json", {"check": True, "stdout": subprocess.PIPE}
    subprocess.run(
        [*JIT, "run", "-cp", folder, "-Xint", "--save-profile", profile, "programs.Formulas"], **options
    )
    dump = [*JIT, "dump", folder, "--profile", profile, "--method", "*.evaluate", "--phase", "AFTER_PARSING"]
    return folder, subprocess.run(dump, **options).stdout.count(b" === ")


def _compare_strategies(name: str, path: Path, *options: str | Path) -> None:
    runs = {strategy: measure(path, *options, f"-XX:VerifyStrategy={strategy}") for strategy in STRATEGIES}
    print(name)
    for strategy, reports in runs.items():
        checks, seconds = total(reports, "verify_checks"), total(reports, "verify_time")
        fewer = total(runs["naive"], "verify_checks") / checks
        print(
            f"  {strategy:<12} {checks:>13,.0f} checks {seconds:>8.2f} s   {fewer:,.1f}x fewer than naive",
            flush=True,
        )


SHAPES = {
    "arithmetic": "x = x * {n} + (y >>> 3); y ^= x;",
    "branches": "if (x > {n}) y += a[x & 7]; else x -= y;",
    "fields": "f += x; x = g + {n}; if (y == x) g = y;",
    "distinct_fields": "f{n} += x; x = g + {n}; if (y == x) y = f{n};",
    "distinct_fields_in_a_row": "f{n} += x; x ^= y + {n};",
    "handlers": "try {{ x = call(x); }} catch (Error e) {{ y += {n}; }}",
    "objects": "{{ int[] t = {{x, y}}; x = t[0] + a[t[1] & 7]; }}",
    "loops": "for (int i = x; i < y; i++) x ^= a[i];",
    "invariants": "for (int i = x; i < 9; i++) x ^= y * 1{n}1;",
    "locals": "int v{n} = a[x & 7]; if (v{n} > y) x += v{n};",
}


def scaling(scratch: Path) -> None:
    sizes = 100, 1000
    bodies = {
        f"{shape}{size}": "".join(line.format(n=n) for n in range(size))
        for shape, line in SHAPES.items()
        for size in sizes
    }
    methods = [
        f"static int {name}(int x, int y, int[] a) {{ {body} return x + y; }}"
        for name, body in bodies.items()
    ]
    source = scratch / "Large.java"
    fields = ", ".join(["f", "g", *(f"f{n}" for n in range(max(sizes)))])
    source.write_text(
        f"class Large {{ static int {fields}; static native int call(int x); {' '.join(methods)} }}"
    )
    subprocess.run(["javac", source], check=True)
    defer_collections()

    def compilation(name: str) -> Compilation:
        """The class is read afresh, so that no cache hides the decoding and analysis of its bytecode."""
        gc.collect()  # Or a small method would pay for freeing the large one before it.
        cases = Cases([scratch / "Large.class"], [], Flags(), Profiles())
        return cases.compilation(cases.named(f"Large.{name}(II[I)I"))

    for shape in SHAPES:
        names = [f"{shape}{size}" for size in sizes]
        # The sizes take turns, so that a busy spell of the machine slows both.
        rounds = [[compilation(name).run().seconds for name in names] for _ in range(5)]
        small, large = map(min, zip(*rounds, strict=True))
        less, more = (peak_memory(compilation(name)) for name in names)
        few, many = (calls_made(compilation(name)) for name in names)
        growth = f"{large / small:.1f}x the time, {more / less:.1f}x the memory, {many / few:.1f}x the calls"
        print(f"10x the {shape}: {growth} (target 11x); {large:.2f} s")


def calls_made(compilation: Compilation) -> int:
    """Unlike time, this does not depend on whether the graph fits in the processor's cache."""
    profile = cProfile.Profile()
    profile.runcall(compilation.run)
    return sum(entry.callcount for entry in profile.getstats())


def peak_memory(compilation: Compilation) -> int:
    tracemalloc.start()
    compilation.run()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def java_base_classes(scratch: Path) -> Path:
    home = Path(shutil.which("javac") or sys.exit("This needs a JDK.")).resolve().parents[1]
    command = [home / "bin/jimage", "extract", "--include=regex:/java.base/.*", "--dir", scratch]
    subprocess.run([*map(str, command), home / "lib/modules"], check=True)
    return scratch / "java.base"


def java_base(scratch: Path) -> None:
    classes = java_base_classes(scratch)
    reports = measure(classes, "--osr")
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(f"java.base with loop entries: {outcomes(reports)}, at most {peak:.0f} MB (target 500)")
    compare_estimators(classes, reports)


def compare_estimators(path: Path, reports: Reports) -> None:
    chosen = [report for report in reports if report["metrics"].get("irreducible")]
    print(f"{path.name}: {len(chosen)} irreducible cases")
    for estimator in ("fixpoint", "single-pass") if chosen else ():
        cases = Cases([path], [], Flags([f"-XX:FrequencyEstimator={estimator}"]), Profiles())
        results = [cases.measure(cases.named(report["case"])) for report in chosen]
        accuracies = [score({}, result["flow"])["freq_accuracy"] for result in results]
        print(f"  {estimator}: freq_accuracy {fmean(accuracies):.6f}, at worst {min(accuracies):.6f}")


BENCHMARKS: dict[str, Callable[[Path], None]] = {
    "throughput": throughput,
    "verifier": verifier,
    "scaling": scaling,
    "java.base": java_base,
}

if __name__ == "__main__":
    for word in sys.argv[1:] or BENCHMARKS:
        with tempfile.TemporaryDirectory() as folder:
            if word in BENCHMARKS:
                BENCHMARKS[word](Path(folder))
            else:
                compare_estimators(Path(word), measure(Path(word)))
