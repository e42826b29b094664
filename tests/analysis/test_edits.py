import pytest

from lab.analysis.edits import includes

ACCEPTED = {"a.py": b"x = 1\ny = 2\n"}, {"a.py": b"x = 1\ny = 3\n", "new.py": b"z = 4\n"}


@pytest.mark.parametrize(
    ("before", "after", "included"),
    [
        (b"x = 1\ny = 2\n", b"x = 1\ny = 3\n", True),
        (b"w = 0\nx = 9\ny = 2\n", b"w = 0\nx = 9\ny = 3\n", True),  # Rebased.
        (b"x = 1\ny = 2\n", b"x = 7\n\ny = 3\nmore = 1\n", True),  # Merged beside other work.
        (b"x = 1\ny = 2\n", b"x = 1\ny = 5\n", False),
        (b"x = 1\ny = 3\n", b"x = 2\ny = 3\n", False),  # The baseline has it already.
        (b"x = 1\ny = 3\n", b"x = 1\ny = 2\n", False),  # Reverted.
    ],
)
def test_a_change_is_known_by_its_lines(before, after, included):
    assert includes(({"a.py": before}, {"a.py": after}), ACCEPTED) is included
