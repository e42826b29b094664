"""A corpus gives a Java program its arguments."""

import json
import shutil
from dataclasses import replace

import pytest

from lab.service.catalog import corpora
from lab.subjects.hotspot import warmth
from lab.subjects.kinds import jdk
from lab.subjects.protocol.conversation import Conversation, Workload
from tests.java import compile_java
from tests.jdks import default_jdk
from tests.scripted.fixtures import only_sqlite, write_jar

ECHO = """
public class Echo {
    public static void main(String[] words) {
        for (String word : words) System.out.println("<" + word + ">");
        if (words.length == 0) System.exit(3);
    }
}
"""
WORDS = ["1000", "a b", "", "-Xint", "@é"]
PRINTED = "".join(f"<{word}>\n" for word in WORDS)


@only_sqlite
def test_the_jit_profiles_and_runs_a_program_with_its_arguments(command, real_checkout, tmp_path):
    classes = shutil.copytree(compile_java(ECHO), tmp_path / "classes")
    (classes / "Echo.expected").write_text(PRINTED)
    assert command("corpus", "add", "echo", classes, "--main", "Echo 1000 'a b' '' -Xint @é")[0] == 0
    _, out, _ = command("compare", "--corpus", "echo", "--flag=-XX:MaxNodeLimit=9000", "--format", "json")
    assert (json.loads(out)["verdict"], json.loads(out)["cases"]["still_failing"]) == ("unchanged", 0)


@only_sqlite
def test_hotspot_runs_and_times_a_program_with_its_arguments(lab_environment):
    classes = compile_java(ECHO)
    java = default_jdk().java
    launch = jdk.launch(java)
    launch = replace(launch, readable=[*launch.readable, *default_jdk().folders])
    with Conversation(launch, Workload([classes], programs=["Echo"], arguments={"Echo": WORDS})) as it:
        result = it.measure("Echo")
    assert (result.output, result.exit_code) == (PRINTED, 0)
    assert list(result.metrics) == ["run_time"]
    exits = warmth.metrics([java, "-cp", f"{classes}:{warmth.JAR}"], ["Echo"], {})  # With no arguments.
    assert exits["timed_cold"] == 1 and exits["run_time"] > result.metrics["run_time"]


def test_arguments_come_from_the_request_or_a_file_and_make_a_new_version(scripted_lab, tmp_path):
    files = {
        "p/M.class": {"main()V": 1},
        "p/M.args": "1\r\n'2 3'\n",
        "N.class": {"main()V": 1},
        "N.args": "4",
    }

    def add(*mains):
        request = corpora.CorpusRequest("mine", [write_jar(tmp_path / "m.jar", files)], mains=mains)
        added = scripted_lab.call(corpora.add, request)
        return added.programs, added.arguments

    assert add("p.M") == (["p/M"], {"p/M": ["1", "2 3"]})
    assert add("p.M 5", "p/M") == (["p/M"], {"p/M": ["5"]})
    report = scripted_lab.compare(corpora=["mine"], flags=["-XX:Rounds=2"])
    assert report.verdict == "error"
    assert "its programs have arguments, and this compiler would run them with none" in report.error


@only_sqlite
@pytest.mark.parametrize(
    ("mains", "error"),
    [
        (["M 'a"], "The arguments of M cannot be read: no closing quotation."),
        (["M 1", "M 2"], "M is given two lists of arguments."),
        (["M 'a\nb'"], "An argument of M is not one line of text."),
        (["M " + "x" * 2**17], "longer than the limit of 65,536 bytes"),
    ],
    ids=["quote", "twice", "lines", "long"],
)
def test_bad_arguments_get_one_clear_error(scripted_lab, command, tmp_path, mains, error):
    jar = write_jar(tmp_path / "m.jar", {"M.class": {"main()V": 1}})
    code, _, err = command("corpus", "add", "mine", jar, *(f"--main={each}" for each in mains))
    assert code and error in err


@only_sqlite
def test_a_file_of_arguments_in_another_encoding_is_refused(scripted_lab, command, tmp_path):
    jar = write_jar(tmp_path / "m.jar", {"M.class": {"main()V": 1}, "M.args": "café".encode("cp1252")})
    assert "The arguments of M are not UTF-8." in command("corpus", "add", "mine", jar, "--main=M")[2]
