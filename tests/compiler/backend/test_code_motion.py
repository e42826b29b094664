import pytest

from lab.compiler.flow.frequency import ESTIMATORS
from tests.compiler.sessions import Session, needs_x86
from tests.java import compile_java

SOURCE = """
public class Motion {
    static int total, last;

    static void change(int n) { total += n; }

    static int afterACallThatCatches(int n) {
        try {
            change(n);
        } catch (RuntimeException e) {
            return -1;
        }
        return total;
    }

    static int beforeAStore(int n) {
        int old = total;
        if (n > 0) total = n;
        return n > 5 ? old : 0;
    }

    static int loop(int a, int b, int trips) {
        last = a;
        int sum = 0;
        for (int i = 0; i < trips; i++) sum ^= a * b + i;
        return sum;
    }
}
"""


@pytest.fixture
def session():
    flags = "-XX:-Inline", "-XX:ProfileMaturity=100000"
    return lambda *more: Session([compile_java(SOURCE)], "Motion", *flags, *more)


@needs_x86
def test_a_load_stays_below_a_call_that_ends_its_block(session):
    vm = session()
    vm.make_hot("afterACallThatCatches", 0)
    assert vm.call("afterACallThatCatches", 3) == 3


@needs_x86
def test_a_load_does_not_sink_past_a_store(session):
    vm = session()
    vm.make_hot("beforeAStore", 7)
    assert vm.call("beforeAStore", 9) == 7


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_an_invariant_leaves_the_loop_and_a_store_stays_out(session, estimator):
    vm = session(f"-XX:FrequencyEstimator={estimator}")
    assert vm.call("loop", 2, 3, 1) == 6
    mach = vm.compile("loop").mach
    depths = {
        node.name: mach.flow.loops.depth[index] for index, code in enumerate(mach.code) for node in code
    }
    assert (depths["mulI_rReg"], depths["storeI"], depths["xorI_rReg"]) == (0, 0, 1)
