import re
from pathlib import Path

import pytest

from lab.compiler.errors import InputError
from lab.compiler.flags import Flags, declarations


def test_the_last_setting_wins_and_a_list_grows():
    commands = ["-XX:CompileCommand=dontinline,p.C::m*", "-XX:CompileCommand=exclude,p/D.<init>"]
    flags = Flags(["-XX:-Inline", "-XX:+Inline", "-XX:FrequencyTolerance=1e-3", *commands])
    assert (flags.Inline, flags.FrequencyTolerance) == (True, 0.001)
    assert flags.commands("dontinline", "p/C", "mix")
    assert not flags.commands("dontinline", "p/C", "fix")
    assert (flags.may_compile("p/D", "<init>"), flags.may_compile("p/D", "m")) == (False, True)
    assert Flags().CompileCommand == []


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("-XX:+Inlin", "did you mean Inline"),
        ("Inline", "is not a flag"),
        ("-XX:Inline=true", "is a switch"),
        ("-XX:+MaxInlineSize", "takes a value"),
        ("-XX:MaxInlineSize=big", "takes a number"),
        ("-XX:FrequencyTolerance=nan", "must be between"),
        ("-XX:FrequencyEstimator=exact", "one of single-pass, fixpoint, direct"),
        ("-XX:VerifyIterativeGVN=2", "cannot be '2'"),
    ],
)
def test_a_wrong_flag_says_what_is_wrong(argument, message):
    with pytest.raises(InputError, match=message):
        Flags([argument])


def test_every_flag_is_in_the_manual():
    manual = "".join(page.read_text() for page in Path(__file__).parents[2].glob("docs/*.md"))
    assert [name for name in declarations() if not re.search(rf"\b{name}\b", manual)] == []
