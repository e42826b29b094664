"""Compares generated programs with the real JVM: `python -m tests.compiler.generator 2000`."""

import argparse
import sys

from tests.compiler.generator.differential import mismatches
from tests.compiler.generator.modes import MODES
from tests.compiler.generator.programs import program

BATCH = 100


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.compiler.generator", description=__doc__)
    parser.add_argument("count", type=int, nargs="?", default=BATCH, help="how many seeds to run")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--mode", action="append", choices=[mode.name for mode in MODES], help="default: all")
    parser.add_argument("--show", type=int, metavar="SEED", help="print one program, and run nothing")
    options = parser.parse_args()
    if options.show is not None:
        print(program(options.show))
        return 0
    modes = [mode for mode in MODES if not options.mode or mode.name in options.mode]
    seeds, failures = range(options.first, options.first + options.count), 0
    for start in range(0, len(seeds), BATCH):
        for mismatch in mismatches(seeds[start : start + BATCH], modes, apart=True):
            print(mismatch, flush=True)
            failures += 1
        print(f"{min(start + BATCH, len(seeds))} programs, {failures} mismatches", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
