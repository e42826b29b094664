"""Turns a frame state into a description of where the runtime finds each value."""

from collections.abc import Sequence
from itertools import islice

from lab.compiler.backend.mach import Place
from lab.compiler.ir.node import Node
from lab.compiler.ir.state import Deoptimizing, FrameState, VirtualObject
from lab.compiler.ir.values import Address, Constant, uncast
from lab.compiler.model.abi import DebugInfo, FrameImage, ObjectImage, Value

_NEEDS_NO_PLACE = (Constant, Address, VirtualObject, type(None))


class TrapState:
    def __init__(self, trap: Deoptimizing) -> None:
        self.reason = trap.reason
        self._objects = trap.object_states()
        self._frames: list[FrameState] = []
        frame = trap.inputs[1]
        while frame:
            self._frames.append(frame)
            frame = frame.inputs[0]
        mentioned: dict[Node, None] = {}
        for holder in (*self._frames, *self._objects):
            for node in holder.inputs[1:]:
                if type(value := uncast(node)) not in _NEEDS_NO_PLACE:
                    mentioned[value] = None
        self.values = list(mentioned)
        """What compiled code must keep."""

    def debug_info(self, places: Sequence[Place]) -> DebugInfo:
        place_of = dict(zip(self.values, places, strict=True))
        numbers = {state.inputs[0]: number for number, state in enumerate(self._objects)}

        def describe(node: Node) -> Value:
            node = uncast(node)
            if isinstance(node, Constant):
                return Value("constant", node.kind, node.type.constant)
            if isinstance(node, Address):
                return Value("symbol", node.kind, node.symbol)
            if isinstance(node, VirtualObject):
                return Value("virtual", "A", numbers[node])
            place = place_of[node]
            return (
                Value("register", node.kind, place)
                if isinstance(place, int)
                else Value("stack", node.kind, place.slot)
            )

        frames = []
        for frame in reversed(self._frames):
            values = (node and describe(node) for node in frame.inputs[1:])
            variables = dict(zip(frame.live_locals, values, strict=False))
            stack = list(islice(values, frame.stack_size))
            frames.append(FrameImage(frame.method, frame.bci, variables, stack, list(values)))
        objects = []
        for state in self._objects:
            virtual, *fields = state.inputs
            contents = [(*place, describe(value)) for place, value in zip(state.places, fields, strict=True)]
            objects.append(ObjectImage(virtual.klass, virtual.length, contents))
        return DebugInfo(frames, objects)
