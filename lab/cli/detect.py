"""`lab detect`: the change-point detector, on series from a file."""

import json
from pathlib import Path
from typing import Annotated

import typer
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, ValidationError

from lab.analysis import changepoints
from lab.errors import LabError


class _Series(BaseModel):
    model_config = ConfigDict(strict=True)

    id: str | int
    values: list[FiniteFloat] = Field(max_length=changepoints.MAX_POINTS)


def detect(
    file: Annotated[Path, typer.Argument(help='JSON Lines, each {"id": ..., "values": [...]}.')],
) -> None:
    """Find the steps and drift in series of measurements.

    Prints {"id", "changes"} for each series, where a change is the first index at a new level.
    A series that moves gradually also gets "drifts".
    """
    for series in _read(file):
        found = changepoints.detect(series.values)
        line: dict[str, object] = {"id": series.id, "changes": [step.start for step in found.steps]}
        if found.drifts:
            line["drifts"] = [{"start": drift.start, "end": drift.end} for drift in found.drifts]
        print(json.dumps(line))


def _read(file: Path) -> list[_Series]:
    """All of the file is checked before anything is printed."""
    try:
        lines = file.read_text(encoding="utf-8-sig").split("\n")
    except OSError as error:
        raise LabError(f"Cannot read {file}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise LabError(f"{file} is not UTF-8 text.") from None
    if not any(map(str.strip, lines)):
        raise LabError(f"{file} holds no series.")
    return [_parse(line, f"{file}, line {number}") for number, line in enumerate(lines, 1) if line.strip()]


def _parse(line: str, place: str) -> _Series:
    try:
        return _Series.model_validate_json(line)
    except ValidationError as error:
        fault = error.errors()[0]
    match fault["loc"]:
        case ("values", int(index)) if isinstance(fault["input"], str):
            cause = f"values[{index}] is text. Write a number, with no quotes"
        case ("values", int(index)):
            cause = f"values[{index}] is not a finite number"
        case ("values",) if fault["type"] == "too_long":
            cause = f"a series may have at most {changepoints.MAX_POINTS:,} values"
        case ("values",):
            cause = '"values" must be a list of numbers'
        case ("id", *_):
            cause = '"id" must be a string or an integer'
        case _:
            cause = 'expected one JSON object, {"id": ..., "values": [...]}'
    raise LabError(f"{place}: {cause}.")
