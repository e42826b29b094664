from datetime import UTC, datetime

import pytest

from lab.errors import LabError
from lab.service.nightly.cron import in_words, next_time

A_WEDNESDAY = datetime(2027, 3, 3, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("cron", "words", "first"),
    [
        ("@daily", "At 00:00 every day", "03-04 00:00"),
        (" @Weekly", "At 00:00 on Sunday", "03-07 00:00"),
        ("0 2 * * sat-sun", "At 02:00 on Saturday and Sunday", "03-06 02:00"),
        ("0 2 * * 7-1", "At 02:00 on Sunday and Monday", "03-07 02:00"),
        ("0 2 ? * Monday", "At 02:00 on Monday", "03-08 02:00"),
        ("0 2 * * Tues-Thursday", "At 02:00 on Tuesday through Thursday", "03-04 02:00"),
        ("0 2 * * fri-tue/2", "At 02:00 on Friday, Sunday, and Tuesday", "03-05 02:00"),
        ("0 2 1 December-jan ?", "At 02:00 on the first day of December and January", "12-01 02:00"),
        ("0 2 L * *", "At 02:00 on the last day of every month", "03-31 02:00"),
        ("0 2 * * mon#2", "At 02:00 on the second Monday of the month", "03-08 02:00"),
    ],
)
def test_what_people_write(cron, words, first):
    assert (in_words(cron), f"{next_time(cron, 'utc', A_WEDNESDAY):%m-%d %H:%M}") == (words, first)


@pytest.mark.parametrize(
    "cron",
    ["@reboot", "", "0 2 * * Mondays", "0 2 * * 9-1", "0 2 * monday *", "0 2 * * sat-sun/0", "0 2 31 2 *"],
)
def test_what_is_refused(cron):
    with pytest.raises(LabError, match="is not a cron expression"):
        next_time(cron, "UTC", A_WEDNESDAY)
