"""Settings, from `LAB_*` environment variables. docs/cli.md lists them.

`LAB_X_FILE` names a file that holds the value of `LAB_X`, which keeps a secret out of the environment.
"""

import os
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote, unquote

from pydantic import Field, PositiveFloat, PositiveInt, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from lab.errors import LabError

_ROOT = Path(__file__).resolve().parents[1]


def _own_checkout() -> Path | None:
    return _ROOT if (_ROOT / ".git").exists() else None


def _sqlite_url(path: Path) -> str:
    return f"sqlite:///{quote(str(path))}"


def sqlite_file(url: str) -> Path | None:
    """The file that a database's or a broker's URL names, if it names one."""
    path = url.partition("sqlite:///")[2].partition("?")[0]
    return Path(unquote(path)) if path else None


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="LAB_", env_ignore_empty=True, frozen=True)

    home: Path = Path("~/.jitlab")
    database_url: str = Field(default_factory=lambda s: _sqlite_url(s["home"] / "lab.sqlite"), repr=False)
    broker_url: str = Field(
        default_factory=lambda s: "sqla+" + _sqlite_url(s["home"] / "broker.sqlite"), repr=False
    )
    repository: Path | None = Field(default_factory=_own_checkout)
    secret_key: str | None = Field(default=None, repr=False)
    anonymous_reading: bool = True
    notify_urls: str = Field(default="", repr=False)

    url: str | None = None
    token: str | None = Field(default=None, repr=False)

    require_sandbox: bool = False
    case_seconds: PositiveFloat = 120
    subject_megabytes: PositiveInt = 4096
    build_megabytes: PositiveInt = 4096
    lease_seconds: float = Field(default=30, gt=0, allow_inf_nan=False)
    retention_days: int = Field(default=90, ge=1, le=36500)
    counter: Literal["auto", "kernel", "valgrind", "none"] = "auto"
    timing_seconds: float = Field(default=40, ge=0, allow_inf_nan=False)
    checks: str = "all"

    def private_paths(self) -> list[Path]:
        """Where the lab keeps its state and its credentials."""
        files = (os.environ.get(f"LAB_{name.upper()}_FILE") for name in type(self).model_fields)
        embedded = map(sqlite_file, (self.database_url, self.broker_url))
        databases = (f"{path}{suffix}" for path in embedded if path for suffix in ("", "-wal"))
        return [self.home, *map(Path, filter(None, [*files, *databases]))]

    @model_validator(mode="before")
    @classmethod
    def _read_files(cls, values: dict[str, Any]) -> dict[str, Any]:
        for name in cls.model_fields.keys() - values.keys():
            variable = f"LAB_{name.upper()}_FILE"
            if path := os.environ.get(variable):
                try:
                    values[name] = Path(path).read_text(encoding="utf-8-sig").strip()
                except OSError as error:
                    raise LabError(f"{variable}: cannot read {path}: {error.strerror}") from error
                except UnicodeDecodeError:
                    raise LabError(f"{variable}: {path} is not UTF-8 text.") from None
        return values

    @field_validator("home", "repository")
    @classmethod
    def _absolute(cls, path: Path | None) -> Path | None:
        try:
            return path and path.expanduser().absolute()
        except RuntimeError:
            raise ValueError(f"there is no home folder for {path}") from None

    @field_validator("url")
    @classmethod
    def _ready_for_a_path(cls, url: str | None) -> str | None:
        return url and url.strip().rstrip("/")


def settings() -> Settings:
    """Those of the environment as it is now."""
    return _read(tuple((name, os.environ[name]) for name in os.environ if name.startswith(("LAB_", "HOME"))))


@lru_cache(maxsize=1)
def _read(_variables: object) -> Settings:
    """This takes a millisecond, and every transaction asks."""
    try:
        return Settings()
    except ValidationError as error:
        problem = error.errors()[0]
        raise LabError(f"LAB_{str(problem['loc'][0]).upper()}: {problem['msg']}") from None
