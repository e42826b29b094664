"""`python -m lab.compiler.packing FOLDER FILE` writes a JDK's class library as one file, to be stored."""

import sys
from pathlib import Path

from lab.compiler.classfile.library import Library
from lab.compiler.errors import InputError
from lab.compiler.vm import AMENDMENTS


def main(folder: str, file: str) -> None:
    try:
        Library(Path(folder), AMENDMENTS).pack(Path(file))
    except (InputError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
