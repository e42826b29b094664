"""Listing and uploading corpora."""

from collections.abc import Sequence
from datetime import datetime

from apiflask import APIBlueprint
from apiflask.fields import UploadFile
from pydantic import BaseModel, Field

from lab.service import corpora
from lab.store import models
from lab.web import uploads
from lab.web.api import schemas
from lab.web.database import db

api = APIBlueprint("api_corpora", __name__, tag="Corpora")


class CorpusUpload(BaseModel):
    name: str
    classes: UploadFile = Field(description="A jar or class file to measure. It may be repeated.")
    classpath: UploadFile | None = Field(None, description="A dependency. It may be repeated.")
    profile: UploadFile | None = None
    mains: str = Field("", description="Main classes, separated by spaces.")
    osr: bool = False
    nightly: bool = False


class Corpus(schemas.Output):
    name: str
    version: int
    case_count: int
    programs: list[str]
    osr: bool
    skipped: list[str]
    created_at: datetime


@api.get("/corpora")
@api.output(list[Corpus])
def newest() -> Sequence[models.Corpus]:
    """List the newest version of each corpus."""
    return corpora.newest_versions(db())


@api.get("/corpora/<name>")
@api.output(list[Corpus])
def versions(name: str) -> Sequence[models.Corpus]:
    """List a corpus's versions, newest first."""
    return corpora.versions(db(), corpora.latest(db(), name).name)


@api.post("/corpora")
@api.input(CorpusUpload, location="form_and_files", arg_name="upload")
@api.output(Corpus, status_code=201)
def add(upload: CorpusUpload) -> models.Corpus:
    """Store a corpus. A name used again makes a new version."""
    corpus = uploads.add_corpus(upload.name, mains=upload.mains, osr=upload.osr, nightly=upload.nightly)
    db().commit()
    return corpus
