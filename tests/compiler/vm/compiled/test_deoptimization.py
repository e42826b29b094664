from collections import Counter

import pytest

from lab.compiler.vm.compiled import activation
from lab.compiler.vm.compiled.deoptimization import MonitorInvariantError, check_own_monitors
from tests.compiler.sessions import Session, needs_x86
from tests.java import run_java

pytestmark = needs_x86

LATE = 700


@pytest.fixture(scope="module")
def finished(classes):
    vm = Session(
        [classes], "Rebuilding", "-XX:CompileCommand=dontinline,*::many", "-XX:CompileCommand=exclude,*::main"
    )
    return vm, vm.run()


def test_rebuilt_frames_objects_and_locks_behave_as_in_java(classes, finished):
    assert finished[1] == run_java([classes], "Rebuilding").stdout


def test_each_speculation_fails_at_most_once(finished):
    vm, _ = finished
    reasons = {reason for name, reason in vm.deoptimizations() if name == "checks"}
    assert reasons == {"null_check", "array_check", "class_check", "range_check", "div0_check"}
    assert (
        max(Counter(each for each in vm.tier.deoptimizations if each.method.name == "checks").values()) == 1
    )
    assert vm.is_compiled("checks")


@pytest.mark.parametrize(("name", "trapped_in"), [("ring", "ring"), ("nested", "inner")])
def test_objects_exist_only_once_the_trap_is_taken(classes, name, trapped_in):
    vm = Session([classes], "Rebuilding")
    vm.make_hot(name, 1)
    assert vm.allocated_by(name, 2) == 0
    assert vm.allocated_by(name, LATE) > 0
    assert (vm.deoptimizations(), vm.vm.heap.held_locks) == ([(trapped_in, "unstable_if")], 0)


def test_without_escape_analysis_they_are_allocated(classes):
    vm = Session([classes], "Rebuilding", "-XX:-DoEscapeAnalysis")
    vm.make_hot("ring", 1)
    assert vm.allocated_by("ring", 2) > 0


def test_a_lock_that_no_frame_shows_is_noticed(classes):
    vm = Session([classes], "Rebuilding")
    vm.make_hot("nested", 1)
    vm.vm.heap.lock(vm.vm.intern("stray"))
    with pytest.raises(MonitorInvariantError, match="show 3 locks, but the thread holds 4"):
        vm.call("nested", LATE)


def test_running_out_of_stack_is_a_java_error_that_releases_every_lock(classes):
    vm = Session([classes], "Exhaustion")
    assert (vm.call("overflow"), vm.vm.heap.held_locks) == (-1, 0)
    assert vm.is_compiled("dive")
    assert vm.static("depth") == pytest.approx(vm.vm.flags.MaxStackDepth, abs=10)


@pytest.mark.parametrize("limit", [1000, 7777])
def test_compiled_frames_count_towards_the_limit_of_depth(classes, limit):
    vm = Session([classes], "Exhaustion", f"-XX:MaxStackDepth={limit}")
    assert vm.call("overflow") == -1
    assert vm.is_compiled("dive")
    assert vm.static("depth") == pytest.approx(limit, abs=10)
    assert len(vm.deoptimizations()) < limit


def test_running_out_of_heap_is_a_java_error(classes):
    vm = Session([classes], "Exhaustion", "-XX:MaxHeapSize=16")
    assert vm.call("fill") == -1
    assert ("fill", "heap_full") in vm.deoptimizations()


@pytest.mark.parametrize(("length", "result"), [(2**31 - 1, -1), (2**29, -1), (-1, -2), (100_000, 0)])
def test_array_sizes_do_not_overflow(classes, length, result):
    vm = Session([classes], "Exhaustion")
    vm.make_hot("array", 1)
    assert vm.call("array", length) == result


def test_an_array_that_is_known_never_to_fit_compiles(classes):
    vm = Session([classes], "Exhaustion", "-XX:CompileThreshold=0")
    assert vm.call("hugeArray") == -1
    assert ("hugeArray", "heap_full") in vm.deoptimizations()


def test_a_trap_that_every_frame_of_a_recursion_takes_walks_the_stack_once(classes, monkeypatch):
    walks = []
    monkeypatch.setattr(activation, "check_monitors", lambda *arguments: walks.append(arguments))
    vm = Session([classes], "Lingering")
    vm.make_hot("descend", 2)
    assert (vm.call("unwind", 1000), vm.vm.heap.held_locks) == (0, 0)
    assert len(vm.deoptimizations()) >= 500
    assert 1 <= len(walks) <= 4


def test_a_lock_that_a_frame_shows_and_its_object_lacks_is_noticed(classes):
    vm = Session([classes], "Lingering")
    frame = vm.vm.new_frame(vm.method("descend"), 0, [0], [], [vm.vm.mirror(vm.klass)])
    with pytest.raises(MonitorInvariantError, match="show 1 locks on an object that has 0"):
        check_own_monitors(vm.vm, [frame])


def test_code_made_while_its_class_initializes_is_made_again_afterwards(classes):
    vm = Session([classes], "Lingering$Table")
    assert vm.call("add", 1, times=3) == sum(range(2000)) + 3
    first, *_, last = (code for code in vm.tier.cache.installed if code.method.name == "add")
    assert ("add", "uninitialized") in vm.deoptimizations()
    assert vm.tier.cache.current[first.method, None] is last
    assert not last.code.sites
