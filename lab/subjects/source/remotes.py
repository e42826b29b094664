"""A repository that an admin has named, by a path or by a URL. Of a URL, the lab keeps a mirror."""

import fcntl
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import urljoin

from lab.errors import LabError
from lab.settings import settings
from lab.subjects.contents import identify
from lab.subjects.source.git import GitError, Repository, git

_REFSPECS = "+refs/heads/*:refs/heads/*", "+refs/heads/*:refs/remotes/origin/*", "+refs/tags/*:refs/tags/*"
_COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_CREDENTIALS = re.compile(r"(?<=://)[^/@\s]*@")
_OVER_THE_NETWORK = "https:http:ssh:git"


def reach(address: str, ref: str, having: str | None = None, *, may_be_local: bool = True) -> Repository:
    """Where to read `ref`, fetched unless the commit `having` is there. A path is read where it lies."""
    folder = settings().home / "mirrors" / identify(address)[:32]
    if not (may_be_local and Path(address).is_absolute()):
        return _mirror(address, folder, ref, having or ref, may_be_local)
    try:
        git(
            Path(address),
            "rev-parse",
            "--git-dir",
            variables={"GIT_CEILING_DIRECTORIES": str(Path(address).parent)},
        )
    except GitError as error:
        raise LabError(f"{address} is not a git repository: {error}.") from None
    own, wanted = Repository(Path(address)), having or ref
    if _COMMIT.fullmatch(wanted):  # The mirror has those that were fetched for a remote's branch.
        for place in (own, Repository(folder)) if (folder / "HEAD").exists() else (own,):
            if place.has(wanted):
                return place
    return own.mirrored(ref, folder, having)


def is_local(address: str) -> bool:
    return address.startswith(("/", "file://"))


def beside(address: str, url: str) -> str:
    """A submodule's URL, which may be relative to that of its superproject."""
    if not url.startswith(("./", "../")):
        return url
    start, path = re.fullmatch(r"(\w+://[^/]*|[^/:]+:|)(.*)", address, re.DOTALL).groups()  # type: ignore[union-attr]
    joined = urljoin(f"file:///{path.strip('/')}/", url).removeprefix("file://")
    return start + (joined if path.startswith("/") else joined[1:])


def is_same(one: str, other: str) -> bool:
    """Whether two addresses differ only in how they are reached, as over ssh and over https."""
    plain = (re.sub(r"^(\w+://)?([^/@]*@)?|(\.git)?/*$", "", it).replace(":", "/") for it in (one, other))
    return len(set(plain)) == 1


def shown(text: str) -> str:
    """A URL may hold a password or a token."""
    return _CREDENTIALS.sub("", text)


def _mirror(url: str, folder: Path, ref: str, wanted: str, may_be_local: bool) -> Repository:
    mirror = Repository(folder)
    # A submodule's URL is a committer's word, and must not make the lab read the worker's own files.
    protocols = {"GIT_ALLOW_PROTOCOL": _OVER_THE_NETWORK + ":file" * may_be_local}

    def fetch(*refspecs: str) -> None:
        options = "--quiet", "--prune", "--no-auto-gc", "--no-recurse-submodules", "--update-shallow"
        git(folder, "fetch", *options, "--", url, *refspecs, variables=protocols)

    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "turn").open("w") as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        git(folder, "init", "--quiet", "--bare")
        if _COMMIT.fullmatch(wanted) and mirror.has(wanted):
            return mirror
        try:
            fetch(*_REFSPECS)
            listing = git(folder, "ls-remote", "--symref", "--", url, "HEAD", variables=protocols)
        except GitError as error:
            raise LabError(shown(f"Cannot fetch {url}: {error}")) from None
        if head := re.match(r"ref: refs/heads/(\S+)", listing.decode(errors="replace")):
            git(folder, "symbolic-ref", "HEAD", f"refs/heads/{head[1]}")
            git(folder, "symbolic-ref", "refs/remotes/origin/HEAD", f"refs/heads/{head[1]}")
        # A pull request's ref, or a commit that no branch holds.
        if re.fullmatch(r"refs/[\w./-]+", ref) or (_COMMIT.fullmatch(wanted) and not mirror.has(wanted)):
            with suppress(GitError):
                fetch(f"+{ref}:{ref}" if ref.startswith("refs/") else wanted)
    return mirror
