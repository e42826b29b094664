"""All that a run compiled its cases from, in one zip, so that a case can be compiled again anywhere."""

import io
import tempfile
import zipfile
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel
from sqlalchemy.orm import Session

from lab.analysis.cases import PROGRAM, CaseResult
from lab.errors import LabError, NotFound
from lab.service.measure import runs, workloads
from lab.service.measure.stages.explaining import Compilation, compile_again
from lab.store import blobs, results
from lab.store.models import Run
from lab.subjects.corpus import files, library
from lab.subjects.kinds import DEFAULT_SUBJECT, KINDS
from lab.subjects.kinds.kind import Capability
from lab.subjects.protocol.conversation import Conversation, Workload
from lab.subjects.sandbox.machine import MachineFault
from lab.subjects.sandbox.process import SubjectError
from lab.subjects.source.archives import zipped
from lab.subjects.source.tree import Source

_MANIFEST = "kit.json"
_SOURCE = "compiler.zip"


class _Manifest(BaseModel):
    workload: Workload  # Its paths are those in the zip.
    measured: CaseResult
    kind: str = DEFAULT_SUBJECT  # Of the subject.


def has_kit(run: Run, result: CaseResult | None) -> bool:
    """A case that failed has one too, with which to see it fail."""
    return (
        result is not None
        and result.kind != PROGRAM
        and run.patch.source_blob is not None
        and runs.can(run, Capability.EXPLAIN)
    )


def pack(session: Session, run_id: int, case: str) -> bytes:
    run = runs.finished(session, run_id)
    measured = results.load_case(session, case, [run.id]).get(run.id)
    if measured is None:
        raise NotFound(f"Run {run.id} has no case {case!r}.")
    if not (has_kit(run, measured) and run.patch.source_blob):
        raise LabError("Only what the built-in JIT or a compiler from git has compiled can be reproduced.")
    corpus = run.corpus
    recorded = [f"{corpus.profile_blob}.json"] if corpus.profile_blob else []
    packed = [corpus.library_blob + library.SUFFIX] if corpus.library_blob else []
    stored = {
        name: blobs.read(session, Path(name).stem)
        for name in {*corpus.classes, *corpus.classpath, *recorded, *packed}
    }
    profiles = workloads.profiles(blobs.read(session, run.profiles_blob)) if run.profiles_blob else []
    fresh = {f"profile-{number}.json": data for number, data in enumerate(profiles)}
    workload = Workload(
        classes=[*map(Path, corpus.classes)],
        classpath=[*map(Path, corpus.classpath)],
        flags=run.patch.flags,
        recorded_profile=Path(recorded[0]) if recorded else None,
        fresh_profiles=[*map(Path, fresh)],
        library=Path(packed[0]) if packed else None,
    )
    manifest = (
        _Manifest(workload=workload, measured=measured, kind=run.patch.subject.kind)
        .model_dump_json(indent=2)
        .encode()
    )
    source = blobs.read(session, run.patch.source_blob)
    return zipped(sorted({**stored, **fresh, _SOURCE: source, _MANIFEST: manifest}.items()))


def compile_from(kit: bytes, *, worktree: bool = False) -> Compilation:
    """On this machine, isolated as on a worker. With `worktree`, by the compiler in the checkout."""
    with (
        tempfile.TemporaryDirectory(prefix="lab-kit-") as scratch,
        zipfile.ZipFile(io.BytesIO(kit)) as archive,
    ):
        manifest = _Manifest.model_validate_json(archive.read(_MANIFEST))
        source = Source.from_zip(archive.read(_SOURCE))

        def unpacked(name: Path) -> Path:
            if name.suffix == files.SUFFIX:
                files.unpack(archive.read(str(name)), folder := Path(scratch, "files"))
                return folder
            return Path(archive.extract(str(name), Path(scratch, "inputs")))

        packed = manifest.workload
        workload = replace(
            packed,
            classes=[*map(unpacked, packed.classes)],
            classpath=[*map(unpacked, packed.classpath)],
            recorded_profile=packed.recorded_profile and unpacked(packed.recorded_profile),
            library=packed.library and unpacked(packed.library),
            fresh_profiles=[*map(unpacked, packed.fresh_profiles)],
        )
        try:
            launch = KINDS[manifest.kind].launch_here(source, Path(scratch, "compiler"), worktree=worktree)
            with Conversation(launch, workload) as subject:
                return compile_again(subject, manifest.measured)
        except (SubjectError, MachineFault) as error:
            raise LabError(str(error)) from None
