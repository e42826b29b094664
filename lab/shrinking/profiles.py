"""Profiles that follow their methods through edits. docs/runtime.md has the format."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Any

from lab.shrinking.classfile.structures import Code
from lab.shrinking.classfile.writing import write
from lab.shrinking.linking import Classes, methods_in

Record = dict[str, Any]
Profiles = Mapping[str, Sequence[Record]]
"""By method. Its records add up."""


def read(fresh: Iterable[bytes], recorded: bytes | None = None) -> Profiles:
    profiles: dict[str, list[Record]] = {}
    for data in fresh:
        for method, record in json.loads(data)["methods"].items():
            profiles.setdefault(method, []).append(record)
    older = json.loads(recorded)["methods"] if recorded else {}
    return {method: [record] for method, record in older.items()} | profiles


def classes_seen(profiles: Profiles, methods: Iterable[str]) -> list[str]:
    records = (record for method in methods for record in profiles.get(method, ()))
    rows = (row for it in records for key in ("sites", "parameters") for row in it.get(key, {}).values())
    return [name for row in rows for name in row.get("types", ())]


def offsets_by_origin(classes: Classes, method: str) -> dict[int | None, int]:
    code, offsets = _code_of(classes, method)
    return {each.origin: offset for each, offset in zip(code.instructions, offsets, strict=False)}


def files(profiles: Profiles, classes: Classes) -> Iterator[bytes]:
    methods = [each for each in methods_in(classes) if each in profiles]
    for records in zip_longest(*(profiles[each] for each in methods)):
        moved = {
            it: _moved(record, classes, it) for it, record in zip(methods, records, strict=True) if record
        }
        yield json.dumps({"version": 1, "methods": moved}).encode()


def _code_of(classes: Classes, method: str) -> tuple[Code, Sequence[int]]:
    klass = classes[method.partition(".")[0]]
    [code] = (each.code for each in klass.members if each.id == method and each.code)
    return code, write(klass).offsets[method]


def _moved(record: Record, classes: Classes, method: str) -> Record:
    (code, offsets), at = _code_of(classes, method), offsets_by_origin(classes, method)
    entered = {offsets[each.target] for each in code.handlers if each.origin in record.get("entered", ())}
    return {key: value for key, value in record.items() if key != "shape"} | {
        "sites": {str(at[int(bci)]): site for bci, site in record.get("sites", {}).items() if int(bci) in at},
        "entered": sorted(entered),
        "traps": [[at[bci], *rest] for bci, *rest in record.get("traps", ()) if bci in at],
    }
