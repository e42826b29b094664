"""The page of `lab jit dump --html`. It holds its own style, script and drawings, and loads nothing."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from lab.wording.flow_drawing import draw

_OPEN_AT_FIRST = ("AFTER_PARSING", "BEFORE_MACRO_EXPANSION", "FINAL_CODE")


class Shown(NamedTuple):
    case: str
    phases: Mapping[str, str]
    origins: Mapping[str, Mapping[int, Sequence[int]]]
    """By phase and node: the ideal nodes that it stands for."""
    disassembly: str
    flow: Mapping[str, Any]


class _Line(NamedTuple):
    """A node, or with no `name` the heading of a block."""

    id: str
    name: str
    rest: str
    bytecode: str
    origins: Sequence[int]


def render(cases: Sequence[Shown], bailouts: Mapping[str, str], flags: Sequence[str]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    return environment.get_template("page.html").render(
        cases=cases, bailouts=bailouts, flags=flags, lines=_lines, draw=draw, open_at_first=_OPEN_AT_FIRST
    )


def _lines(shown: Shown, phase: str) -> list[_Line]:
    lines = []
    for text in shown.phases[phase].rstrip("\n").split("\n"):
        first, _, rest = text.partition(" ")
        if first.isascii() and first.isdigit():
            name, _, rest = rest.partition(" ")
            rest, _, bytecode = rest.partition(" !jvms: ")
            lines.append(_Line(first, name, rest, bytecode, shown.origins[phase].get(int(first), ())))
        else:
            lines.append(_Line(first, "", rest, "", ()))
    return lines
