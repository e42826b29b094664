"""Chooses the commit that another is compared with, when nobody names one."""

from typing import NamedTuple

from lab.errors import LabError
from lab.subjects.source.git import Repository, git

_DEFAULT_BRANCHES = ("main", "master", "trunk")
_OWN_REMOTES = ("origin", "upstream")


class Base(NamedTuple):
    commit: str
    reason: str  # A sentence for the job's reader.


class _Branch(NamedTuple):
    remote: str  # Empty for a local branch.
    name: str
    commit: str

    def __str__(self) -> str:
        return f"{self.remote}/{self.name}" if self.remote else self.name


def default_base(repository: Repository, commit: str) -> Base:
    """Where a branch left the default branch; for a commit of that branch itself, its first parent."""
    shallow = repository.text("rev-parse", "--is-shallow-repository") == "true"
    branches = _default_branches(repository, commit, shallow)
    forks = {branch: fork for branch in branches if (fork := repository.fork(branch.commit, commit))}
    unshallow = "Fetch the rest with `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`"

    if holder := next((branch for branch, fork in forks.items() if fork == commit), None):
        if parent := repository.find(f"{commit}^"):
            return Base(parent, f"The baseline is the first parent, since the commit is on {holder}.")
        if shallow:
            raise LabError(
                f"This shallow clone lacks the parent of {commit[:10]}. {unshallow}, or give --base."
            )
        raise LabError("There is no earlier commit to compare with. Give a diff, a flag or --base.")

    if forks:
        ahead = {
            b: int(repository.text("rev-list", "--count", f"{fork}..{commit}")) for b, fork in forks.items()
        }
        nearest = min(ahead, key=ahead.__getitem__)
        # A remote's copy whose history is cut off may hide a nearer fork point.
        if not (shallow and any(b.remote and b.name == nearest.name and b not in forks for b in branches)):
            further = ", ".join(str(branch) for branch in ahead if ahead[branch] > ahead[nearest])
            why = f"which is nearer than where it left {further}" if further else "the default branch"
            return Base(forks[nearest], f"The baseline is where the branch left {nearest}, {why}.")

    unknown = f"Cannot tell where {commit[:10]} left the default branch"
    if shallow:
        raise LabError(f"{unknown}: this clone is shallow. {unshallow}, or give --base.")
    if branches:
        raise LabError(f"{unknown}: it shares no history with {branches[0]}. Give --base.")
    raise LabError(
        f"{unknown}: there is no {', '.join(_DEFAULT_BRANCHES)} or origin/HEAD. Fetch that "
        "branch and name it with `git remote set-head origin BRANCH`, or give --base."
    )


def _default_branches(repository: Repository, commit: str, shallow: bool) -> list[_Branch]:
    """Every copy of the default branch, the remotes' first. Any of them may be behind the others."""
    fields = "--format=%(refname) %(objectname) %(symref) %(upstream)"
    listing = git(repository.root, "for-each-ref", fields, "refs/remotes", "refs/heads").decode(
        errors="replace"
    )
    branches: dict[str, _Branch] = {}
    heads, upstreams = [], {}
    for line in listing.split("\n")[:-1]:
        ref, tip, target, upstream = line.split(" ")
        _, kind, path = ref.split("/", 2)
        remote, _, name = path.partition("/") if kind == "remotes" else ("", "", path)
        if not target:
            branches[ref], upstreams[ref] = _Branch(remote, name, tip), upstream
        elif remote and name == "HEAD":
            heads.append(target)
    # Other remotes are other people's, and their main may be the very branch under test.
    remotes = set(repository.text("remote").split())
    own = {"", *(remotes.intersection(_OWN_REMOTES) or remotes)}
    ours = {ref: branch for ref, branch in branches.items() if branch.remote in own}
    if len(ours) == 1 and not remotes:
        return list(ours.values())

    guesses = {*_DEFAULT_BRANCHES, repository.text("config", "--default=", "init.defaultBranch")}
    may_be_another, known = shallow or any(it.name in guesses for it in ours.values()), set()
    for head in filter(None, map(ours.get, heads)):
        # The HEAD of somebody's checkout is whatever they were working on.
        if head.name in guesses or not (head.remote and _is_checkout(repository, head.remote)):
            known.add(head.name)
        elif not (may_be_another and repository.fork(head.commit, commit) == commit):
            guesses.add(head.name)
    found = [ref for ref, branch in ours.items() if branch.name in (known or guesses)]
    found += [upstreams[ref] for ref in found if upstreams[ref] in branches]
    return sorted({branches[ref] for ref in found}, key=lambda branch: (not branch.remote, branch))


def _is_checkout(repository: Repository, remote: str) -> bool:
    place = repository.text("remote", "get-url", "--", remote).removeprefix("file://").removesuffix("/.git")
    return (repository.root / place / ".git").exists()
