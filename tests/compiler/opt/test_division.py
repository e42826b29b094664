from lab.compiler.model.numerics import quotient
from lab.compiler.opt.division import reciprocal


def test_every_reciprocal_of_nine_bits_divides_every_number():
    for divisor in (number for number in range(3, 256) if number.bit_count() > 1):
        multiplier, precision = reciprocal(divisor, 9)
        assert multiplier < 2**9 <= 2**precision
        wrong = [
            x for x in range(-256, 256) if (x * multiplier >> precision) + (x < 0) != quotient(x, divisor)
        ]
        assert not wrong, divisor
