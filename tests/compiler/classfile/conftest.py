import pytest

from tests.java import compile_java

SAMPLE = """
package p;

import java.lang.annotation.*;

@Retention(RetentionPolicy.RUNTIME) @interface Mark { String[] words(); int n(); ElementType kind(); }

public class Sample implements Runnable {
    static final long BIG = 1L << 40;
    double[][] grid = new double[2][3];

    @Mark(words = {"a", "b"}, n = 3, kind = ElementType.FIELD)
    public void run() {
        Runnable task = () -> System.out.println("é\\0😀" + grid.length);
        try { task.run(); } catch (IllegalStateException e) { grid = new double[1][]; }
    }

    static int pick(int n) {
        n += 1000;
        switch (n) { case 1: case 2: case 3: return -1; }
        switch (n) { case -70000: return 300; case 70000: return (int) (n * 2.5f); }
        return new byte[n].length;
    }
}
"""


@pytest.fixture(scope="session")
def sample_folder():
    return compile_java(SAMPLE)


@pytest.fixture(scope="session")
def sample(sample_folder):
    return (sample_folder / "p/Sample.class").read_bytes()
