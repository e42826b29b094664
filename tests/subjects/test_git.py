import pytest

from lab.errors import LabError
from lab.subjects import diffs
from lab.subjects.git import Repository
from lab.subjects.source import Source


@pytest.mark.parametrize(
    "revision", ["--all", "-h", "", "main\nmain", "main\0", "main:README.md", "main~9", "a b"]
)
def test_what_is_no_commit_is_an_unknown_revision(checkout, revision):
    with pytest.raises(LabError, match="Unknown revision"):
        Repository.at(checkout.root).resolve(revision)


def test_a_folder_that_is_no_repository_is_named(tmp_path):
    with pytest.raises(LabError, match="is not a git repository"):
        Repository.at(tmp_path / "absent")


def test_a_commit_gives_its_own_bytes_whatever_the_working_tree_holds(checkout):
    (checkout.root / "lab/compiler/core library.jar").write_bytes(bytes(range(256)))
    (checkout.root / ".gitattributes").write_text("*.jar export-ignore\n")
    checkout.commit("Add a jar")
    checkout.git("tag", "--annotate", "--message", "One", "v1")
    committed = Source.read(checkout.root / "lab/compiler")
    checkout.edit("= 4", "= 5")
    repository = Repository.at(checkout.root)
    assert repository.source(repository.resolve("v1")) == committed


def test_uncommitted_work_is_all_there_and_the_index_is_left_alone(checkout):
    compiler = checkout.root / "lab/compiler"
    checkout.edit("= 4", "= 5")
    checkout.git("add", "--all")
    checkout.edit("hello", "héllo")
    (compiler / "flags.toml").unlink()
    (compiler / "new.jar").write_bytes(bytes(range(256)))
    (compiler / "empty.py").touch()
    (compiler / "__pycache__").mkdir()
    (compiler / "__pycache__/tuning.pyc").write_bytes(b"\0")
    status = checkout.git("status", "--porcelain")

    repository = Repository.at(checkout.root)
    head = repository.resolve("HEAD")
    patched, _ = diffs.apply(repository.source(head), diffs.normalize(repository.uncommitted_diff(head)))
    assert patched == Source.read(compiler)
    assert checkout.git("status", "--porcelain") == status
