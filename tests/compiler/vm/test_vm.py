import pytest

from lab.compiler.errors import InputError
from lab.compiler.model.layout import THREAD_STATE_SIZE
from lab.compiler.vm.activations import Throw
from tests.java import compile_java, new_vm, run_java, run_main


@pytest.mark.parametrize("how", ["exit", "uncaught"])
def test_a_program_ends_as_it_does_on_java(classes, how):
    assert run_main(new_vm([classes]), "Subject", how) == run_java([classes], "Subject", how)


@pytest.mark.parametrize(
    ("what", "message"),
    [
        ("class", "class java/util/Random, which is neither in the core library nor on the class path"),
        ("array", "class java/util/Random, which"),
        ("method", r"the method java/lang/String.getBytes\(\)\[B"),
        ("native", r"the native method Subject.absent\(\)V"),
    ],
)
def test_what_is_missing_is_named(classes, what, message):
    with pytest.raises(InputError, match=rf"^Subject.main\S+ needs {message}"):
        new_vm([classes]).run_main("Subject", [what])


@pytest.mark.parametrize(
    ("main", "message"),
    [("Absent", "not on the class path"), ("java.lang.Math", "has no method `static void main")],
)
def test_a_bad_main_class(main, message):
    with pytest.raises(InputError, match=message):
        new_vm([]).run_main(main, [])


def test_a_full_heap_is_a_java_error(classes):
    exit_code, stdout, stderr = run_main(new_vm([classes], "-XX:MaxHeapSize=1"), "Subject", "heap")
    assert (exit_code, stdout) == (1, "1 java.lang.OutOfMemoryError: Java heap space\n")
    assert stderr.startswith('Exception in thread "main" java.lang.OutOfMemoryError')


def test_recursion_is_bounded_by_the_flag_and_not_by_python(start):
    subject = start("-XX:MaxStackDepth=5000")
    assert subject.call("depth", 4990) == 4990
    with pytest.raises(Throw) as thrown:
        subject.call("depth", 5010)
    assert subject.vm.class_of(thrown.value.exception).name == "java/lang/StackOverflowError"


def test_identity_hashes_come_from_a_counter(classes):
    assert run_main(new_vm([classes]), "Subject", "hash").stdout == "java.lang.Object@1 2 2\n"


def test_only_objects_count_as_allocated(start):
    subject = start()
    heap, first = subject.vm.heap, subject.call("allocate")
    before = heap.allocated_bytes
    reserved = heap.reserve(1000)
    assert THREAD_STATE_SIZE <= first < subject.call("allocate") < reserved
    assert heap.allocated_bytes - before == 16 + 3 * 8


def test_a_watcher_hears_of_every_class_id(start):
    subject, heard = start(), {}
    subject.vm.watch_class_ids(heard.__setitem__)
    klass = subject.vm.class_of(subject.call("allocate"))
    assert list(heard) == list(range(1, len(heard) + 1))
    assert heard[len(heard)] is klass


FAILED_INITIALIZER = """
public class Twice {
    static class Broken { static int value = fail(); }
    static int fail() { throw new IllegalStateException("first"); }
    public static void main(String[] args) {
        for (int i = 0; i < 2; i++) {
            try { Broken.value++; } catch (Error e) { System.out.println(e + " from " + e.getCause()); }
        }
    }
}
"""


def test_a_class_whose_initializer_failed_names_the_first_error():
    classes = compile_java(FAILED_INITIALIZER)
    ours = run_main(new_vm([classes]), "Twice")
    assert ours == run_java([classes], "Twice")
    assert "from java.lang.ExceptionInInitializerError: Exception java.lang.IllegalState" in ours.stdout


COPIES = """
public class Copies {
    public static void main(String[] args) {
        Object[] arrays = {"", new int[2], new long[2], new int[1][], new Object[] {"a", 1}, new String[2]};
        int[][] places = {{0, 0, 1}, {0, 0, 2}, {-1, 0, 1}, {0, -1, 1}, {0, 0, -1}, {0, 1, 1 << 30}};
        for (Object source : arrays) for (Object target : arrays) for (int[] at : places) {
            try {
                System.arraycopy(source, at[0], target, at[1], at[2]);
                System.out.println("copied");
            } catch (RuntimeException e) {
                System.out.println(e);
            }
        }
    }
}
"""


def test_arraycopy_refuses_what_java_does_in_its_words():
    classes = compile_java(COPIES)
    assert run_main(new_vm([classes]), "Copies") == run_java([classes], "Copies")
