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
from lab.service import explanations, runs, stored_runs
from lab.service.explanations import Compilation
from lab.store import blobs, results
from lab.store.models import BUILT_IN_SUBJECT, Run
from lab.subjects.archives import zipped
from lab.subjects.process import SubjectError
from lab.subjects.source import Source
from lab.subjects.subject import Launch, Subject, Workload

_MANIFEST = "kit.json"
_SOURCE = "compiler.zip"


class _Manifest(BaseModel):
    workload: Workload  # Its paths are those in the zip.
    measured: CaseResult


def has_kit(run: Run, result: CaseResult | None) -> bool:
    """A case that failed has one too, with which to see it fail."""
    return result is not None and result.kind != PROGRAM and run.patch.subject == BUILT_IN_SUBJECT


def pack(session: Session, run_id: int, case: str) -> bytes:
    run = stored_runs.finished(session, run_id)
    measured = results.load_case(session, case, [run.id]).get(run.id)
    if measured is None:
        raise NotFound(f"Run {run.id} has no case {case!r}.")
    if not (has_kit(run, measured) and run.patch.source_blob):
        raise LabError("Only a method or an OSR entry of the built-in JIT can be reproduced.")
    corpus = run.corpus
    recorded = [f"{corpus.profile_blob}.json"] if corpus.profile_blob else []
    stored = {
        name: blobs.read(session, Path(name).stem) for name in {*corpus.classes, *corpus.classpath, *recorded}
    }
    fresh = {f"profile-{number}.json": data for number, data in enumerate(runs.profiles(session, run))}
    workload = Workload(
        classes=[*map(Path, corpus.classes)],
        classpath=[*map(Path, corpus.classpath)],
        flags=run.patch.flags,
        recorded_profile=Path(recorded[0]) if recorded else None,
        fresh_profiles=[*map(Path, fresh)],
    )
    manifest = _Manifest(workload=workload, measured=measured).model_dump_json(indent=2).encode()
    source = blobs.read(session, run.patch.source_blob)
    return zipped(sorted({**stored, **fresh, _SOURCE: source, _MANIFEST: manifest}.items()))


def compile_from(kit: bytes, source: Source | None = None) -> Compilation:
    """On this machine, isolated as on a worker. `source` takes the place of the run's own compiler."""
    with (
        tempfile.TemporaryDirectory(prefix="lab-kit-") as scratch,
        zipfile.ZipFile(io.BytesIO(kit)) as archive,
    ):
        manifest = _Manifest.model_validate_json(archive.read(_MANIFEST))
        source = source or Source.from_zip(archive.read(_SOURCE))
        source.write(root := Path(scratch, "compiler"))

        def unpacked(name: Path) -> Path:
            return Path(archive.extract(str(name), Path(scratch, "inputs")))

        packed = manifest.workload
        workload = replace(
            packed,
            classes=[*map(unpacked, packed.classes)],
            classpath=[*map(unpacked, packed.classpath)],
            recorded_profile=packed.recorded_profile and unpacked(packed.recorded_profile),
            fresh_profiles=[*map(unpacked, packed.fresh_profiles)],
        )
        try:
            with Subject(Launch.of_jit(root, source.hash), workload) as subject:
                return explanations.compile_again(subject, manifest.measured)
        except SubjectError as error:
            raise LabError(str(error)) from None
