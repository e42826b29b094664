"""What checks found, in words."""

from collections.abc import Sequence

from lab.analysis.checks import Failure, Findings
from lab.wording.numbers import count, some
from lab.wording.reasons import gist

NOTHING = "No code was checked."


def coverage(found: Findings) -> str:
    """The line beside a verdict: how much was checked, and how much was not."""
    sentences = [_checked(found) if found.checked else NOTHING]
    if old := found.inherited:
        named = some([each.check for each in old])
        sentences.append(f"Failing under the baseline too: {sum(each.count for each in old):,} ({named}).")
    if found.unchecked:
        reasons = "; ".join(f"{number:,} because {reason}" for reason, number in found.unchecked.items())
        sentences.append(f"Not checked: {reasons}.")
    if found.broken:
        sentences.append(f"Not run to their end: {', '.join(found.broken)}.")
    return " ".join([*sentences, *found.notes])


def _checked(found: Findings) -> str:
    share = (
        f"{found.methods_checked:,} of the {count(found.methods, 'method')}" if found.methods else "no method"
    )
    failed = f"{found.failed:,}" if found.failed else "none"
    newly = "newly " * bool(found.inherited)
    checks = f"{count(found.checked, 'check')} of compiled code"
    return f"{checks}, with {share} of the corpus: {failed} {newly}failed."


def account(failure: Failure) -> str:
    """Its first line stands alone."""
    others = f" (and {failure.count - 1:,} more like it)" * (failure.count > 1)
    if failure.is_crash:
        return f"{gist(failure.actual)}{others}"
    is_short = "\n" not in failure.source
    what = failure.source if is_short else f"a check of {failure.families[0]}"
    expected = f", expected {failure.expected}" * bool(failure.expected)
    line = f"{what} gave {failure.actual}{expected}{f', for {failure.input}' * bool(failure.input)}{others}"
    return line if is_short else f"{line}\n\n{failure.source}"


def miscompiled(methods: Sequence[str]) -> str:
    return f"Miscompiled: {some(methods)}."


def blame(methods: Sequence[str], inlined: Sequence[str], cures: Sequence[str]) -> str:
    """How the row of a wrong program begins."""
    callees = f", with {' and '.join(inlined)} inlined" * bool(inlined)
    cure = f" (right with {' or '.join(cures)})" * bool(cures)
    return (
        f"{' and '.join(methods)} {'is' if len(methods) == 1 else 'are together'} miscompiled{callees}{cure}"
    )
