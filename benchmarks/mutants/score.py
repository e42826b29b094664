"""How many planted faults the default job reports as failures. MUTANTS chooses sets, or `set/name`s."""

import os
from pathlib import Path

from benchmarks.harness import row
from benchmarks.mutants import jobs, witnesses
from benchmarks.mutants.faults import SETS, BadFault, Fault, chosen
from lab.analysis.cases import OK
from lab.analysis.verdicts import Verdict

LIKELIEST = {
    "parser": ["control", "rules", "surprises", "classes"],
    "types": ["instructions", "classes", "ranges", "rules"],
    "rewrites": ["control", "instructions", "ints", "ranges", "floats", "longs"],
    "load elimination": ["objects", "memory"],
    "escape analysis": ["objects", "surprises", "control"],
    "loops": ["loops"],
    "matching": ["instructions", "rules", "control", "ints", "memory"],
    "register allocation": ["control", "instructions", "rules", "surprises"],
    "encoding": ["instructions", "rules", "control", "ints", "memory"],
    "deoptimization": ["surprises", "objects", "control"],
}


def planted_faults(scratch: Path) -> None:
    caught: dict[str, list[bool]] = {name: [] for name in SETS}
    proofs = list(witnesses.real(chosen(os.environ.get("MUTANTS", "").split())))
    with jobs.lab_of_the_installed_compiler(scratch):
        for fault, proof in proofs:
            if isinstance(proof, BadFault):
                outcome = f"NOT SCORED, for its witness: {proof}"
            else:
                catcher = _what_catches(fault)
                caught[fault.set].append(catcher is not None)
                outcome = catcher or "ESCAPED"
            print(f"{f'{fault.set}/{fault.name}':50} {fault.area:20} {outcome}", flush=True)
    for name, scores in caught.items():
        if scores:
            share, counts = 100 * sum(scores) / len(scores), f"{sum(scores)} of {len(scores)}"
            row(f"Faults of the {name} set that a job fails for", share, "%", least=90, beside=counts)


def _what_catches(fault: Fault) -> str | None:
    """The first thing to fail. Others might have."""
    report = jobs.until_a_failure(LIKELIEST[fault.area], diff=fault.diff(), title=fault.name)
    if not report.cases.failed:
        assert not report.error, report.error
        return None
    if failures := report.checks.failures:
        return f"{failures[0].check} ({'a crash' if failures[0].is_crash else failures[0].families[0]})"
    failed = (it for it in report.changes if it.verdict is Verdict.REGRESSION and it.status != OK)
    return next((f"{it.kind} {it.case} ({it.status})" for it in failed), report.headline)
