"""A commit's compiler source, sent along with a job because the lab may not have that commit."""

from base64 import b64encode
from contextlib import suppress

from pydantic import Base64Bytes, BaseModel, ConfigDict, Field

from lab.errors import LabError
from lab.subjects.kinds.kind import Draft, Kind

MAX_FILES = 5000


class Upload(BaseModel):
    model_config = ConfigDict(extra="forbid")

    commit: str = Field(pattern=r"^([0-9a-f]{40}|[0-9a-f]{64})$")
    message: str
    files: dict[str, Base64Bytes] = Field(min_length=1, max_length=MAX_FILES)

    @classmethod
    def of(cls, draft: Draft) -> "Upload":
        assert draft.source
        files = {name: b64encode(data) for name, data in draft.source.files.items()}
        return cls(commit=str(draft.revision), message=draft.message, files=files)

    def draft(self, kind: Kind) -> Draft:
        """The lab's own copy wins, so that an upload cannot pass for a commit that the lab knows."""
        with suppress(LabError):
            return kind.resolve(self.commit)
        notice = f"The lab does not have commit {self.commit[:10]}, so its source was uploaded."
        return kind.adopt(self.commit, self.message, self.files).with_notice(notice)
