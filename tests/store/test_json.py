import json
from math import inf
from typing import TypedDict

import pytest

from lab.store.columns import pack, read_json, unpack
from lab.store.recent import Recent


@pytest.mark.parametrize("value", ["NaN é 😀", "\\ud800", "\0", 10**100, -(2**63) - 1, 1e-7, 5e-324, inf])
def test_what_the_standard_library_wrote_is_read_as_it_was(value):
    assert repr(read_json(json.dumps([value]))) == repr([value])


@pytest.mark.parametrize(("name", "shown"), [("a", "a"), ("\ud800 😀 \\ud800", "\\ud800 😀 \\ud800")])
def test_a_shape_chooses_what_is_read_and_a_lone_surrogate_is_escaped(name, shown):
    class Named(TypedDict):
        name: str

    assert unpack(pack({"name": name, "other": 1}), Named) == {"name": shown}


def test_what_is_no_number_is_not_packed():
    with pytest.raises(ValueError, match="Out of range"):
        pack([float("nan")])


def test_what_was_unpacked_longest_ago_makes_room():
    a, b, c = (pack([letter * 6]) for letter in "abc")  # Each has ten bytes of JSON.
    recent = Recent()
    assert recent.unpack(a) is not recent.unpack(a)
    recent.reset(20)
    first, second = recent.unpack(a), recent.unpack(b)
    assert recent.unpack(a) is first
    assert recent.unpack(c) == ["cccccc"]
    assert (recent.unpack(a) is first, recent.unpack(b) is second) == (True, False)
