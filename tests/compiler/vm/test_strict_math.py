from lab.compiler.vm.jdk import strict_math
from tests.java import compile_java, run_java

TABLE = """
public class Table {
    public static void main(String[] args) {
        double[] edges = {0, -0.0, 1, -1, 0.5, 2, 1 + 1e-9, 1 - 1e-9, 1e-320,
                1e-30, 1e300, 1 / 0.0, -1 / 0.0, 0 / 0.0};
        java.util.Random random = new java.util.Random(1);
        StringBuilder out = new StringBuilder();
        for (int i = 0; i < 5000; i++) {
            double x = (random.nextDouble() * 2 - 1) * (i % 4 == 0 ? 50 : 1), y = random.nextGaussian();
            if (i < edges.length * edges.length) { x = edges[i % edges.length]; y = edges[i / edges.length]; }
            double[] row = {x, y, StrictMath.log(x), StrictMath.atan(x),
                    StrictMath.asin(x), StrictMath.acos(x), StrictMath.atan2(y, x)};
            for (double value : row) out.append(Double.toHexString(value)).append(' ');
            out.append('\\n');
        }
        System.out.print(out);
    }
}
"""


def test_every_bit_is_as_on_java():
    rows = run_java([compile_java(TABLE)], "Table").stdout.splitlines()
    assert len(rows) == 5000
    functions = strict_math.log, strict_math.atan, strict_math.asin, strict_math.acos
    for row in rows:
        x, y, *theirs = map(float.fromhex, row.split())
        ours = [*(function(x) for function in functions), strict_math.atan2(y, x)]
        assert [*map(repr, ours)] == [*map(repr, theirs)], (x, y)
