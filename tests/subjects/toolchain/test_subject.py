import json
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

import lab
from lab.subjects.protocol.conversation import Conversation, Launch, Workload
from lab.subjects.toolchain import shell
from lab.subjects.toolchain.commands import Settings
from lab.subjects.toolchain.subject import Toolchain

COMMANDS = {
    "sources": ["*.c"],
    "compile": "{build}/cc -I{corpus}/include -I{build} {flags} -c {source} -o {output}",
    "link": "gcc {object} -o {output}",
}
MAIN = "int main(void) { return 0; }"
SUM = "int sum(int a, int b) { return a + b; }\nint other(void) { return 7; }\n"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def build_in(folder):
    write(folder, {"cc": '#!/bin/sh\nexec gcc "$@"\n', "own.h": "static const char *own = __FILE__;\n"})
    (folder / "cc").chmod(0o755)
    return folder


@pytest.fixture
def start(tmp_path):
    """Opens a corpus of these files, and returns a function that sends a request."""

    def start(files, flags=(), place="here", **commands):
        settings = Settings(str(build_in(tmp_path / place / "b")), **COMMANDS | commands)
        subject = stack.enter_context(closing(Toolchain(settings)))

        def ask(kind, case=None, **more):
            return subject.answer({"type": kind, "case": case, **more})

        ask.opened = ask("open", classes=[str(write(tmp_path / place / "c", files))], flags=flags)
        return ask

    with ExitStack() as stack:
        yield start


def kinds(ask):
    return {each["case"]: each["kind"] for each in ask("list")["cases"]}


def test_the_lab_measures_files_and_programs_in_its_sandbox(tmp_path):
    hello = '#include <stdio.h>\nint main(void) { puts("hi"); return getchar() == EOF ? 3 : 4; }'
    corpus = write(tmp_path / "corpus", {"d/x.c": SUM + hello, "d/x.expected": "hi\n"})
    build, package = build_in(tmp_path / "build"), Path(lab.__file__).parent
    settings = json.dumps({"build": str(build), **COMMANDS})
    command = [sys.executable, "-P", "-m", "lab.subjects.toolchain.subject", settings]
    launch = Launch(command, {"PYTHONPATH": str(package.parent)}, readable=[package, build])
    with Conversation(launch, Workload([corpus])) as subject:
        cases = subject.cases(osr=False).cases
        file, program = (subject.measure(each.case) for each in cases)
        assert "sum:\n0000  " in subject.explain("d/x.c").disassembly
        declared = {each.name for each in subject.metrics}
    assert [(it.case, it.kind, it.has_parts) for it in cases] == [
        ("d/x.c", "file", True),
        ("d/x", "program", False),
    ]
    assert [part.case for part in file.parts] == ["sum", "other", "main"]
    assert file.metrics["text_size"] == sum(part.metrics["code_size"] for part in file.parts)
    assert file.metrics["compile_time"] > 0
    assert (program.output, program.exit_code) == ("hi\n", 3)
    assert {*file.metrics, *file.parts[0].metrics, *program.metrics} == declared


def test_it_starts_without_heavy_imports():
    script = "import sys, lab.subjects.toolchain.subject; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"capstone", "elftools", "pydantic", "sqlalchemy", "lab.service", "lab.store"} & {*loaded}


def test_globs_choose_sources_and_programs(start):
    files = dict.fromkeys(
        ["a.c", "deep/er/b.c", "deep/er/b.expected", "run/c.c", "t/d.s", "u/t/e.s", "f.h"], ""
    )
    commands = {"sources": ["*.c", "t/**/*.s"], "programs": ["run/*"]}
    sources = dict.fromkeys(["a.c", "deep/er/b.c", "run/c.c", "t/d.s"], "file")
    assert kinds(start(files, **commands)) == sources | {"deep/er/b": "program", "run/c": "program"}
    assert kinds(start(files, **commands, link=None)) == sources


def test_programs_whose_names_clash_are_all_kept(start):
    files = {"x.c": MAIN, "x.cc": MAIN.replace("0", "1"), "x.c.c": MAIN.replace("0", "2")}
    ask = start(files, sources=["*"], programs=["*"])
    programs = [case for case, kind in kinds(ask).items() if kind == "program"]
    codes = {case: ask("measure", case)["exit_code"] for case in programs}
    assert codes == {"x": 0, "x.cc (program)": 1, "x.c.c (program)": 2}


def test_a_fingerprint_and_a_size_follow_the_content(start):
    first, same, longer = start({"a.c": MAIN, "b.c": MAIN, "c.c": MAIN + SUM})("list")["cases"]
    assert first["fingerprint"] == same["fingerprint"] != longer["fingerprint"]
    assert first["size"] < longer["size"]


