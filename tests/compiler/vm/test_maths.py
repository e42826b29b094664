import math
from decimal import Context, Decimal
from functools import cache

import pytest

from lab.compiler.vm.maths import nearest, strict_angles, strict_exponentials
from tests.java import compile_java, run_java

STRICT = {
    **{name: getattr(strict_angles, name) for name in ["sin", "cos", "tan", "asin", "acos", "atan", "atan2"]},
    **{
        name: getattr(strict_exponentials, name)
        for name in ["log", "log10", "log1p", "expm1", "sinh", "cosh", "tanh"]
    },
}
NEAREST = {
    name: getattr(nearest, name) for name in ["sin", "cos", "tan", "exp", "log", "log10", "tanh", "cbrt"]
}
NEAREST["pow"] = nearest.power
CALLS = [f"StrictMath.{name}" for name in STRICT] + [f"Math.{name}" for name in NEAREST]
ROWS = 1500
TABLE = """
public class Table {
    public static void main(String[] args) {
        double[] edges = {0, -0.0, 1, -1, 0.5, 2, -3, 10, 1 + 1e-9, 1 - 1e-9, 1e-320, 1e-30, 1e300,
                709.7, 710.4, -745, 1 / 0.0, -1 / 0.0, 0 / 0.0};
        java.util.Random random = new java.util.Random(1);
        StringBuilder out = new StringBuilder();
        for (int i = 0; i < ROWS; i++) {
            double[] scales = {1, 1, 3, 50, Math.scalb(1.0, random.nextInt(140) - 60)};
            double x = (random.nextDouble() * 2 - 1) * scales[i % 5], y = random.nextGaussian();
            if (i % 11 == 0) x = random.nextInt(i + 1) / 8 * (Math.PI / 2);
            if (i < edges.length * edges.length) { x = edges[i % edges.length]; y = edges[i / edges.length]; }
            for (double it : new double[] {x, y, CALLS}) out.append(Double.toHexString(it)).append(' ');
            out.append('\\n');
        }
        System.out.print(out);
    }
}
"""


def takes_two(call):
    return call.endswith(("atan2", "pow"))


@cache
def table():
    calls = ", ".join(f"{call}({'x, y' if takes_two(call) else 'x'})" for call in CALLS)
    source = TABLE.replace("CALLS", calls).replace("ROWS", str(ROWS))
    rows = run_java([compile_java(source)], "Table").stdout.splitlines()
    assert len(rows) == ROWS
    return [[*map(float.fromhex, row.split())] for row in rows]


def differences(call, function):
    """The arguments, our result and java's."""
    for x, y, *results in table():
        arguments = (x, y) if takes_two(call) else (x,)
        ours, theirs = function(*arguments), results[CALLS.index(call)]
        if repr(ours) != repr(theirs):
            yield arguments, ours, theirs


@pytest.mark.parametrize("name", STRICT)
def test_every_bit_of_a_strict_function_is_as_on_java(name):
    assert [*differences(f"StrictMath.{name}", STRICT[name])] == []


@pytest.mark.parametrize("name", NEAREST)
def test_any_other_function_is_within_the_last_place_of_javas(name):
    """JDK 17's tanh and cbrt are the strict ones, which are less exact."""
    found = [*differences(f"Math.{name}", NEAREST[name])]
    assert [it for it in found if not (it[2] and abs(it[1] - it[2]) <= 2 * math.ulp(it[2]) < math.inf)] == []
    assert name in ("tanh", "cbrt") or len(found) < ROWS / 100


def test_a_result_is_the_nearest_double():
    exact = Context(prec=60)
    for x, y, *_ in table()[-300:]:
        if 0 < x < 700:
            ours = nearest.exp(x), nearest.log(x), nearest.log10(x), nearest.power(x, y)
            x, y = Decimal(x), Decimal(y)
            assert ours == tuple(map(float, (exact.exp(x), exact.ln(x), exact.log10(x), exact.power(x, y))))
