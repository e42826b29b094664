import pytest

from lab.compiler.driver import machine
from lab.compiler.driver.tier import CompilingTier
from lab.compiler.vm.compiled.processor import can_run_compiled_code
from tests.needs import require

GOOD = """import jitlab.irtest.*;
class Good {
    static void check(boolean holds) { if (!holds) throw new AssertionError(); }
    int calls, once, each;

    @Test @Warmup(5)
    @Arguments(values = {Argument.NUMBER_42, Argument.NUMBER_MINUS_42, Argument.MIN, Argument.MAX,
        Argument.MAX, Argument.TRUE, Argument.BOOLEAN_TOGGLE_FIRST_TRUE, Argument.RANDOM_ONCE,
        Argument.RANDOM_EACH, Argument.DEFAULT, Argument.DEFAULT, Argument.DEFAULT})
    void arguments(long a, double b, byte c, char d, float e, boolean f, boolean g, int h, int i,
                   Good j, int[] k, String l) {
        check(a == 42 && b == -42 && c == Byte.MIN_VALUE && d == Character.MAX_VALUE && e == Float.MAX_VALUE);
        check(f && g == (calls % 2 == 0) && (calls == 0 || h == once) && i != each);
        check(j != this && j.calls == 0 && k.length == 0 && l.isEmpty());
        calls++; once = h; each = i;
    }

    @Test void counted() { calls++; }
    @Run(test = "counted") @Warmup(7)
    void count(RunInfo info) { counted(); check(info.isWarmUp() == calls <= 7); }

    static int seed = 3;
    @Test @Warmup(0) @IR(failOn = IRNode.TRAP) static int initialized() { return seed; }
}"""
BAD = """import jitlab.irtest.*;
class Bad {
    int calls;
    @Test void throwsEarly() { throw new IllegalStateException("early"); }
    @Test @Warmup(3) void throwsLate() { if (++calls > 3) throw new IllegalStateException("late"); }
    @Test void exits() { System.exit(0); }
    @Test void needsTheJdk() { new java.util.HashMap<>(); }
    @Test void forgotten() {}
    @Run(test = "forgotten") void forgets() {}
    @Test @IR(failOn = IRNode.LOAD) @IR(failOn = IRNode.ALLOC) @IR(failOn = IRNode.STORE)
    void twoRules() { calls++; }

    @IR(failOn = IRNode.ADD) void noTest() {}
    @Run(test = "absent") void runsNothing() {}
    @Test void noArguments(int x) {}
    @Test @Arguments(values = Argument.TRUE) void wrongArgument(int x) {}
    @Test @Arguments(values = Argument.DEFAULT) void noConstructor(Runnable x) {}
    @Test @Warmup(-1) void negative() {}
    @Test void twice() {}
    @Run(test = "twice") void first() {}
    @Run(test = "twice") void second() {}
    @Test void oddRunner() {}
    @Run(test = "oddRunner") void odd(int x) {}
}"""
SURPRISED = """import jitlab.irtest.*;
class Surprised {
    @Test static int sign(int x) { return x < 0 ? -1 : 1; }
    @Run(test = "sign") static void run(RunInfo info) { sign(info.isWarmUp() ? 1 : -1); }
}"""


def test_tests_get_their_arguments_and_their_warm_up(results_of):
    reasons = {name: result["reason"] for name, result in results_of(GOOD).items()}
    assert reasons == {"arguments": None, "counted": None, "initialized": None}


@pytest.fixture(scope="module")
def bad(results_of):
    return results_of(BAD)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("throwsEarly", "thrown during the warm-up: java.lang.IllegalStateException: early"),
        ("throwsLate", "thrown after the test was compiled: java.lang.IllegalStateException: late"),
        ("exits", "System.exit(0) was called"),
        ("needsTheJdk", "java/util/HashMap"),
        ("forgotten", "forgets did not call the test"),
        ("noTest", "malformed: it has @IR or @Arguments, but no @Test"),
        ("runsNothing", 'malformed: @Run names "absent"'),
        ("noArguments", "malformed: the test has 1 parameters and 0 values"),
        ("wrongArgument", "malformed: Argument.TRUE does not fit"),
        ("noConstructor", "malformed: no java/lang/Runnable can be made"),
        ("negative", "malformed: @Warmup(-1)"),
        ("twice", "malformed: it has more than one @Run method"),
        ("oddRunner", "malformed: its @Run method odd must take a RunInfo or nothing"),
    ],
)
def test_a_bad_test_fails_with_its_cause(bad, name, reason):
    assert bad[name]["status"] == "failed"
    assert reason in bad[name]["reason"]


def test_every_broken_rule_is_reported(bad):
    rules = [line for line in bad["twoRules"]["reason"].splitlines() if line.startswith("@IR")]
    assert rules == ["@IR(failOn = IRNode.LOAD)", "@IR(failOn = IRNode.STORE)"]


def test_a_bailout_fails(results_of):
    body = "x = x * x + y;" * 100
    source = f"class Large {{ int x, y; @jitlab.irtest.Test @jitlab.irtest.Warmup(0) void m() {{ {body} }} }}"
    assert "bailed out" in results_of(source, flags=["-XX:MaxNodeLimit=100"])["m"]["reason"]


def test_the_last_call_runs_the_compiled_code(results_of, monkeypatch):
    require(can_run_compiled_code(), "needs an x86-64 host")
    tiers = []
    monkeypatch.setattr(machine, "CompilingTier", lambda *a: tiers.append(CompilingTier(*a)) or tiers[0])
    assert results_of(SURPRISED)["sign"]["ran_compiled"]
    assert [code.method.name for code in tiers[0].cache.installed] == ["sign"]
    assert [each.reason for each in tiers[0].deoptimizations] == ["unstable_if"]


def test_another_host_still_checks_the_rules(results_of, monkeypatch):
    monkeypatch.setattr(machine, "can_run_compiled_code", lambda: False)
    assert results_of(SURPRISED)["sign"]["ran_compiled"] is False
    assert "found 1" in results_of(BAD)["twoRules"]["reason"]
