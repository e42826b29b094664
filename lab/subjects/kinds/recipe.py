"""How a compiler from git is built and run: the TOML file of `lab subject add-git`. See docs/git.md."""

import difflib
import tomllib
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from lab.errors import LabError
from lab.subjects.toolchain import placeholders

MAX_CHARACTERS = 2**16

_Text = Annotated[str, Field(pattern=r"^[^\x00]*[^\x00\s][^\x00]*$")]
# For each command, the placeholders that it must have, and the others that it may.
_PLACEHOLDERS = {
    "build": ((), ("build",)),
    "compile": (("source", "output"), ("build", "corpus", "flags")),
    "link": (("object", "output"), ("build", "corpus", "flags")),
    "run": (("program",), ("build", "corpus")),
    "command": ((), ("build",)),
    "jdk": ((), ("build",)),
}
_WAYS = "compile", "command", "jdk"
_NEEDS = {"compile": "sources", "sources": "compile", "link": "compile", "programs": "link", "run": "link"}


class Recipe(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    build: _Text = "true"
    sources: list[_Text] = []
    compile: _Text | None = None
    link: _Text | None = None
    programs: list[_Text] = []
    run: _Text = "{program}"
    command: _Text | None = None
    jdk: _Text | None = None
    keep: list[_Text] = []
    tools: list[Annotated[str, Field(pattern=r"^/[^\x00]+$")]] = []
    environment: dict[
        Annotated[str, Field(pattern=r"^\w+$")], Annotated[str, Field(pattern=r"^[^\x00]*$")]
    ] = {}
    shared_tmp: bool = False
    build_seconds: float = Field(default=3600, gt=0, le=7 * 86400)
    build_megabytes: int = Field(default=8192, gt=0, le=2**24)
    disk_megabytes: int = Field(default=8192, gt=0, le=2**24)

    @classmethod
    def read(cls, text: str) -> "Recipe":
        if len(text) > MAX_CHARACTERS:
            raise LabError(f"The configuration is longer than the limit of {MAX_CHARACTERS:,} characters.")
        try:
            return cls.model_validate(tomllib.loads(text.removeprefix("\ufeff")))
        except ValidationError as error:
            problem = error.errors()[0]
            key = str(problem["loc"][0])
            if problem["type"] == "extra_forbidden":
                near = "".join(
                    f" Did you mean {it}?" for it in difflib.get_close_matches(key, cls.model_fields, 1)
                )
                raise LabError(f"The configuration has an unknown key {key!r}.{near}") from None
            if problem["type"] == "string_pattern_mismatch":
                wanted = "needs absolute paths" if key == "tools" else "has an empty or malformed value"
                raise LabError(f"The configuration's key {key} {wanted}.") from None
            raise LabError(f"The configuration's key {key} is wrong: {problem['msg']}.") from None
        except (ValueError, RecursionError) as error:
            raise LabError(f"The configuration is not TOML: {error}.") from None

    @model_validator(mode="after")
    def _check(self) -> Self:
        given = {key for key in self.model_fields_set if getattr(self, key)}
        if len(ways := [key for key in _WAYS if key in given]) != 1:
            has = " and ".join(ways) or "none"
            raise LabError(f"The configuration needs one of the keys compile, command and jdk. It has {has}.")
        for key, needed in _NEEDS.items():
            if key in given and needed not in given:
                raise LabError(f"The configuration's key {key} needs the key {needed} too.")
        for key in sorted(given & _PLACEHOLDERS.keys()):
            if "\N{NO-BREAK SPACE}" in getattr(self, key):  # It comes with text pasted from a page.
                raise LabError(f"The configuration's key {key} has a no-break space. Type a plain one.")
            (required, optional), found = _PLACEHOLDERS[key], placeholders.names(getattr(self, key))
            if lacking := [name for name in required if name not in found]:
                raise LabError(f"The configuration's key {key} lacks {{{lacking[0]}}}.")
            if unknown := sorted(found - {*required, *optional}):
                known = ", ".join(f"{{{name}}}" for name in (*required, *optional))
                raise LabError(
                    f"The configuration's key {key} has {{{unknown[0]}}}, and may only have {known}. "
                    f"If the braces are the command's own, write {{ {unknown[0]} }}."
                )
        return self
