import pytest

from lab.errors import LabError
from lab.subjects.source import flags
from lab.subjects.source.tree import Source

SOURCE = Source(
    {
        "flags.toml": b"""
Inline = {type = "bool"}
Depth = {type = "int", min = 1, max = 9}
Tolerance = {type = "float"}
Estimator = {type = "choice", choices = ["fast", "exact"]}
Verify = {type = "string", pattern = "[01]{1,4}"}
"""
    }
)


def test_good_flags_pass():
    flags.check(
        ["-XX:-Inline", "-XX:Depth=9", "-XX:Tolerance=1e-9", "-XX:Estimator=fast", "-XX:Verify=10"], SOURCE
    )


def test_the_real_compiler_declares_its_flags_as_the_lab_reads_them():
    flags.check(["-XX:-ProfileExceptionHandlers", "-XX:CompileCommand=dontinline,p/C::m"], Source.installed())


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("Inline", "is not a flag"),
        ("-XX:+inlin", "Did you mean Inline?"),
        ("-XX:+Zzz", "flags.toml lists the flags"),
        ("-XX:Inline=true", "is a switch"),
        ("-XX:+Depth", "takes a value"),
        ("-XX:Depth=1.5", "a whole number"),
        ("-XX:Depth=10", "at most 9"),
        ("-XX:Tolerance=nan", "a number"),
        ("-XX:Estimator=slow", "one of fast, exact"),
        ("-XX:Verify=11111", "matches"),
    ],
)
def test_bad_flags_say_what_is_wrong(flag, message):
    with pytest.raises(LabError, match=message):
        flags.check([flag], SOURCE)


@pytest.mark.parametrize(
    "text", [b"[", b"\xff", b"A = {type = 'colour'}", b"A = {type = 'list', pattern = '('}"]
)
def test_a_patch_that_breaks_the_declarations_is_told_so(text):
    with pytest.raises(LabError, match=r"lab/compiler/flags\.toml"):
        flags.check(["-XX:+A"], Source({"flags.toml": text}))
