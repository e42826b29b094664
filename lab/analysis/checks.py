"""What checks found: how many ran, and the failures, in groups that probably have one cause each."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

_PREFIX = "checks:"
_OTHERS_NAMED = 10


def name_of(batch: str, check: str) -> str:
    """No case of a corpus has such a name."""
    return f"{_PREFIX}{batch}/{check}"


def parts_of(name: str) -> tuple[str, str] | None:
    """Its batch and the rest, if it names a check."""
    batch, _, check = name.removeprefix(_PREFIX).partition("/")
    return (batch, check) if name.startswith(_PREFIX) else None


def batches_of(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(parts[0] for parts in map(parts_of, names) if parts))


@dataclass(frozen=True)
class Failure:
    """Some checks that failed, and the simplest of them."""

    check: str
    families: list[str]  # The first is its own.
    instructions: list[str]  # Those of its bytecode that do more than move a value.
    source: str
    size: int = 0
    count: int = 1
    input: str = ""
    expected: str = ""
    actual: str = ""
    is_crash: bool = False  # Then `actual` says how it ended.
    others: list[str] = field(default_factory=list)  # The next simplest.


@dataclass(frozen=True)
class Findings:
    checked: int = 0  # With those that failed.
    unchecked: dict[str, int] = field(default_factory=dict)  # By reason.
    failures: list[Failure] = field(default_factory=list)
    inherited: list[Failure] = field(default_factory=list)  # They fail under the baseline too.
    notes: list[str] = field(default_factory=list)
    methods: int = 0  # Of the corpus, that were to be called. Each is one check.
    methods_checked: int = 0
    passed: dict[str, bool] = field(default_factory=dict)  # Of each batch that ran: whether nothing failed.
    broken: list[str] = field(default_factory=list)  # Batches that the lab could not run to their end.

    @property
    def failed(self) -> int:
        return sum(each.count for each in self.failures)

    def mends(self, earlier: "Findings") -> bool:
        """Whether each batch that showed one of those failures has run here, and passed."""
        batches = batches_of(each.check for each in earlier.failures)
        return all(self.passed.get(batch) and batch not in self.broken for batch in batches)


def total(parts: Sequence[Findings]) -> Findings:
    return Findings(
        sum(part.checked for part in parts),
        dict(sum((Counter(part.unchecked) for part in parts), Counter())),
        [failure for part in parts for failure in part.failures],
        [failure for part in parts for failure in part.inherited],
        list(dict.fromkeys(note for part in parts for note in part.notes)),
        sum(part.methods for part in parts),
        sum(part.methods_checked for part in parts),
        {batch: all(it.passed.get(batch, True) for it in parts) for part in parts for batch in part.passed},
        list(dict.fromkeys(batch for part in parts for batch in part.broken)),
    )


def of_batch(batch: str, found: Findings) -> Findings:
    """With a note of how that batch fared."""
    has_failed = bool(found.failures or found.inherited)
    return replace(found, passed={batch: not has_failed} if found.checked or has_failed else {})


def regrouped(found: Findings) -> Findings:
    return replace(found, failures=grouped(found.failures), inherited=grouped(found.inherited))


def grouped(failures: Iterable[Failure]) -> list[Failure]:
    """From the simplest up, each joins the first that may explain it. So a family has at most one group."""
    groups: list[Failure] = []
    for failure in sorted(failures, key=lambda each: (each.size, len(each.source))):
        for number, group in enumerate(groups):
            if _may_explain(group, failure):
                groups[number] = _joined(group, failure)
                break
        else:
            groups.append(failure)
    return groups


def _may_explain(simpler: Failure, other: Failure) -> bool:
    if simpler.is_crash or other.is_crash:
        return simpler.is_crash and other.is_crash
    is_contained = bool(simpler.instructions) and set(simpler.instructions) <= set(other.instructions)
    return is_contained or simpler.families[0] == other.families[0]


def _joined(group: Failure, other: Failure) -> Failure:
    families = list(dict.fromkeys(group.families + other.families))
    others = [*group.others, other.check, *other.others][:_OTHERS_NAMED]
    return replace(group, families=families, count=group.count + other.count, others=others)
