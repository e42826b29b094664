"""What the back end's passes save, counted as the code runs, and that their code can still be read."""

import pytest

from lab.analysis import cost
from lab.analysis.metrics import COST, TRIPS
from lab.analysis.scoring import score
from lab.compiler.backend.disassembly import disassemble
from lab.compiler.driver.cases import flow_with_code
from lab.compiler.vm.compiled import processor
from tests.compiler.sessions import Session, needs_x86
from tests.java import compile_java

pytestmark = needs_x86

SOURCE = """
public class Kernels {
    static int[] numbers = new int[400];

    static int mix(int trips) {
        int[] a = numbers;
        int sum = 0;
        for (int left = trips; left != 0; left -= 1 + (sum & 1))
            sum = (a[left] ^ left) * 2 + (sum ^ a[left + 1]);
        return sum;
    }

    static int pick(int k) {
        switch (k) {
            case 1: return 5; case 2: case 6: return 9; case 3: return 2;
            case 4: case 5: return 7; case 7: return 4;
        }
        return 0;
    }

    static int pickOtherwise(int k) {
        switch (k) {
            case 1: return 5; case 2: case 5: return 9; case 3: return 2;
            case 4: case 6: return 7; case 7: return 4;
        }
        return 0;
    }

    static int count(int left) {
        int trips = 0;
        for (; left != 0; left -= 3) trips++;
        return trips;
    }

    static int sum(int[] a) {
        int sum = 0;
        for (int i = 0; i < a.length; i++) sum += a[i];
        return sum;
    }

    static int ones(int x) { return Integer.bitCount(x); }
}
"""


def session(*flags):
    return Session([compile_java(SOURCE)], "Kernels", "-XX:CompileThreshold=0", *flags)


def instructions(vm, name, argument):
    vm.call(name, argument)
    before = vm.tier.instructions()
    vm.call(name, argument)
    return vm.tier.instructions() - before


def a_trip(*flags):
    vm = session(*flags)
    return (instructions(vm, "mix", 300) - instructions(vm, "mix", 100)) / 200


@pytest.mark.parametrize(
    "flag", ["UseAddressingModes", "UseMemoryOperands", "OptoCoalesce", "BlockLayoutRotateLoops"]
)
def test_each_pass_shortens_a_trip(flag):
    assert a_trip() < a_trip(f"-XX:-{flag}")


def test_a_loop_that_has_never_ended_is_rotated_too():
    def trip(flag):
        counts = []
        for trips in (1000, 1100):
            vm = Session([compile_java(SOURCE)], "Kernels", flag)
            assert vm.call("count", trips * 3) == trips
            assert vm.deoptimizations() == [("count", "unstable_if")]
            counts.append(vm.tier.instructions())
        return (counts[1] - counts[0]) / 100

    assert trip("-XX:+BlockLayoutRotateLoops") == trip("-XX:-BlockLayoutRotateLoops") - 1


def test_a_jump_table_is_counted_listed_and_priced():
    vm = session()
    assert [vm.call("pick", key) for key in range(-1, 10)] == [0, 0, 5, 9, 2, 7, 7, 9, 4, 0, 0]
    compilation = vm.compile("pick")
    lines = disassemble(compilation.code).splitlines()
    addresses = [line.split()[0] for line in lines]
    (jump,) = (number for number, line in enumerate(lines) if "; cases" in line)
    for key, target in enumerate(lines[jump].partition("; cases")[2].split(), start=1):
        # A case sets the result, and jumps to the return unless that follows.
        after = 2 if "ret" in lines[addresses.index(target) + 1] else 3
        assert instructions(vm, "pick", key) == jump + 1 + after
    flow = flow_with_code(compilation)
    assert cost.of_blocks(flow["code"], flow["estimates"]) > 0
    assert flow["estimates"][-1] == pytest.approx(1)


def test_an_unrolled_loop_is_expected_to_make_the_same_trips_for_less():
    flows = [flow_with_code(session(f"-XX:{sign}UnrollLoops").compile("sum")) for sign in "+-"]
    unrolled, rolled = (score({}, flow) for flow in flows)
    assert unrolled[TRIPS] == pytest.approx(rolled[TRIPS], rel=1e-3)
    assert unrolled[COST] < rolled[COST]


def test_the_hash_covers_the_table():
    one, other = map(session().compile, ("pick", "pickOtherwise"))
    other.code.code = one.code.code
    assert one.code_hash() != other.code_hash()


def test_a_processor_without_popcnt_interprets(monkeypatch):
    features = processor._features()
    monkeypatch.setattr(processor, "_features", lambda: features & ~(1 << 23))
    vm = session()
    assert (vm.tier, vm.call("ones", -1)) == (None, 32)
