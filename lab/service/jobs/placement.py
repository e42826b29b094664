"""Where an imported revision belongs in its history. Results often arrive out of order."""

import re
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from lab.errors import LabError
from lab.store.models import Job, Patch

_NUMBER = re.compile(r"\d+", re.ASCII)
_COMMIT = re.compile(r"(?=.*[a-f])[0-9a-f]{7,}")


class Place(NamedTuple):
    number: float | None = None  # None at the end.
    reason: str | None = None


def of(session: Session, history: str, revision: str, before: str | None) -> Place:
    first = select(Patch.revision, func.min(Job.place)).join(Job.patch).where(Job.history == history)
    rows = session.execute(first.group_by(Patch.revision).order_by(func.min(Job.place)))
    places = {str(known): number or 0.0 for known, number in rows}
    if before is not None and (before not in places or before == revision):
        raise LabError(f"{history} has no other revision {before!r} for this one to precede.")
    if revision in places:
        if before and places[revision] > places[before]:
            raise LabError(f"{revision!r} already has its place in the history, after {before!r}.")
        return Place(places[revision])
    if not (following := before or _next_by_number(revision, [*places])):
        return Place()
    above = places[following]
    below = max((number for number in places.values() if number < above), default=above - 2)
    why = "as the import said" if before else "whose number is higher"
    return Place((below + above) / 2, f"In the history, it stands before {following}, {why}.")


def _next_by_number(revision: str, known: list[str]) -> str | None:
    """Revisions such as r99 and r100, 1.2.9 and 1.2.10, or dates, tell their order. Commits' ids do not."""
    alike = [each for each in known if _NUMBER.sub("0", each) == _NUMBER.sub("0", revision)]
    numbers = [*map(_numbers, alike)]
    if any(map(_COMMIT.fullmatch, [revision, *known])) or numbers != sorted(numbers):
        return None
    return next((each for each in alike if _numbers(each) > _numbers(revision)), None)


def _numbers(revision: str) -> list[int]:
    return [*map(int, _NUMBER.findall(revision))]
