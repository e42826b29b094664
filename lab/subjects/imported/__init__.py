"""Results that another tool measured: those of JMH, LNT and lit. docs/importing.md has the rules."""

import json
from collections.abc import Collection
from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json

from lab.errors import LabError
from lab.subjects.imported import jmh, lit, lnt
from lab.subjects.imported.collector import Collector, Imported, storable

MAX_BYTES = 64 * 2**20


def read(name: str, data: bytes, known: Collection[str] = ()) -> Imported:
    """`name` is what messages call the file. A metric keeps the name that it has in `known`, the history."""
    if len(data) > MAX_BYTES:
        raise LabError(f"{name} is larger than the limit of {MAX_BYTES >> 20} MB.")
    neither = f"{name} is neither JMH's JSON nor an LNT report nor lit's results"
    try:
        content = _parsed(data)
    except (ValueError, RecursionError) as error:
        raise LabError(f"{neither}: it is not JSON ({error}).") from None
    reader = next((each for each in (jmh, lit, lnt) if each.recognizes(content)), None)
    if reader is None:
        raise LabError(f"{neither}: it has no list of benchmarks, and no `tests` or `Tests`.")
    collector = Collector(known)
    try:
        reader.read(content, collector)
        return collector.finish()
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"]))
        raise LabError(f"{name} is not a valid {reader.FORMAT}: {where}: {problem['msg']}.") from None
    except LabError as error:
        raise LabError(f"{name} {storable(str(error))}") from None


def _parsed(data: bytes) -> Any:
    try:
        return from_json(data)
    except ValueError:  # The slower parser also takes UTF-16 and lone surrogates.
        return json.loads(data)
