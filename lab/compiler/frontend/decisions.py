"""What became of each call that the parser met, and why. `-XX:+PrintInlining` prints it as a tree:

p/C.main()V
  @ 4  p/C.add(II)I (9 bytes)  inlined: hot
    @ 2  p/C.log(I)V (80 bytes)  not inlined: too large for a cold call
"""

from typing import NamedTuple

from lab.compiler.classfile.structures import Method
from lab.compiler.ir.node import Position

Decision = tuple[Position | None, Method, bool, str]
"""The call, its callee, whether that was inlined, and why. An inlined method's own calls follow it."""


class Row(NamedTuple):
    depth: int
    """0 for a call in the compiled method itself."""
    bci: int
    line: int | None
    method: str
    size: int | None
    inlined: bool
    reason: str


def rows_of(decisions: list[Decision]) -> list[Row]:
    rows = []
    for call, callee, inlined, reason in decisions:
        assert call and call.method.code
        depth, line = len([*call.chain()]) - 1, call.method.code.line_at(call.bci)
        size = callee.code.size if callee.code else None
        rows.append(Row(depth, call.bci, line, callee.id, size, inlined, reason))
    return rows


def inlining_tree(name: str, decisions: list[Decision]) -> str:
    lines = [name]
    for row in rows_of(decisions):
        size = "" if row.size is None else f" ({row.size} bytes)"
        outcome = "inlined" if row.inlined else "not inlined"
        lines.append(f"{'  ' * (row.depth + 1)}@ {row.bci}  {row.method}{size}  {outcome}: {row.reason}")
    return "\n".join(lines).encode(errors="backslashreplace").decode()
