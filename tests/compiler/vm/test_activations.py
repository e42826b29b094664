"""What a compiler's tier relies on."""

import pytest

from lab.compiler.vm.activations import Activation, Throw
from lab.compiler.vm.interpreter.tier import Tier


class Scripted(Activation):
    """Runs a generator, which yields whenever it has changed the VM's frames."""

    def __init__(self, vm, script):
        self.vm, self.script, self.result = vm, script, None

    def resume(self):
        try:
            self.script.send(self.result)
        except StopIteration as stop:
            self.vm.finish(stop.value)

    def receive(self, result):
        self.result = result

    def catch(self, exception):
        self.result = self.vm.class_of(exception).name


def compile_as(subject, name, script, threshold=0):
    class Compiler(Tier):
        invocation_threshold = threshold

        def enter(self, method, arguments):
            return Scripted(subject.vm, script(*arguments)) if method.name == name else None

    subject.vm.tier = Compiler()


def test_compiled_and_interpreted_frames_call_and_throw_through_each_other(start):
    subject = start()

    def guarded(n):
        subject.vm.invoke(subject.methods["thrower"], [n])
        outcome = yield
        return -1000 if outcome == "java/lang/IllegalStateException" else 1000 * outcome

    compile_as(subject, "guarded", guarded, threshold=2)
    assert [subject.call("outer", 7, 0, n) for n in (1, -1, 2, -1)] == [8, 6, 2007, -993]


def test_a_hot_loop_is_handed_over_at_its_head(start):
    subject, seen = start(), []

    def rest():
        return -1
        yield

    class Compiler(Tier):
        back_edge_threshold = 4

        def enter_loop(self, frame):
            seen.append((frame.bci, frame.locals, frame.stack))
            return Scripted(subject.vm, rest())

    subject.vm.tier = Compiler()
    assert subject.call("sum", 100) == -1
    assert seen == [(4, [100, 10, 5], [])]


@pytest.mark.parametrize(("throws", "expected"), [(False, 49), (True, 6)])
def test_deoptimizing_into_inlined_frames(start, throws, expected):
    subject = start()
    vm = subject.vm

    def outer(a, _, n):
        vm.frames[-1:] = [
            vm.new_frame(subject.methods["outer"], subject.bci("outer", "invokestatic"), [], [a, 0], []),
            vm.new_frame(subject.methods["guarded"], subject.bci("guarded", "invokestatic"), [n], [42], []),
        ]
        if throws:
            raise vm.error("IllegalStateException")
        yield

    compile_as(subject, "outer", outer)
    assert subject.call("outer", 7, 0, 1) == expected


def test_a_rebuilt_frame_releases_the_lock_that_it_was_given(start):
    subject = start()
    vm = subject.vm
    lock = subject.call("allocate")

    def locked(n):
        vm.heap.lock(lock)
        assert vm.heap.held_locks == 1
        division = subject.bci("locked", "idiv")
        vm.frames[-1] = vm.new_frame(subject.methods["locked"], division, [n, lock], [100, n], [lock])
        yield

    compile_as(subject, "locked", locked)
    assert subject.call("locked", 5) == 20
    with pytest.raises(Throw):
        subject.call("locked", 0)
    assert vm.heap.held_locks == vm.heap.load("I", lock) == 0
