"""Listing and uploading corpora."""

from collections.abc import Sequence

from apiflask import APIBlueprint
from apiflask.fields import UploadFile
from pydantic import BaseModel, Field

from lab.service.catalog import corpora
from lab.service.jobs.reports import CorpusInfo
from lab.service.records import Corpus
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
    arguments: str = Field("", description="A line for each program that has some, such as `p.Main 1000`.")
    files: bool = Field(False, description="`classes` is a zip of any files, for a subject that reads those.")
    jdk: str = Field("", description="A registered JDK, on whose class library the programs run.")
    library: UploadFile | None = Field(None, description="In place of `jdk`: what `lab corpus add` packs.")
    osr: bool = False
    nightly: bool = Field(False, description="Add it to the nightly schedule. For admins.")


@api.get("/corpora")
@api.output(schemas.many(CorpusInfo))
def newest() -> Sequence[Corpus]:
    """List the newest version of each corpus."""
    return corpora.newest_versions(db())


@api.get("/corpora/<name>")
@api.output(schemas.many(CorpusInfo))
def versions(name: str) -> Sequence[Corpus]:
    """List a corpus's versions, newest first."""
    return corpora.versions(db(), corpora.latest(db(), name).name)


@api.post("/corpora")
@api.input(CorpusUpload, location="form_and_files", arg_name="upload")
@api.output(CorpusInfo, status_code=201)
def add(upload: CorpusUpload) -> Corpus:
    """Store a corpus. A name used again makes a new version."""
    corpus = uploads.add_corpus(
        upload.name,
        mains=upload.mains,
        arguments=upload.arguments,
        osr=upload.osr,
        nightly=upload.nightly,
        files=upload.files,
        jdk=upload.jdk,
    )
    db().commit()
    return corpus