def test_headers_work_and_where_the_corpus_and_the_build_lie_changes_nothing(start):
    files = {
        "include/far.h": "static const char *far = __FILE__;",
        "up.h": "static const char *up = __FILE__;",
        "d/x.c": '#include <stdio.h>\n#include <far.h>\n#include <own.h>\n#include "../up.h"\n'
        'int main(int n, char **v) { printf("%s %s %s %s %s %s", __FILE__, far, own, up, *v, __DATE__); }',
    }
    seen = []
    for place in ("here", "it's somewhere/else"):
        ask = start(files, place=place, programs=["*"])
        file = ask("measure", "d/x.c")
        seen.append((file["parts"], file["metrics"]["data_size"], ask("measure", "d/x")["output"]))
    assert seen[0] == seen[1]
    assert seen[0][2].endswith("Jan  1 1970")


def test_awkward_names_and_flags_stay_text(start):
    ask = start({"-o $(x) 'y'.c": "int NAME(void) { return TWO; }"}, ["-DNAME=f", "-DTWO=1 + 1"])
    assert [part["case"] for part in ask("measure", "-o $(x) 'y'.c")["parts"]] == ["f"]


def test_a_command_may_write_beside_its_source_and_the_next_case_does_not_see_it(start, tmp_path):
    command = "test ! -e {source}.s -a ! -e left && touch left && gcc -S {source} -o {source}.s && "
    ask = start({"d/a.c": SUM}, compile=command + "as {source}.s -o {output}")
    assert [ask("measure", "d/a.c")["status"] for _ in range(2)] == ["ok", "ok"]
    assert [path.name for path in (tmp_path / "here/c").rglob("*")] == ["d", "a.c"]


def test_an_earlier_object_file_is_not_taken_for_a_missing_one(start):
    ask = start({"a.c": SUM, "b.c": ""}, compile="test ! -s {source} || gcc -c {source} -o {output}")
    assert ask("measure", "a.c")["status"] == "ok"
    assert "the compiler wrote no {output}" in ask("measure", "b.c")["reason"]


@pytest.mark.parametrize(
    ("text", "commands", "reason"),
    [
        ("int main(void) { return nothing; }", {}, "the compiler exited with code 1\nx.c: In function"),
        (MAIN, {"compile": "kill -SEGV $$"}, "the compiler was killed: Segmentation fault"),
        ("int gone(void); int main(void) { return gone(); }", {}, "undefined reference to `gone'"),
        ("int main(void) { __builtin_abort(); }", {}, "the program was killed: Aborted"),
        ("int main(void) { __builtin_abort(); }", {"run": "{program}; exit $?"}, "was killed: Aborted"),
        (MAIN, {"run": "no-such-emulator {program}"}, "no-such-emulator"),
    ],
)
def test_a_failure_is_a_crash_with_its_reason(start, text, commands, reason):
    result = start({"x.c": text}, programs=["*"], **commands)("measure", "x")
    assert result["status"] == "crash"
    assert reason in result["reason"]


@pytest.mark.parametrize("code", [127, 139])
def test_an_exit_code_that_a_shell_also_uses_is_no_crash(start, code):
    assert start({"x.c": MAIN.replace("0", str(code))}, programs=["*"])("measure", "x")["exit_code"] == code


def test_run_time_is_the_cpu_time_of_the_program_alone(start):
    text = (
        "#include <time.h>\n#include <unistd.h>\nint main(void) { usleep(300000); while (clock() < 50000); }"
    )
    assert 0.04 < start({"x.c": text}, programs=["*"])("measure", "x")["metrics"]["run_time"] < 0.2


def test_huge_output_is_cut_and_still_tells_two_outputs_apart(tmp_path):
    flood = f"head -c {shell.OUTPUT_BYTES} /dev/zero"
    one, other = (shell.run(f"{flood} >&2; {flood}; echo {word}; {flood}", tmp_path) for word in "ab")
    assert len(one.output) < shell.OUTPUT_BYTES + 2000
    assert len(one.errors) < 4000
    assert (one.output == other.output) is False


def test_explaining_shows_one_function_or_all(start):
    ask = start({"a.c": SUM})
    one, every = (ask("explain", "a.c", part=part) for part in ("sum", None))
    assert one["phases"] == []
    assert every["disassembly"].startswith(f"sum:\n{one['disassembly']}\nother:\n")
    assert ask("explain", "a.c", part="gone") == {
        "type": "error",
        "reason": "the code of a.c has no function gone",
    }


def test_a_request_that_cannot_be_met_is_an_error(start):
    ask = start({"a.rs": ""})
    assert ask.opened["reason"] == "no file of the corpus matches `sources`: *.c"
    assert ask("list")["reason"] == "no corpus is open"
    assert "needs a corpus of files" in ask("open", classes=[__file__])["reason"]
    assert start({"a.c": ""})("measure", "../b/own.h")["reason"] == "the corpus has no case ../b/own.h"
