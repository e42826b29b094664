"""From a run in the database to the command and the files that its subject needs on this machine."""

from pathlib import Path

from sqlalchemy.orm import Session

from lab.service import builds, runs
from lab.store import blobs
from lab.store.models import BUILT_IN_SUBJECT, Patch, Run
from lab.subjects import files
from lab.subjects.cache import cached
from lab.subjects.source import Source
from lab.subjects.subject import Launch, Workload, install


def of_run(session: Session, run: Run) -> tuple[Launch, Workload]:
    return _launch(session, run.patch), _workload(session, run)


def _launch(session: Session, patch: Patch) -> Launch:
    if patch.subject != BUILT_IN_SUBJECT:
        return builds.launch(session, patch)

    def unpack(root: Path) -> None:
        assert patch.source_blob is not None
        install(Source.from_zip(blobs.read(session, patch.source_blob)), root)

    return Launch.of_jit(cached(patch.source_hash, unpack), patch.source_hash)


def _workload(session: Session, run: Run) -> Workload:
    def file(name: str) -> Path:
        if (digest := name.removesuffix(files.SUFFIX)) != name:
            return cached(f"{digest}.files", lambda path: files.unpack(blobs.read(session, digest), path))
        return cached(name, lambda path: path.write_bytes(blobs.read(session, path.stem)))

    corpus = run.corpus
    return Workload(
        classes=[file(name) for name in corpus.classes],
        classpath=[file(name) for name in corpus.classpath],
        programs=corpus.programs,
        flags=run.patch.flags,
        recorded_profile=file(f"{corpus.profile_blob}.json") if corpus.profile_blob else None,
        fresh_profiles=_fresh_profiles(session, run),
    )


def _fresh_profiles(session: Session, run: Run) -> list[Path]:
    """None until the run's programs have been profiled."""

    def write(folder: Path) -> None:
        folder.mkdir()
        for number, data in enumerate(runs.profiles(session, run)):
            (folder / f"{number:06}.json").write_bytes(data)

    return sorted(cached(f"{run.profiles_blob}.profiles", write).iterdir()) if run.profiles_blob else []
