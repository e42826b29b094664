"""A shrunk test as files, which `lab repeat` can run anywhere."""

import io
import tempfile
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from pydantic import BaseModel, ValidationError

from lab.errors import LabError
from lab.subjects.corpus.classpath import read_file
from lab.subjects.kinds import DEFAULT_SUBJECT, KINDS
from lab.subjects.protocol.probing import Bench, Compiler, Failure, Probe
from lab.subjects.sandbox.machine import MachineFault
from lab.subjects.sandbox.process import SubjectError
from lab.subjects.source.archives import DAMAGE
from lab.subjects.source.tree import Source

MANIFEST, LISTING = "test.json", "listing.txt"
PATCH, BASELINE, LIBRARY = "patch.zip", "baseline.zip", "jdk.library"


class Manifest(BaseModel):
    probe: Probe
    symptom: str
    files: list[str]  # Its classes and profiles.
    flags: Sequence[str]
    base_flags: Sequence[str]


def unzipped(kit: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(kit)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def unpack(kit: bytes, folder: Path) -> None:
    """It replaces an earlier test there, and nothing else."""
    try:
        with zipfile.ZipFile(io.BytesIO(kit)) as archive:
            earlier = (
                [MANIFEST, LISTING, PATCH, BASELINE, LIBRARY, *_manifest(folder).files]
                if (folder / MANIFEST).exists()
                else []
            )
            if taken := [it for it in archive.namelist() if (folder / it).exists() and it not in earlier]:
                raise LabError(f"{folder / taken[0]} is in the way. Choose another --output.")
            for path in (folder / name for name in earlier):
                if path.resolve().is_relative_to(folder.resolve()):
                    path.unlink(missing_ok=True)
            archive.extractall(folder)
    except OSError as error:
        raise LabError(f"Cannot write to {folder}: {error.strerror}.") from None


def repeat(folder: Path, *, worktree: bool = False) -> Failure | None:
    """On this machine, isolated as on a worker. With `worktree`, the checkout's compiler is the patch."""
    manifest, kind = _manifest(folder), KINDS[DEFAULT_SUBJECT]
    files: Mapping[str, bytes] = {name: read_file(folder / name) for name in manifest.files}
    sources = _source(folder / PATCH), _source(folder / BASELINE), Source.installed()
    library = (folder / LIBRARY).resolve() if (folder / LIBRARY).exists() else None
    with tempfile.TemporaryDirectory(prefix="lab-kit-") as scratch:
        patch, baseline, oracle = (
            kind.launch_here(source, Path(scratch, str(number)), worktree=worktree and not number)
            for number, source in enumerate(sources)
        )
        try:
            with Bench(
                Compiler(patch, manifest.flags), Compiler(baseline, manifest.base_flags), oracle, library
            ) as bench:
                return bench.failure(manifest.probe, files)
        except (SubjectError, MachineFault) as error:
            raise LabError(f"The test could not be run: {error}.") from None


def _manifest(folder: Path) -> Manifest:
    try:
        return Manifest.model_validate_json(read_file(folder / MANIFEST))
    except ValidationError:
        raise LabError(f"{folder / MANIFEST} is not as `lab shrink` wrote it.") from None


def _source(path: Path) -> Source:
    try:
        return Source.from_zip(read_file(path))
    except DAMAGE:
        raise LabError(f"{path} is not as `lab shrink` wrote it.") from None
