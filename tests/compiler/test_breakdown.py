"""Where a program's totals come from, and why each call was inlined or not."""

import pytest

from lab.compiler.subject import Subject
from scripts.build_jars import PROGRAMS
from tests.compiler.sessions import needs_x86

USE = "programs/Resources.use(I)I"


def ask(kind, case, *flags, **more):
    subject, program = Subject(), case.partition(".")[0]
    subject.answer({"type": "open", "classes": [str(PROGRAMS.path)], "programs": [program], "flags": flags})
    reply = subject.answer({"type": kind, "case": case, **more})
    assert reply["type"] != "error", reply["reason"]
    return reply


@needs_x86
@pytest.mark.parametrize("program", ["programs/LateFailure", "programs/Sorting", "programs/Trees"])
def test_the_rows_add_up_to_what_was_measured(program):
    measured, told = ask("measure", program)["metrics"], ask("explain", program)
    totals = "instructions", "deopts", "allocated_bytes"
    assert [told["metrics"][name] for name in totals] == [measured[name] for name in totals]
    assert sum(sum(each["compilations"]) for each in told["methods"]) == measured["instructions"]
    assert sum(each["count"] for each in told["deoptimizations"]) == measured["deopts"]
    before_main = measured["allocated_bytes"] - sum(each["bytes"] for each in told["allocations"])
    assert 0 <= before_main < 256


@needs_x86
def test_compiled_code_and_the_interpreter_charge_the_same_sites():
    def sites(*flags):
        told = ask("explain", "programs/Resources", "-XX:-DoEscapeAnalysis", *flags)["allocations"]
        # A string constant is made by whichever tier first needs it.
        often = [each for each in told if each["objects"] > 50]
        return {(it["method"], it["bci"], it["type"]): (it["objects"], it["bytes"]) for it in often}, told

    (compiled, told), (interpreted, _) = sites(), sites("-XX:CompileCommand=exclude,*::*")
    assert compiled == interpreted
    assert max(told, key=lambda each: each["bytes"])["within"]


@needs_x86
def test_a_deoptimization_names_the_compilation_that_holds_its_trap():
    program = "programs/LateFailure"
    trap = next(each for each in ask("explain", program)["deoptimizations"] if each["reason"] == "unreached")

    def pruned_handlers(number):
        shown = ask("explain", program, method=trap["within"], compilation=number)
        assert " meter " not in shown["phases"][-1]["text"]
        return shown["disassembly"].count("reason='unreached'")

    assert pruned_handlers(trap["compilation"]) > pruned_handlers(99)


@pytest.mark.parametrize(
    ("flag", "inlined", "reason"),
    [
        ("-XX:MaxInlineSize=500", True, "small"),
        ("-XX:MaxInlineSize=0", False, "larger than MaxInlineSize"),
        ("-XX:MaxInlineLevel=0", False, "deeper than MaxInlineLevel"),
        ("-XX:-Inline", False, "-XX:-Inline"),
        ("-XX:CompileCommand=dontinline,*::<init>", False, "marked dontinline"),
        ("-XX:CompileCommand=exclude,*::<init>", False, "excluded by CompileCommand"),
    ],
)
def test_a_decision_has_its_reason_and_agrees_with_the_code(flag, inlined, reason, capsys):
    shown = ask("explain", USE, flag, "-XX:+PrintInlining")
    first = shown["inlining"][0]
    assert (first["depth"], first["inlined"], first["reason"]) == (0, inlined, reason)
    assert (first["method"] in shown["phases"][-1]["text"]) != inlined
    heading, *printed = capsys.readouterr().out.splitlines()
    assert (heading, len(printed)) == (USE, len(shown["inlining"]))
    assert printed[0].endswith(f"bytes)  {'inlined' if inlined else 'not inlined'}: {reason}")
