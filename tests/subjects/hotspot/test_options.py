import pytest

from lab.subjects.hotspot.subject import HotSpot
from tests.java import compile_java
from tests.jdks import default_jdk

OPENED = "java.base/java.util=ALL-UNNAMED"
SOURCE = """
public class Peeks {
    public static void main(String[] args) {
        System.out.print(Object.class.getModule().isOpen("java.util", Peeks.class.getModule()));
    }
}
"""


def opened(flags):
    subject = HotSpot(str(default_jdk().java))
    return subject, subject.answer({"type": "open", "flags": flags, "classes": [str(compile_java(SOURCE))]})


@pytest.mark.parametrize("flags", [["--add-opens", OPENED, "-Dwords=a b"], [f"--add-opens {OPENED}"]])
def test_an_option_of_two_words_takes_effect(flags):
    subject, answer = opened(flags)
    assert answer == {"type": "ready"}
    assert subject.answer({"type": "measure", "case": "Peeks"})["output"] == "true"


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        (["--add-opens"], "--add-opens needs a value"),
        (["--add-opens", "-Xint"], "--add-opens needs a value"),
        (["--add-opens", OPENED, "Other"], "'Other' is not a flag of java"),
    ],
)
def test_a_word_too_few_or_too_many(flags, reason):
    assert opened(flags)[1] == {"type": "error", "reason": reason}
