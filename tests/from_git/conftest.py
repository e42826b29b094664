"""A tiny compiler in a repository of its own. Each line that it reads is a function and its result."""

import shutil

import pytest

from lab.service.catalog import corpora, repositories
from lab.service.catalog.repositories import RepositoryRequest
from tests.needs import require
from tests.scripted.fixtures import Checkout

COMPILER = r"""#!/bin/sh
# cc [-Ofat] SOURCE OBJECT
padding=@PADDING@
[ "$1" = -Ofat ] && padding=200 && shift
awk -v padding=$padding '
    NF != 2 { print FILENAME ": line " NR " is no function" > "/dev/stderr"; exit 1 }
    { print "int " $1 "(void) { __asm__(\".rept " padding "; nop; .endr\"); return " $2 "; }"; last = $1 }
    END { print "int printf(const char *, ...); int main(void) { printf(\"%d\\n\", " last "()); }" }
' "$1" > "$2.c" && gcc -c -x c "$2.c" -o "$2"
"""
MAKE = """#!/bin/sh -e
echo "Making cc"
padding=$(($(cat padding/*.txt | tr '\\n' +)0))
sed "s/@PADDING@/$padding/" cc.in > cc
chmod +x cc
"""
CONFIG = """
build = "./make.sh"
sources = ["*.tiny"]
compile = "{build}/cc {flags} {source} {output}"
link = "gcc {object} -o {output}"
"""


class Tiny(Checkout):
    def write(self, message, **files):
        """A number is padding, which adds up over the files. None removes it."""
        for name, nops in files.items():
            path = self.root / "padding" / f"{name}.txt"
            path.unlink() if nops is None else path.write_text(f"{nops}\n")
        return self.commit(message)

    def edit(self, old, new, file="cc.in"):
        text = (self.root / file).read_text()
        assert old in text
        (self.root / file).write_text(text.replace(old, new))

    def diff(self, old, new, file="cc.in"):
        return super().diff(old, new, file)


@pytest.fixture
def tiny(scripted_lab, tmp_path):
    """Registered as `tiny`, beside the corpus `sums`."""
    require(shutil.which("gcc"), "needs gcc")
    (root := tmp_path / "tiny").joinpath("padding").mkdir(parents=True)
    (root / "cc.in").write_text(COMPILER)
    (root / "make.sh").write_text(MAKE)
    (root / "make.sh").chmod(0o755)
    (repository := Tiny(root)).git("init", "--quiet", "--initial-branch=develop")
    repository.write("Write a compiler", base=100)
    (sums := tmp_path / "sums/deep").mkdir(parents=True)
    (sums / "a.tiny").write_text("one 1\nanswer 42\n")
    (sums / "a.expected").write_text("42\n")
    (sums.parent / "b.tiny").write_text("one 1\n")
    scripted_lab.call(corpora.add, corpora.CorpusRequest("sums", [sums.parent], files=True))
    register(scripted_lab, root)
    return repository


def register(lab, repository, config=CONFIG, name="tiny"):
    return lab.call(
        repositories.register, RepositoryRequest(name=name, repository=str(repository), config=config)
    )
