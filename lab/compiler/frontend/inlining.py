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
    inlined, reason = _decide(b, callee)
    b.note_call(callee, reason, inlined)
    return inlined


def _decide(b: Builder, callee: Method) -> tuple[bool, str]:
    flags = b.flags
    if not callee.code:
        return False, "no bytecode"
    if not flags.Inline:
        return False, "-XX:-Inline"
    if _is_marked(b, callee, "dontinline", "DontInline"):
        return False, "marked dontinline"
    chain: list[Method] = []
    builder: Builder | None = b
    while builder:
        chain.append(builder.method)
        builder = builder.caller
    if len(chain) > flags.MaxInlineLevel:
        return False, "deeper than MaxInlineLevel"
    if chain.count(callee) > MAX_RECURSION:
        return False, "recursive"
    limit, if_within, if_larger = _size_limit(b, callee)
    fits = callee.code.size <= limit
    if not (fits or _is_marked(b, callee, "inline", "ForceInline")):
        return False, if_larger
    if not flags.may_compile(callee.owner, callee.name):
        return False, "excluded by CompileCommand"
    try:
        if uses_subroutines(callee.code):
            return False, "uses jsr"
    except ClassFormatError:
        return False, "damaged bytecode"
    return True, if_within if fits else "marked inline"


def _is_marked(b: Builder, callee: Method, command: str, annotation: str) -> bool:
    annotated = any(mark.type.rpartition("/")[2] == annotation for mark in callee.annotations)
    return annotated or b.flags.commands(command, callee.owner, callee.name)


def _size_limit(b: Builder, callee: Method) -> tuple[int, str, str]:
    """The largest size, the reason to inline a callee up to it, and the reason to refuse a larger one."""
    if b.parse.bytecode_size > MAX_TOTAL_SIZE:
        return 0, "", "the compilation is too large already"
    if callee.name == "<init>" and _is_throwable(b, callee):
        return 0, "", "an exception's constructor"
    if profile := b.mature_profile:
        (calls,) = profile.counts(b.instruction.bci, 1)
        # A caller that is mature by its loops alone runs most of its calls once.
        ratio = calls / max(profile.invocations, b.flags.ProfileMaturity)
        if ratio <= COLD_RATIO:
            return TRIVIAL_SIZE, "trivial", "too large for a cold call"
        if ratio >= HOT_RATIO:
            return b.flags.FreqInlineSize, "hot", "hot, but larger than FreqInlineSize"
    return b.flags.MaxInlineSize, "small", "larger than MaxInlineSize"


def _is_throwable(b: Builder, constructor: Method) -> bool:
    lineage = b.hierarchy.require(constructor.owner).lineage()
    return any(klass.name == "java/lang/Throwable" for klass in lineage)
