import pytest

from lab.compiler.model.layout import ARRAY_ELEMENTS
from lab.compiler.vm.activations import Throw
from scripts.build_jars import PROGRAMS
from tests.compiler.sessions import WARM, Session, needs_x86

pytestmark = needs_x86

RETURNS, THROWS, THROWS_ON_A_NEW_PATH = 0, 1, 2
GET_SUPPRESSED = "getSuppressed", "()[Ljava/lang/Throwable;"


@pytest.fixture
def history(classes):
    return lambda *flags: Session([classes], "Histories", "-XX:CompileCommand=exclude,*::outOfLine", *flags)


def test_a_handler_that_was_never_entered_is_a_trap(history):
    vm = history()
    vm.call("guarded", RETURNS, times=WARM)
    assert vm.traps("guarded") == 1


def test_a_throw_while_profiling_keeps_the_handler(history):
    vm = history()
    vm.call("guarded", RETURNS, times=WARM)
    vm.call("guarded", THROWS)
    assert vm.traps("guarded") == 0


@pytest.mark.parametrize(("name", "owner"), [("guarded", "guarded"), ("inlining", "small")])
def test_a_throw_in_compiled_code_keeps_the_handler_next_time(history, name, owner):
    vm = history()
    vm.make_hot(name, RETURNS)
    assert vm.traps(name) == 1
    assert vm.call(name, THROWS) == -1
    assert (vm.deoptimizations(), vm.is_compiled(name)) == ([(owner, "unreached")], False)
    vm.make_hot(name, RETURNS)
    assert (vm.traps(name), vm.call(name, THROWS), len(vm.deoptimizations())) == (0, -1, 1)


def test_a_throw_before_there_is_a_profile_is_forgotten(history):
    vm = history()
    vm.call("guarded", THROWS)
    vm.call("guarded", RETURNS, times=WARM)
    assert vm.traps("guarded") == 1


def test_a_throw_in_the_interpreter_after_another_trap_keeps_the_handler(history):
    vm = history()
    vm.make_hot("guarded", RETURNS)
    assert vm.call("guarded", THROWS_ON_A_NEW_PATH) == -1
    assert vm.deoptimizations() == [("guarded", "unstable_if")]
    assert vm.traps("guarded") == 0


def test_compiled_code_that_catches_marks_the_handler_as_entered(history):
    vm = history("-XX:ProfileMaturity=1000")
    vm.make_hot("small", RETURNS)
    (handler,) = vm.method("small").code.handlers
    assert not vm.vm.profiles.snapshot(vm.method("small")).was_entered(handler.bci)
    assert vm.call("small", THROWS) == -1
    assert vm.is_compiled("small")
    assert vm.vm.profiles.snapshot(vm.method("small")).was_entered(handler.bci)


@pytest.mark.parametrize(
    ("flag", "throws", "traps"),
    [
        ("-XX:-ProfileExceptionHandlers", False, 0),
        ("-XX:ProfileMaturity=1000", False, 0),
        ("-XX:+StressPrunedExceptionHandlers", True, 1),
    ],
)
def test_flags(history, flag, throws, traps):
    vm = history(flag)
    vm.call("guarded", RETURNS, times=WARM)
    vm.call("guarded", int(throws))
    assert vm.traps("guarded") == traps


def test_a_synchronized_block_whose_every_exit_is_pruned(history):
    vm = history()
    unlocks = {}

    def count_unlocks(compilation):
        if compilation.phase == "AFTER_PARSING" and compilation.method.name == "spin":
            unlocks[compilation.osr_bci] = compilation.text().count(" Unlock ===")

    vm.tier.after_phase = count_unlocks
    vm.call("spin", 5000)
    assert list(unlocks.values()) == [0]
    assert (vm.deoptimizations(), vm.vm.heap.held_locks) == ([("spin", "unstable_if")], 0)


def test_pruning_frees_the_resource_of_try_with_resources():
    measured = {}
    for sign in "+-":
        vm = Session([PROGRAMS.path], "programs/Resources", f"-XX:{sign}ProfileExceptionHandlers")
        vm.make_hot("use", 5)
        measured[sign] = vm.allocated_by("use", 5), len(vm.compile("use").code.code)
    assert (measured["+"][0], measured["-"][0]) == (0, 24)
    assert measured["+"][1] < measured["-"][1]


def test_a_late_exception_closes_each_rebuilt_resource_once():
    vm = Session([PROGRAMS.path], "programs/LateFailure")
    vm.make_hot("serve", 5)
    assert vm.allocated_by("serve", 5) == 0
    closes = vm.static("closes")
    with pytest.raises(Throw) as thrown:
        vm.call("serve", vm.static("failing"))
    assert ("serve", "unreached") in vm.deoptimizations()
    assert vm.static("closes") == closes + 2
    suppressed = vm.vm.call(
        vm.vm.load("java/lang/Throwable").find_method(*GET_SUPPRESSED), [thrown.value.exception]
    )
    errors = [vm.vm.heap.load("L", suppressed + ARRAY_ELEMENTS + 4 * index) for index in range(2)]
    assert [vm.vm.text(vm.vm.read(error, "message")) for error in errors] == [
        "reply lost -3",
        "log lost -1048576",
    ]
