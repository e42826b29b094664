"""From a run to the command and the files that its subject needs on this machine.

Call these outside any transaction, with a run whose patch, builds and corpus have been read.
"""

from base64 import b64decode
from dataclasses import replace
from pathlib import Path

from sqlalchemy.orm import Session, joinedload

from lab.service.catalog import subjects
from lab.service.measure import made_builds
from lab.store import blobs
from lab.store.columns import unpack
from lab.store.database import transaction
from lab.store.models import Comparison, Corpus, Patch, Run, Subject
from lab.subjects.cache import cached
from lab.subjects.corpus import files, library
from lab.subjects.kinds.kind import Capability
from lab.subjects.protocol.conversation import Launch, Workload
from lab.subjects.source.tree import Source

_WHOLE = joinedload(Run.corpus), joinedload(Run.patch).joinedload(Patch.subject).joinedload(Subject.builds)


def read_run(session: Session, run_id: int) -> Run:
    return session.get_one(Run, run_id, options=_WHOLE, populate_existing=True)


def of_run(run: Run, report: made_builds.Report = lambda _: None) -> tuple[Launch, Workload]:
    return launch_of(run, report), _workload(run)


def of_comparison(comparison_id: int) -> list[tuple[Launch, Workload]]:
    """The baseline's, then the candidate's."""
    with transaction() as session:
        comparison = session.get_one(Comparison, comparison_id)
        sides = [read_run(session, run) for run in (comparison.base_id, comparison.candidate_id)]
    return [*map(of_run, sides)]


def launch_of(run: Run, report: made_builds.Report = lambda _: None) -> Launch:
    patch = run.patch

    def source() -> Source:
        is_built = subjects.can(patch.subject, Capability.BUILD)
        return made_builds.read(run, report) if is_built else source_of(patch)

    return subjects.kind_of(patch.subject).launch(patch, source, lambda: report(""))


def source_of(patch: Patch) -> Source:
    return Source.from_zip(_blob(patch.source_blob))


def expected_output(run: Run, program: str) -> str | None:
    if not run.corpus.is_files:
        return run.corpus.expected.get(program)
    return files.expected_output(_workload(run).classes[0], program)


def profiles(packed: bytes) -> list[bytes]:
    """From a run's `profiles_blob`: what each of its programs recorded."""
    return [*map(b64decode, unpack(packed))]


def classes_of(corpus: Corpus) -> Workload:
    packed = _file(corpus.library_blob + library.SUFFIX) if corpus.library_blob else None
    return Workload([*map(_file, corpus.classes)], [*map(_file, corpus.classpath)], library=packed)


def _file(name: str) -> Path:
    if (digest := name.removesuffix(files.SUFFIX)) != name:
        return cached(f"{digest}.files", lambda path: files.unpack(_blob(digest), path))
    return cached(name, lambda path: path.write_bytes(_blob(path.stem)))


def _workload(run: Run) -> Workload:
    corpus = run.corpus
    return replace(
        classes_of(corpus),
        programs=corpus.programs,
        arguments=corpus.arguments,
        flags=run.patch.flags,
        recorded_profile=_file(f"{corpus.profile_blob}.json") if corpus.profile_blob else None,
        fresh_profiles=_fresh_profiles(run),
    )


def _fresh_profiles(run: Run) -> list[Path]:
    """None until the run's programs have been profiled."""

    def write(folder: Path) -> None:
        folder.mkdir()
        for number, data in enumerate(profiles(_blob(run.profiles_blob))):
            (folder / f"{number:06}.json").write_bytes(data)

    return sorted(cached(f"{run.profiles_blob}.profiles", write).iterdir()) if run.profiles_blob else []


def _blob(digest: str | None) -> bytes:
    assert digest
    with transaction() as session:
        return blobs.read(session, digest)
