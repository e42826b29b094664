"""Expands the macro nodes that survived optimization.

p = new C();      →      top = thread.top;  end = top + size;
                         if (end <= thread.buffer_end) { thread.top = end;  top.class = C;  p = top; }
                         else p = allocator(C);

lock(p);          →      p.locks += 1;  thread.locks += 1;
"""

from lab.compiler.ir.conditions import Compare
from lab.compiler.ir.control import If, Proj, Region
from lab.compiler.ir.graph import IdealGraph
from lab.compiler.ir.integers import Add, And, LShift, Truncate, Widen
from lab.compiler.ir.lowered import CallAllocator, Increment, ReadThread
from lab.compiler.ir.memory import Allocate, Location, Lock, Monitor, Store, Unlock
from lab.compiler.ir.node import Control, Node
from lab.compiler.ir.types import INT, LENGTH, NOT_NULL
from lab.compiler.ir.values import Address, Phi, Result, result_of
from lab.compiler.model import abi, layout
from lab.compiler.model.classes import Klass

SLOW_PATH_PROBABILITY = 1e-4

_TOP = Location("thread.top", "I", layout.ALLOCATION_POINTER)
_BUFFER_END = Location("thread.buffer_end", "I", abi.BUFFER_END)
_THREAD_LOCKS = Location("thread.locks", "I", layout.HELD_LOCKS)
_LOCKS = Location("header.locks", "I", layout.LOCK_COUNT)
_CLASS_ID = Location("header.class", "I", layout.CLASS_ID)
_LENGTH = Location("header.length", "I", layout.ARRAY_LENGTH)


def expand_macros(graph: IdealGraph) -> None:
    macros: list[Allocate | Monitor] = [*graph.all(Allocate), *graph.all(Lock, Unlock)]
    for node in macros:
        graph.position = node.position
        graph.replace(node, _allocate(graph, node) if isinstance(node, Allocate) else _monitor(graph, node))
    if macros:
        graph.remove_unused()


def class_allocated_by(node: Node | None) -> Klass | None:
    """None unless the node is the store with which an expanded allocation takes its memory."""
    if not (isinstance(node, Store) and node.location is _TOP):
        return None
    (writes_header,) = node.successors()
    klass: Klass = writes_header.inputs[1].symbol.target
    return klass


def _monitor(graph: IdealGraph, node: Monitor) -> Control:
    control, locked = node.inputs
    amount = 1 if isinstance(node, Lock) else -1
    control = graph.insert(Increment(control, locked, _LOCKS, amount))
    return graph.insert(Increment(control, None, _THREAD_LOCKS, amount))


def _allocate(graph: IdealGraph, node: Allocate) -> Control:
    control, state, length = node.inputs[:3]
    class_id = graph.add(Address(abi.Symbol("class_id", node.klass), INT))
    read_top = graph.insert(ReadThread(control, _TOP))
    read_limit = graph.insert(ReadThread(read_top, _BUFFER_END))
    # With a narrower type for the limit, the test for a huge array would fold, and no pass removes it now.
    top, limit = graph.insert(Result(read_top, LENGTH)), graph.insert(Result(read_limit, INT))
    end: Node
    if length is None or (length.type.constant is not None and 0 <= length.type.constant < 1 << 16):
        size = (
            layout.array_size(node.klass.name[1:], length.type.constant)
            if length
            else node.klass.instance_size
        )
        end = graph.add(Add(top, graph.constant("I", size)))
        is_full = graph.add(Compare("ult", limit, end))
    else:
        # In 64 bits, where the largest array cannot overflow.
        wide_end = graph.add(Add(graph.add(Widen(top)), _array_size(graph, node.klass.name[1], length)))
        end = graph.add(Truncate(wide_end))
        is_full = graph.add(Compare("ult", graph.add(Widen(limit)), wide_end))
    branch = graph.insert(If(read_limit, is_full, SLOW_PATH_PROBABILITY))

    fast: Control = graph.insert(Store(graph.insert(Proj(branch, False)), end, None, None, _TOP))
    fast = graph.insert(Store(fast, class_id, top, None, _CLASS_ID))
    if length:
        fast = graph.insert(Store(fast, length, top, None, _LENGTH))
    slow = CallAllocator(
        graph.insert(Proj(branch, True)), state, node.reason, class_id, length, *node.object_states()
    )
    merge = graph.insert(Region(fast, graph.insert(slow)))
    if result := result_of(node):
        new = graph.insert(Phi("A", merge, top, graph.insert(Result(slow, NOT_NULL))))
        new.type = result.type
        graph.replace(result, new)
    return merge


def _array_size(graph: IdealGraph, letter: str, length: Node) -> Node:
    scale = graph.constant("I", layout.SIZE_OF[letter].bit_length() - 1)
    elements = graph.add(LShift(graph.add(Widen(length)), scale))
    padded = graph.add(Add(elements, graph.constant("J", layout.ARRAY_ELEMENTS + layout.ALIGNMENT - 1)))
    return graph.add(And(padded, graph.constant("J", -layout.ALIGNMENT)))
