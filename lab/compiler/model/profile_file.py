"""Profiles as JSON: a record for each method. docs/runtime.md has the format."""

import json
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lab.compiler.classfile.bytecode import BRANCHES, INVOKES, successors
from lab.compiler.classfile.structures import Instruction, Method
from lab.compiler.errors import InputError
from lab.compiler.model.method_data import TYPE_WIDTH, TYPED_OPS, Layout, MethodData, Snapshot

VERSION = 1

Record = dict[str, Any]


def _shape(method: Method) -> int:
    """A checksum of the instructions and where they lead, which is all that a profile's meaning rests on."""
    assert method.code
    outline = [(each.bci, each.op, successors(each)) for each in method.code.instructions.values()]
    return zlib.crc32(repr(outline).encode())


def _site_kind(instruction: Instruction) -> tuple[str, int]:
    """What a record calls this instruction, and how many counts it has."""
    if instruction.op in BRANCHES:
        return "branch", 2
    if instruction.op == "switch":
        return "switch", 1 + len(instruction.operand.cases)
    return ("call" if instruction.op in INVOKES else "test"), (2 if instruction.op in TYPED_OPS else 1)


def record_of(method: Method, profile: Snapshot) -> Record:
    assert method.code
    layout = profile.layout
    sites = {}
    for bci in layout.bytecode_cells:
        instruction = method.code.instructions[bci]
        kind, size = _site_kind(instruction)
        if any(counts := profile.counts(bci, size)):
            site: Record = {"kind": kind, "counts": counts}
            if instruction.op in TYPED_OPS:
                site |= _row(*profile.types_at(bci))
            sites[str(bci)] = site
    return {
        "shape": _shape(method),
        "invocations": profile.invocations,
        "back_edges": profile.back_edges,
        "sites": sites,
        "parameters": {str(n): _row(*profile.parameter_types(n)) for n in layout.parameter_cells},
        "entered": [bci for bci in layout.handler_cells if profile.was_entered(bci)],
        "traps": [[bci, reason, count] for (bci, reason), count in sorted(profile.traps.items())],
    }


def _row(classes: Sequence[tuple[str, int]], others: int) -> Record:
    return {"types": dict(classes), "others": others}


def restore(method: Method, records: list[Record]) -> MethodData | None:
    fitting = [record for record in records if _fits(record, method)]
    if not fitting:
        return None
    data = MethodData(method)
    for record in fitting:
        data.invocations += record.get("invocations", 0)
        data.back_edges += record.get("back_edges", 0)
        for bci, site in record.get("sites", {}).items():
            first = data.layout.bytecode_cells[int(bci)]
            for cell, count in enumerate(site["counts"], start=first):
                data.cells[cell] += count
            if "types" in site:
                _add_row(data, first + 2, site)
        for argument, row in record.get("parameters", {}).items():
            _add_row(data, data.layout.parameter_cells[int(argument)], row)
        for bci in record.get("entered", []):
            data.enter_handler(bci)
        for bci, reason, count in record.get("traps", []):
            data.traps[bci, reason] += count
    return data


def _add_row(data: MethodData, first: int, row: Record) -> None:
    for name, count in sorted(row["types"].items(), key=lambda pair: -pair[1]):
        data.record_type(first, name, count)
    data.cells[first + 2 * TYPE_WIDTH] += row.get("others", 0)


def _fits(record: Record, method: Method) -> bool:
    if not method.code or ("shape" in record and record["shape"] != _shape(method)):
        return False
    layout = Layout(method)
    for bci, site in record.get("sites", {}).items():
        if int(bci) not in layout.bytecode_cells:
            return False
        instruction = method.code.instructions[int(bci)]
        if _site_kind(instruction) != (site["kind"], len(site["counts"])):
            return False
        if "types" in site and instruction.op not in TYPED_OPS:
            return False
    return all(int(n) in layout.parameter_cells for n in record.get("parameters", {})) and all(
        bci in layout.handler_cells for bci in record.get("entered", [])
    )


def write_file(path: Path, methods: dict[str, Record]) -> None:
    try:
        path.write_text(json.dumps({"version": VERSION, "methods": methods}, sort_keys=True) + "\n")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def read_file(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path.name} is not a profile: it is not JSON ({error})") from None
    match content:
        case {"version": version} if version != VERSION:
            raise InputError(
                f"{path.name} is a profile of version {version!r}, and only {VERSION} can be read"
            )
        case {"version": _, "methods": dict(methods)}:
            for method_id, record in methods.items():
                if not _is_well_formed(record):
                    raise InputError(
                        f"{path.name}: the profile of {method_id} is malformed: "
                        "a key is missing, or an index or a count is not an integer of 0 or more"
                    )
            return dict(content)
    raise InputError(f"{path.name} is not a profile: it needs a `version` and `methods`")


def _is_well_formed(record: Any) -> bool:
    try:
        sites, parameters = record.get("sites", {}), record.get("parameters", {})
        numbers = [record.get("invocations", 0), record.get("back_edges", 0), *record.get("entered", [])]
        numbers += map(int, [*sites, *parameters])
        words = [site["kind"] for site in sites.values()]
        for site in sites.values():
            numbers += site["counts"]
        for row in [*(site for site in sites.values() if "types" in site), *parameters.values()]:
            numbers += [*row["types"].values(), row.get("others", 0)]
        for bci, reason, count in record.get("traps", []):
            numbers += [bci, count]
            words.append(reason)
    except (AttributeError, KeyError, TypeError, ValueError):
        return False
    return all(type(n) is int and 0 <= n < 1 << 63 for n in numbers) and all(type(w) is str for w in words)
