"""Reads what -XX:+LogCompilation writes, into what C2 made of each method."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from lab.errors import LabError
from lab.subjects.hotspot.names import decoded, is_hidden, method_id

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_CHUNK_BYTES = 2**16


@dataclass(frozen=True)
class Compiled:
    metrics: dict[str, float]
    failure: str | None = None  # If so, there are no metrics.


@dataclass(frozen=True)
class _Task:
    case: str
    seconds: float
    counts: dict[str, float]
    failure: str | None


def read(log: Path) -> dict[str, Compiled]:
    """By case. A method's last compilation counts, but its compile time is that of them all."""
    tasks: dict[int, _Task] = {}
    sizes: dict[int, int] = {}
    for element in _elements(log):
        if element.tag == "nmethod" and element.get("compiler", "").lower() == "c2":
            size = int(element.attrib["stub_offset"]) - int(element.attrib["insts_offset"])
            sizes[int(element.attrib["compile_id"])] = size
        elif element.tag == "task":
            if element.get("level", "4") == "4" and (done := element.find("task_done")) is not None:
                tasks[int(element.attrib["compile_id"])] = _task(element, done)
            element.clear()

    compiled: dict[str, Compiled] = {}
    seconds: dict[str, float] = {}
    for number, task in sorted(tasks.items()):
        seconds[task.case] = round(seconds.get(task.case, 0) + task.seconds, 3)
        if number in sizes:
            totals = {"code_size": sizes[number], "compile_time": seconds[task.case]}
            compiled[task.case] = Compiled(totals | task.counts)
        elif task.failure:
            compiled.setdefault(task.case, Compiled({}, task.failure))
    return {case: each for case, each in compiled.items() if not is_hidden(case)}


def last_compilation(log: Path, case: str) -> tuple[int, Element]:
    """The number and the task of the one that `read` counts."""
    installed, tasks = set(), {}
    for element in _elements(log):
        if element.tag == "nmethod":
            installed.add(element.get("compile_id"))
        elif element.tag == "task":
            if (done := element.find("task_done")) is not None and _task(element, done).case == case:
                tasks[int(element.attrib["compile_id"])] = element
            else:
                element.clear()
    if not (numbers := [number for number in tasks if str(number) in installed]):
        raise LabError(f"C2 did not compile {case} this time")
    return max(numbers), tasks[max(numbers)]


def _elements(log: Path) -> Iterator[Element]:
    """Each as it ends. The log calls itself XML in UTF-8, but holds names as their class files spell them."""
    parser: XMLPullParser[Element] = XMLPullParser()
    try:
        with log.open("rb") as file:
            while lines := file.readlines(_CHUNK_BYTES):
                parser.feed(_NOT_XML.sub(lambda found: f"\\u{ord(found[0]):04x}", decoded(b"".join(lines))))
                yield from (event[-1] for event in parser.read_events() if isinstance(event[-1], Element))
        parser.close()
    except (OSError, ParseError) as error:
        raise LabError(f"the compilation log cannot be read: {error}") from None


def _task(task: Element, done: Element) -> _Task:
    owner, _, member = task.attrib["method"].partition(" ")
    name, _, descriptor = member.rpartition(" ")
    entry = f"@{task.attrib['osr_bci']}" if "osr_bci" in task.attrib else ""
    failure = None
    pruned = eliminated = 0
    for event in task.iter():
        if event.tag == "failure":  # C2 may start again with fewer optimizations.
            failure, pruned, eliminated = event.get("reason"), 0, 0
        pruned += event.tag == "uncommon_trap" and event.get("comment") == "dead catch block"
        eliminated += event.tag == "eliminate_allocation"
    counts: dict[str, float] = {
        "handlers_pruned": pruned,
        "allocations_eliminated": eliminated,
        "bytecode_size": int(task.attrib["bytes"]) + int(done.get("inlined_bytes", 0)),
    }
    seconds = _stamp(done) - _stamp(task)
    return _Task(method_id(owner, name, descriptor) + entry, seconds, counts, failure)


def _stamp(element: Element) -> float:
    return float(element.attrib["stamp"])
