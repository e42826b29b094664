import pytest

from lab.analysis.cases import matcher


@pytest.mark.parametrize(
    ("glob", "matches"),
    [
        ("p/C.sum([I)I", True),
        ("p/C.sum", True),
        ("*.s?m", True),
        ("p/*.*([I)*", True),
        ("*I", True),
        ("p/C.su", False),
        ("p/C.sum(I)I", False),
        ("p.C.sum", False),
        ("*" * 50 + "x", False),
    ],
)
def test_only_star_and_question_mark_are_wildcards(glob, matches):
    assert matcher(glob)("p/C.sum([I)I") is matches
