"""What a bisection found, in sentences."""

from collections.abc import Callable, Sequence

from lab.analysis.bisection import Answer, Part
from lab.wording.numbers import count

_NAMED = 5
_NEARLY_ALL = 0.8

Message = Callable[[str], str]


def cause(answer: Answer, message: Message) -> str:
    if answer.culprit is None:
        total, most = sum(len(it.commits) for it in answer.parts), max(it.share for it in answer.parts)
        return (
            f"A drift over {count(total, 'commit')}, with no single culprit: no part added over {most:.0%}."
        )
    commits, share = answer.culprit
    named = "; ".join(_named(commit, message) for commit in commits[-_NAMED:])
    partly = f" That is {share:.0%} of the change." if share < _NEARLY_ALL else ""
    if len(commits) == 1:
        return f"Caused by {named}.{partly}"
    some = f"{'…; ' * (len(commits) > _NAMED)}{named}"
    why = "Those that would tell them apart could not be measured."
    return f"Caused by one of {len(commits)} commits: {some}. {why}{partly}"


def part(it: Part, message: Message) -> str:
    return f"{it.share:+.0%}: {_stretch(it.commits, message)}"


def _stretch(commits: Sequence[str], message: Message) -> str:
    if len(commits) == 1:
        return _named(commits[0], message)
    return f"{count(len(commits), 'commit')}, from {commits[0][:10]} to {_named(commits[-1], message)}"


def _named(commit: str, message: Message) -> str:
    return f'{commit[:10]} "{message(commit)}"'
