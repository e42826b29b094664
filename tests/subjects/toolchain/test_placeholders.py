import subprocess

import pytest

from lab.subjects.toolchain.placeholders import fill, names

AWKWARD = '-it\'s "a" $HOME; `id` {flags} *\\'


def words(template, **values):
    printed = subprocess.check_output(["sh", "-c", fill(f"printf '%s\\n' {template}", **values)], text=True)
    return printed.splitlines()


@pytest.mark.parametrize("template", ["{source}.s", '"{source}.s"', "'{source}.s'"])
def test_a_value_stays_one_word_in_quotes_or_out(template):
    assert words(template, source=AWKWARD, flags=["x"]) == [f"{AWKWARD}.s"]


def test_an_escaped_quote_opens_nothing():
    assert words("\\\"{source} '\\' {source}", source="a b") == ['"a b', "\\", "a b"]


def test_each_flag_is_a_word_and_no_flags_are_nothing():
    assert words("a {flags} z", flags=["-DX=1 2", "-O2"]) == ["a", "-DX=1 2", "-O2", "z"]
    assert words("a {flags} z", flags=[]) == ["a", "z"]


def test_other_braces_are_left_alone():
    template = "${build} awk '{print $1}' {} {other}"
    assert fill(template + " {build}", build="b") == template + " b"
    assert names(template) == {"other"}
