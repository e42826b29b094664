"""Decides whether to inline a call: by the callee's size, and by how often the call runs."""

from lab.compiler.classfile.structures import Method
from lab.compiler.errors import ClassFormatError
from lab.compiler.frontend.blocks import uses_subroutines
from lab.compiler.frontend.builder import Builder

TRIVIAL_SIZE = 6
"""No larger than the call would be."""
HOT_RATIO, COLD_RATIO = 0.25, 0.01
"""Calls for each invocation of the caller."""
MAX_RECURSION = 1
MAX_TOTAL_SIZE = 8000


def should_inline(b: Builder, callee: Method) -> bool:
    flags = b.flags
    if not (flags.Inline and callee.code) or _is_marked(b, callee, "dontinline", "DontInline"):
        return False
    chain: list[Method] = []
    builder: Builder | None = b
    while builder:
        chain.append(builder.method)
        builder = builder.caller
    if len(chain) > flags.MaxInlineLevel or chain.count(callee) > MAX_RECURSION:
        return False
    if not _is_marked(b, callee, "inline", "ForceInline") and callee.code.size > _size_limit(b, callee):
        return False
    try:
        return flags.may_compile(callee.owner, callee.name) and not uses_subroutines(callee.code)
    except ClassFormatError:
        return False


def _is_marked(b: Builder, callee: Method, command: str, annotation: str) -> bool:
    annotated = any(mark.type.rpartition("/")[2] == annotation for mark in callee.annotations)
    return annotated or b.flags.commands(command, callee.owner, callee.name)


def _size_limit(b: Builder, callee: Method) -> int:
    if b.parse.bytecode_size > MAX_TOTAL_SIZE or (callee.name == "<init>" and _is_throwable(b, callee)):
        return 0
    limit: int = b.flags.MaxInlineSize
    if profile := b.mature_profile:
        (calls,) = profile.counts(b.instruction.bci, 1)
        # A caller that is mature by its loops alone runs most of its calls once.
        ratio = calls / max(profile.invocations, b.flags.ProfileMaturity)
        if ratio <= COLD_RATIO:
            limit = TRIVIAL_SIZE
        elif ratio >= HOT_RATIO:
            limit = b.flags.FreqInlineSize
    return limit


def _is_throwable(b: Builder, constructor: Method) -> bool:
    lineage = b.hierarchy.require(constructor.owner).lineage()
    return any(klass.name == "java/lang/Throwable" for klass in lineage)
