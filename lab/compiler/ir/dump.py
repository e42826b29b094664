"""The text form of a node, which is the same for ideal and Mach nodes."""

from collections.abc import Iterable

from lab.compiler.ir.node import Node, Position


def describe(node: Node) -> str:
    """`12 AddI === 10 11 [[ 14 ]] #int !jvms: p/C::m @ bci:3 (line 7)`"""
    inputs = ["_" if source is None else str(source.id) for source in node.inputs]
    uses = [str(use.id) for use, count in node.uses.items() for _ in range(count)]
    words = [str(node.id), node.name, "===", *inputs, "[[", *uses, "]]", node.details()]
    if node.barrier:
        words.append(f"barrier({''.join(f'{bit.name} '.lower() for bit in node.barrier)})")
    if node.type is not None:
        words.append(f"#{node.type}")
    if node.position:
        words += ["!jvms:", *map(_bytecode, node.position.chain())]
    return " ".join(filter(None, words))


def describe_all(nodes: Iterable[Node]) -> str:
    return "".join(describe(node) + "\n" for node in nodes)


def _bytecode(position: Position) -> str:
    method, bci, _ = position
    line = method.code.line_at(bci) if method.code else None
    return f"{method.owner}::{method.name} @ bci:{bci}" + ("" if line is None else f" (line {line})")
