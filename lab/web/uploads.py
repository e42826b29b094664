"""Adding a corpus from uploaded files, for the form and the API alike."""

import tempfile
from pathlib import Path

from flask import request
from werkzeug.utils import secure_filename

from lab.service.catalog import corpora, jdks
from lab.service.nightly import schedules
from lab.service.records import Corpus, Role
from lab.web import access
from lab.web.database import db

_LONGEST_NAME = 120


def add_corpus(
    name: str, *, mains: str, arguments: str, osr: bool, nightly: bool, files: bool, jdk: str
) -> Corpus:
    """The files are the request's `classes`, `classpath`, `profile` and `library`."""
    _check_access(nightly)
    folder = _folder_of(jdk) if jdk else None
    with tempfile.TemporaryDirectory() as scratch:
        classes, classpath, profiles, libraries = (
            _save(field, scratch) for field in ("classes", "classpath", "profile", "library")
        )
        wanted = corpora.CorpusRequest(
            name.strip(),
            classes,
            classpath,
            [*mains.replace(",", " ").split(), *filter(str.strip, arguments.split("\n"))],
            next(iter(profiles), None),
            osr,
            files,
            next(iter(libraries), folder),
        )
        return _add(wanted, nightly)


def add_everyday(jdk: str, *, nightly: bool) -> Corpus:
    _check_access(nightly)
    return _add(corpora.everyday(_folder_of(jdk)), nightly)


def _check_access(nightly: bool) -> None:
    if nightly:
        access.demand(Role.ADMIN, "Adding a corpus to a schedule")


def _folder_of(jdk: str) -> Path:
    folder = jdks.folder_of(db(), jdk)
    db().commit()  # Reading the library is slow.
    return folder


def _add(wanted: corpora.CorpusRequest, nightly: bool) -> Corpus:
    corpus = corpora.add(db(), wanted)
    if nightly:
        schedules.add_to_nightly(db(), corpus.name)
    return corpus


def _save(field: str, scratch: str) -> list[Path]:
    """Each in a folder of its own and under its own name, by which messages call it."""
    paths = []
    for upload in filter(None, request.files.getlist(field)):
        given = Path(upload.filename or "")
        name = (secure_filename(given.stem) or "upload") + given.suffix
        paths.append(Path(tempfile.mkdtemp(dir=scratch), secure_filename(name)[-_LONGEST_NAME:]))
        upload.save(paths[-1])
    return paths
