import shlex
from dataclasses import replace

import pytest

from lab.errors import LabError
from lab.subjects.source import diffs
from lab.subjects.source.baselines import default_base
from lab.subjects.source.git import Repository
from lab.subjects.source.tree import Source
from lab.subjects.source.uncommitted import uncommitted_diff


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
    patched, _ = diffs.apply(repository.source(head), diffs.normalize(uncommitted_diff(repository, head)))
    assert patched == Source.read(compiler)
    assert checkout.git("status", "--porcelain") == status


def worktree_as_sent(checkout):
    repository = Repository.at(checkout.root)
    head = repository.resolve("HEAD")
    diff = uncommitted_diff(repository, head)
    return diffs.apply(repository.source(head), diffs.normalize(diff))[0], diff


def test_uncommitted_bytes_arrive_as_they_are(checkout):
    compiler = checkout.root / "lab/compiler"
    (compiler / "latin.py").write_bytes(b"# caf\xe9\na = 1\n")
    (compiler / "windows.py").write_bytes(b"a = 1\r\n")
    (checkout.root / ".gitattributes").write_text("latin.py diff=python\n")
    checkout.commit("Add two files")
    (compiler / "latin.py").write_bytes(b"# caf\xe9\na = 2\n")
    (compiler / "windows.py").write_bytes(b"a = 1\r\nb = 2\r\n")
    (compiler / "né.py").write_bytes(b"\xff\n")
    checkout.git("update-index", "--assume-unchanged", "lab/compiler/tuning.py")
    checkout.edit("= 4", "= 5")
    patched, diff = worktree_as_sent(checkout)
    assert patched == Source.read(compiler)
    assert "+b = 2" in diff


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_what_a_sparse_checkout_leaves_out_is_not_deleted(checkout, index):
    compiler = checkout.root / "lab/compiler"
    for folder in ("kept", "absent"):
        (compiler / folder).mkdir()
        (compiler / folder / "a.py").write_text(f"{folder}\n")
    checkout.commit("Add two folders")
    files = Source.read(compiler).files
    checkout.git("sparse-checkout", "set", "--cone", index, "lab/compiler/kept")
    (compiler / "kept/a.py").unlink()
    (compiler / "fresh").mkdir()
    (compiler / "fresh/b.py").write_text("new\n")
    del files["kept/a.py"]
    assert worktree_as_sent(checkout)[0].files == files | {"fresh/b.py": b"new\n"}


def with_topic(checkout, default="main"):
    """Three commits on the default branch and two on `topic`, oldest first."""
    checkout.git("branch", "--move", default)
    commits = [checkout.git("rev-parse", "HEAD").strip(), checkout.commit("Second"), checkout.commit("Third")]
    checkout.git("switch", "--quiet", "--create", "topic")
    commits += [checkout.commit("One step"), checkout.commit("Another")]
    checkout.git("switch", "--quiet", default)
    return commits


def cloned(checkout, *options):
    clone = replace(checkout, root=checkout.root.with_name("clone"))
    checkout.git("clone", "--quiet", *options, checkout.root.as_uri(), clone.root)
    return clone


def base_of(checkout, commit):
    return default_base(Repository.at(checkout.root), commit)


@pytest.mark.parametrize(("default", "clone"), [("trunk", False), ("master", False), ("stable/2", True)])
def test_the_default_branch_is_found(checkout, default, clone):
    _, second, fork, _, tip = with_topic(checkout, default)
    checkout = cloned(checkout) if clone else checkout
    assert base_of(checkout, tip).commit == fork
    assert default in base_of(checkout, tip).reason
    assert base_of(checkout, fork).commit == second
    assert "first parent" in base_of(checkout, fork).reason


def test_a_servers_head_is_the_default_branch_even_beside_a_main(checkout):
    first, second, third, *_ = with_topic(checkout, "develop")
    checkout.git("branch", "main", first)
    server = checkout.root.with_name("server.git")
    checkout.git("clone", "--quiet", "--bare", ".", server)
    assert base_of(cloned(replace(checkout, root=server)), third).commit == second


def test_the_only_branch_is_the_default_one(checkout):
    first = checkout.git("rev-parse", "HEAD").strip()
    checkout.git("branch", "--move", "work")
    assert base_of(checkout, checkout.commit("Second")).commit == first


@pytest.mark.parametrize(("stale", "fresh"), [("heads/main", "origin/main"), ("remotes/origin/main", "main")])
def test_the_nearest_fork_point_counts(checkout, stale, fresh):
    first, _, fork, _, tip = with_topic(checkout)
    clone = cloned(checkout)
    clone.git("update-ref", f"refs/{stale}", first)
    base = base_of(clone, tip)
    assert base.commit == fork
    assert f"left {fresh}, which is nearer" in base.reason


def test_neither_a_tag_nor_a_strangers_main_is_the_default_branch(checkout):
    first, _, fork, _, tip = with_topic(checkout)
    checkout.git("tag", "main", first)
    assert base_of(checkout, tip).commit == fork
    clone = cloned(checkout)
    clone.git("update-ref", "refs/remotes/contributor/main", tip)
    assert base_of(clone, tip).commit == fork


@pytest.mark.parametrize("branches", ["--single-branch", "--no-single-branch"])
def test_a_shallow_clone_is_told_what_to_fetch(checkout, branches):
    *_, fork, _, tip = with_topic(checkout)
    if branches == "--single-branch":
        checkout.git("switch", "--quiet", "topic")
    clone = cloned(checkout, "--depth=2", "--branch=topic", branches)
    with pytest.raises(LabError, match=r"shallow.*--base") as refusal:
        base_of(clone, tip)
    clone.git(*shlex.split(str(refusal.value).split("`")[1])[1:], "--quiet")
    assert base_of(clone, tip).commit == fork


def test_a_shallow_clone_of_the_default_branch_needs_only_the_parent(checkout):
    _, second, third, *_ = with_topic(checkout)
    clone = cloned(checkout, "--depth=2")
    assert base_of(clone, third).commit == second
    with pytest.raises(LabError, match="lacks the parent"):
        base_of(clone, second)


def test_a_stale_main_does_not_stand_in_for_one_that_is_cut_off(checkout):
    first, *_, tip = with_topic(checkout)
    checkout.commit("Fourth")
    clone = cloned(checkout, "--single-branch", "--branch=topic")
    clone.git("branch", "main", first)
    clone.git("fetch", "--quiet", "--depth=1", "origin", "main:refs/remotes/origin/main")
    with pytest.raises(LabError, match="shallow"):
        base_of(clone, tip)


def test_without_a_default_branch_no_baseline_is_guessed(checkout):
    *_, tip = with_topic(checkout, "stable")
    with pytest.raises(LabError, match=r"there is no main.*--base"):
        base_of(checkout, tip)


def test_a_followed_branch_may_become_a_folder_of_branches_and_back(checkout, tmp_path):
    repository = Repository.at(cloned(checkout).root)
    for name in ("release", "release/1", "release"):
        checkout.git("branch", "--move", name)
        tip = checkout.commit(name)
        assert (
            repository.mirrored(f"origin/{name}", tmp_path / "mirror", None).resolve(f"origin/{name}") == tip
        )
