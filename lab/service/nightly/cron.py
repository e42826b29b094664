"""When a schedule runs: cron expressions and time zones as people write them, and the same in words."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from cronsim import CronSim, CronSimError

from lab.errors import LabError

_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "sunday monday tuesday wednesday thursday friday saturday"


class _Field(NamedTuple):
    values: Sequence[int]
    names: str = ""

    def plain(self, text: str) -> str:
        """As cronsim takes it: with no `?`, no long name, and no range that goes round the end."""
        numbered = re.sub("[a-z]{3,}", lambda word: self._number(word[0]), text.replace("?", "*"))
        return ",".join(map(self._unwrapped, numbered.split(",")))

    def _number(self, word: str) -> str:
        named = zip(self.names.split(), self.values, strict=False)
        return next((str(value) for name, value in named if name.startswith(word)), word)

    def _unwrapped(self, term: str) -> str:
        if not (parts := re.fullmatch("([0-9]{1,2})-([0-9]{1,2})(?:/([1-9][0-9]?))?", term)):
            return term
        first, last, step = int(parts[1]), int(parts[2]), int(parts[3] or 1)
        sunday = 7 if self.names == _WEEKDAYS else None  # Which is also 0.
        if first <= last or first not in (*self.values, sunday) or last not in self.values:
            return term
        around = [it for it in self.values if it >= first] + [it for it in self.values if it <= last]
        return ",".join(map(str, around[::step]))


_FIELDS = (
    _Field(range(60)),
    _Field(range(24)),
    _Field(range(1, 32)),
    _Field(range(1, 13), _MONTHS),
    _Field(range(7), _WEEKDAYS),
)


def next_time(cron: str, time_zone: str, after: datetime) -> datetime:
    """A time that daylight saving skips is made up right after the gap; one that it repeats counts once."""
    times = (time.astimezone(UTC) for time in _parsed(cron, after.astimezone(zone(time_zone))))
    if found := next((time for time in times if time > after), None):
        return found
    raise LabError(f"The cron expression {cron!r} never comes true.")


def in_words(cron: str) -> str:
    return _parsed(cron, datetime.now(UTC)).explain()


def zone(name: str) -> ZoneInfo:
    """Whatever the case of its letters."""
    with suppress(ZoneInfoNotFoundError, ValueError, OSError):
        return ZoneInfo(name)
    if known := next((each for each in available_timezones() if each.lower() == name.lower()), None):
        return ZoneInfo(known)
    raise LabError(f"Unknown time zone {name!r}. Write one such as UTC or Europe/Oslo.")


def _parsed(cron: str, start: datetime) -> CronSim:
    texts = _NICKNAMES.get(cron.strip().lower(), cron).lower().split()
    try:
        if len(texts) != len(_FIELDS):
            raise CronSimError("It needs five fields, as in '0 2 * * *', or a word such as @daily")
        return CronSim(" ".join(map(_Field.plain, _FIELDS, texts)), start)
    except CronSimError as error:
        raise LabError(f"{cron!r} is not a cron expression. {error}.") from None
