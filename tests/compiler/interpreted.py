"""Fixtures that interpret one small class, a call at a time."""

import pytest

from tests.java import compile_java, new_vm

SUBJECT = """
import java.util.function.IntUnaryOperator;

public class Subject {
    static int result;
    static final Object LOCK = new Object();

    static int thrower(int n) { if (n < 0) throw new IllegalStateException("negative"); return n; }
    static int guarded(int n) { try { return thrower(n); } catch (IllegalStateException e) { return -1; } }
    static long outer(long a, int n) { return a + guarded(n); }
    static int locked(int n) { synchronized (LOCK) { return 100 / n; } }
    static int sum(int n) { int sum = 0; for (int i = 0; i < n; i++) sum += i; return sum; }
    static int depth(int n) { return n == 0 ? 0 : 1 + depth(n - 1); }
    static Object allocate() { return new long[3]; }
    static int applied(int n) { IntUnaryOperator add = x -> x + n; return add.applyAsInt(1); }
    static native void absent();

    static int kinds(long unused, Object object, int n) {
        switch (n) { case 1: return 1; case 5: return 2; }
        return object instanceof String ? object.hashCode() : 0;
    }

    public static void main(String[] args) {
        switch (args[0]) {
            case "exit" -> { try { System.exit(3); } finally { System.out.println("finally"); } }
            case "uncaught" -> thrower(-1);
            case "class" -> new java.util.Random();
            case "array" -> System.out.println(new java.util.Random[1][1]);
            case "method" -> "".getBytes();
            case "native" -> absent();
            case "hash" -> System.out.println(new Object() + " " + LOCK.hashCode() + " " + LOCK.hashCode());
            case "heap" -> {
                try { result = new long[1 << 30].length; } catch (OutOfMemoryError e) { result = 1; }
                try { while (true) allocate(); }
                catch (OutOfMemoryError e) { System.out.println(result + " " + e); }
                while (true) allocate();
            }
        }
    }
}
"""


@pytest.fixture(scope="session")
def classes():
    return compile_java(SUBJECT)


class Subject:
    """A VM, with short ways to the methods above."""

    def __init__(self, classes, flags):
        self.vm = new_vm([classes], *flags)
        self.methods = {method.name: method for method in self.vm.load("Subject").file.methods.values()}

    def call(self, name, *slots):
        return self.vm.call(self.methods[name], list(slots))

    def bci(self, name, op):
        return next(each.bci for each in self.methods[name].code.instructions.values() if each.op == op)

    def profile(self, name):
        return self.vm.profiles.snapshot(self.methods[name])


@pytest.fixture
def start(classes):
    return lambda *flags: Subject(classes, flags)
