"""A commit's compiler source, sent along with a job because the lab may not have that commit."""

from base64 import b64encode
from contextlib import suppress
from pathlib import PurePosixPath

from pydantic import Base64Bytes, BaseModel, ConfigDict, Field

from lab.errors import LabError
from lab.service import patches
from lab.subjects.source import FOLDER, MAX_SOURCE_BYTES, Source

MAX_FILES = 5000

_LONGEST_PATH_BYTES = 255


class Upload(BaseModel):
    model_config = ConfigDict(extra="forbid")

    commit: str = Field(pattern=r"^([0-9a-f]{40}|[0-9a-f]{64})$")
    message: str
    files: dict[str, Base64Bytes] = Field(min_length=1, max_length=MAX_FILES)  # By path from lab/compiler.

    @classmethod
    def of(cls, draft: patches.Draft) -> "Upload":
        files = {name: b64encode(data) for name, data in draft.source.files.items()}
        return cls(commit=str(draft.revision), message=draft.message, files=files)

    def draft(self) -> patches.Draft:
        """The lab's own copy wins, so that an upload cannot pass for a commit that the lab knows."""
        with suppress(LabError):
            return patches.at_revision(self.commit)
        if sum(map(len, self.files.values())) > MAX_SOURCE_BYTES:
            raise LabError(f"{FOLDER} is larger than the limit of {MAX_SOURCE_BYTES // 2**20} MB.")
        for name in self.files:
            if not _is_plain(name) or any(
                str(folder) in self.files for folder in PurePosixPath(name).parents
            ):
                raise LabError(f"{name!r} cannot be the path of a file under {FOLDER}.")
        notice = f"The lab does not have commit {self.commit[:10]}, so its source was uploaded."
        return patches.Draft(self.commit, self.message, Source(self.files), notices=(notice,))


def _is_plain(path: str) -> bool:
    return (
        path.isprintable()
        and len(path.encode()) <= _LONGEST_PATH_BYTES
        and {"", ".", "..", ".git", "__pycache__"}.isdisjoint(path.split("/"))
    )
