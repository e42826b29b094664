"""Correct patches, for which no check may fail. PATCHES="0 5" tries only those of these numbers."""

import os
from pathlib import Path

from benchmarks.harness import row
from benchmarks.mutants import jobs
from benchmarks.mutants.faults import ROOT

_DIFF = ROOT / "tests/compiler/planted/multiply-by-shifts.diff"
# Between them they change every flag.
_FLAGS = [
    "+UseZGC",
    "IrreducibleLoops=dispatch FrequencyEstimator=direct",
    "IrreducibleLoops=split MaxSplitGrowth=4 FrequencyTolerance=0.01 FrequencyMaxIterations=2",
    "IrreducibleLoops=bailout -ReduceInitialCardMarks",
    "-Inline",
    "-DoEscapeAnalysis -UseTypeProfile",
    "-EliminateLoads -EliminateDominatedTests",
    "-UseLoopPredicate -RangeCheckElimination LoopUnrollLimit=200",
    "-UseCountedLoops -UnrollLoops",
    "+StressPrunedExceptionHandlers",
    "-ProfileExceptionHandlers",
    "+UseEpsilonGC -UseG1GC",
    "FrequencyEstimator=single-pass VerifyStrategy=worklist VerifyIterativeGVN=11 +PrintInlining",
    "MaxInlineSize=200 FreqInlineSize=1000",
    "MaxInlineLevel=1 CompileCommand=dontinline,java/lang/Math::*",
    "MaxNodeLimit=400 MaxHeapSize=256 MaxStackDepth=5000",
    "-UseAddressingModes -UseMemoryOperands -OptoCoalesce -BlockLayoutRotateLoops ConditionalMoveLimit=20",
    "-UseJumpTables -OptimizeConstantDivision -InlineMathNatives -UsePopCountInstruction -UseBitIntrinsics",
    "ProfileStartThreshold=0 ProfileMaturity=20 CompileThreshold=50 BackEdgeThreshold=100",
]


def correct_patches(scratch: Path) -> None:
    patches = [{"title": _DIFF.name, "diff": _DIFF.read_text(encoding="utf-8")}]
    patches += [{"title": each, "flags": [f"-XX:{flag}" for flag in each.split()]} for each in _FLAGS]
    numbers = [*map(int, os.environ.get("PATCHES", "").split())] or range(len(patches))
    clean = 0
    with jobs.lab_of_the_installed_compiler(scratch):
        for number in numbers:
            report = jobs.until_checked(**patches[number])
            clean += bool(report.checks.checked) and not (report.checks.failures or report.checks.inherited)
            print(f"{number:2} {report.title}: {report.error or report.checks.line}", flush=True)
            for failure in report.checks.failures:
                print(f"   {failure.check} gave {failure.actual}, expected {failure.expected}")
    row("Correct patches with no failed check", clean, f"of {len(numbers)}", least=len(numbers))
