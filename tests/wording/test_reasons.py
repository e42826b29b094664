import pytest

from lab.wording.reasons import gist


@pytest.mark.parametrize(
    ("reason", "line"),
    [
        (None, ""),
        ("expected 1 of If, found 2\n  7 If === 3\n  10 If === 8\n", "expected 1 of If, found 2"),
        ('in EA\nTraceback (most recent call last):\n  File "x"\nKeyError: 3\n', "in EA … KeyError: 3"),
    ],
)
def test_the_gist_is_the_line_that_says_most(reason, line):
    assert gist(reason) == line
