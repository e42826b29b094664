"""Reads what -XX:+PrintMethodData prints, into the records of a profile file (docs/runtime.md).

static p.C::m(Lp/Shape;)I
  invocation_counter:                  1000
   1 invokevirtual 7 <p/Shape.area()I>
  0    bci: 1    VirtualCallData    count(0) entries(1)
                                    'p/Circle'(1000 1.00)
"""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from lab.subjects.hotspot.names import is_hidden, method_id, unescaped

Record = dict[str, Any]

_HEADING = re.compile(r"(?:(?:static|final|synchronized|native) )*(\S+?)::(.+?)(\([^(]*\)\S+)\s*")
_COUNTER = re.compile(r" +(invocation|backedge)_counter: +(\d+)")
_BYTECODE = re.compile(r" *(\d+) (\w+)")
# From index 10000 the columns run together.
_DATA = re.compile(r" *\d+ *bci: (\d+) *([A-Za-z]+Data)(.*)")
_NUMBER = re.compile(r"(not taken|\w+)\((-?\d+)\)")
_CLASS = r"(?:'(?P<name>.+)'|\{type array (?P<primitive>\w+)\})(?P<brackets>(?:\[\])*)"
_RECEIVER = re.compile(rf" +{_CLASS}\((?P<count>\d+) \S+\)")
_RETURNED = re.compile(r" +return type +'(.+)'")
_TRAP = re.compile(r"trap\((#?\w+)")

_RULE = "-" * 72
_MORE_DATA = " " * 16
_CHECKS = ("null_check", "range_check", "class_check", "array_check", "div0_check")
_DIVISION = re.compile(r"[il](?:div|rem)")
_ARRAY_ACCESS = re.compile(r"[abcdfils]a(?:load|store)")
_PRIMITIVES = {"bool": "Z", "boolean": "Z", "long": "J"}  # The others go by their initials.
_NULL_SEEN = 1
_NEGATIVE = 2**31


@dataclass
class _Site:
    bci: int
    opcode: str
    layout: str
    lines: list[str]


@dataclass
class _Method:
    id: str
    counters: dict[str, int] = field(default_factory=dict)
    sites: list[_Site] = field(default_factory=list)


def read(lines: Iterable[str]) -> dict[str, Record]:
    """By method. Of classes that several loaders defined, the busiest copy counts, which is printed first."""
    methods = [method for method in _methods(lines) if not is_hidden(method.id)]
    lambdas = dict(pair for method in methods for pair in _lambdas(method))
    return {method.id: _record(method, lambdas) for method in reversed(methods)}


def _methods(lines: Iterable[str]) -> Iterator[_Method]:
    method: _Method | None = None
    previous, opcodes = "", dict[int, str]()
    for line in lines:
        if previous.startswith(_RULE) and (heading := _HEADING.fullmatch(line)):
            if method:
                yield method
            method, opcodes = _Method(method_id(*heading.groups())), {}
        elif method is None:
            pass
        elif data := _DATA.match(line):
            method.sites.append(_Site(int(data[1]), opcodes.get(int(data[1]), ""), data[2], [data[3]]))
        elif line.startswith(_MORE_DATA) and method.sites:
            method.sites[-1].lines.append(line)
        elif bytecode := _BYTECODE.match(line):
            opcodes[int(bytecode[1])] = bytecode[2]
        elif counter := _COUNTER.match(line):
            method.counters[counter[1]] = int(counter[2])
        previous = line
    if method:
        yield method


def _lambdas(method: _Method) -> Iterator[tuple[str, str]]:
    """HotSpot's name for each lambda's class, and the JIT's. What an invokedynamic returned links the two."""
    owner, _, member = method.id.partition(".")
    name, parenthesis, rest = member.rpartition("(")
    checksum = zlib.crc32(ascii((name, parenthesis + rest)).encode())
    for site in method.sites:
        for returned in map(_RETURNED.match, site.lines if site.opcode == "invokedynamic" else ()):
            if returned and is_hidden(returned[1]):
                yield unescaped(returned[1]), f"{owner}$$Site${checksum:08x}${site.bci}"


def _record(method: _Method, lambdas: Mapping[str, str]) -> Record:
    sites = {str(site.bci): counted for site in method.sites if (counted := _counts(site, lambdas))}
    return {
        "invocations": method.counters.get("invocation", 0),
        "back_edges": method.counters.get("backedge", 0),
        "sites": {bci: site for bci, site in sites.items() if any(site["counts"])},
        "traps": [[site.bci, reason, 1] for site in method.sites for reason in _failed_checks(site)],
    }


def _counts(site: _Site, lambdas: Mapping[str, str]) -> Record | None:
    numbers = [(name, int(n)) for line in site.lines for name, n in _NUMBER.findall(line)]
    named = dict(numbers)
    match site.layout:
        case "BranchData":
            return {"kind": "branch", "counts": [named["not taken"], named["taken"]]}
        case "MultiBranchData":
            return {"kind": "switch", "counts": [n for name, n in numbers if name.endswith("count")]}
        case "CounterData" | "CallTypeData" if "invoke" in site.opcode:
            return {"kind": "call", "counts": [named["count"]]}
        case "VirtualCallData" | "VirtualCallTypeData":
            return {"kind": "call"} | _typed(site, named, named["count"], lambdas)
        case "ReceiverTypeData" if site.opcode in ("checkcast", "instanceof"):
            # JDK 17 counts down for each test that fails, and prints the result as unsigned.
            unlisted = named["count"] if 0 <= named["count"] < _NEGATIVE else 0
            return {"kind": "test"} | _typed(site, named, unlisted, lambdas)
    return None


def _typed(site: _Site, numbers: Mapping[str, int], others: int, lambdas: Mapping[str, str]) -> Record:
    others += numbers.get("nonprofiled_count", 0)
    types: Counter[str] = Counter()
    for receiver in filter(None, map(_RECEIVER.match, site.lines)):
        name = _class_name(receiver)
        if is_hidden(name := lambdas.get(name, name)):
            others += int(receiver["count"])
        else:
            types[name] += int(receiver["count"])
    nulls = numbers.get("flags", 0) & _NULL_SEEN  # HotSpot keeps only whether there was one.
    return {"counts": [types.total() + others + nulls, nulls], "types": dict(types), "others": others}


def _class_name(printed: re.Match[str]) -> str:
    dimensions = "[" * (len(printed["brackets"]) // 2)
    if primitive := printed["primitive"]:
        return f"{dimensions}[{_PRIMITIVES.get(primitive, primitive[0].upper())}"
    return unescaped(f"{dimensions}L{printed['name']};" if dimensions else printed["name"])


def _failed_checks(site: _Site) -> list[str]:
    """A site has room for one reason. Once it has had two it says `many`, or a number that is no reason's."""
    if not (trap := _TRAP.search(site.lines[0])):
        return []
    checks = _checks_of(site.opcode)
    if trap[1] == "many" or trap[1].startswith("#"):
        return sorted(set(checks.values()))
    return [checks.get(trap[1], trap[1])] if trap[1] in _CHECKS else []


def _checks_of(opcode: str) -> dict[str, str]:
    """What can fail in a bytecode, by the reason that HotSpot files it under."""
    if _DIVISION.fullmatch(opcode):
        return {"null_check": "div0_check"}
    checks = {"null_check": "null_check"}
    if _ARRAY_ACCESS.fullmatch(opcode):
        checks["range_check"] = "range_check"
    if opcode == "aastore":
        checks["class_check"] = "array_check"
    elif opcode == "checkcast" or "invoke" in opcode:
        checks["class_check"] = "class_check"
    return checks
