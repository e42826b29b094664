"""Writes a batch of checks as a jar, and prints the command that runs each of its programs."""

import argparse
import shlex
from pathlib import Path

from lab.checks.driver import mains
from lab.checks.java.types import class_name
from lab.checks.suite import BATCHES, find, jar


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m lab.checks", description=__doc__)
    parser.add_argument("batch", help=f"{', '.join(BATCHES)}, or a mode with another first seed")
    parser.add_argument("jar", type=Path)
    options = parser.parse_args()
    if not (batch := find(options.batch)):
        parser.error(f"there is no batch {options.batch!r}: choose from {', '.join(BATCHES)}")
    programs = list(batch.programs())
    drivers = [*map(mains.summary, programs)]
    try:
        options.jar.write_bytes(jar(programs, drivers))
    except OSError as error:
        parser.error(f"cannot write {options.jar}: {error.strerror}")
    for driver in drivers:
        print(
            shlex.join(
                ["lab", "jit", "run", "-cp", str(options.jar), *batch.mode.flags, class_name(driver.type)]
            )
        )


if __name__ == "__main__":
    main()
