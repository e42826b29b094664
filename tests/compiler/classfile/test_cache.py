from lab.compiler.classfile.cache import BUDGET, Recent
from lab.compiler.classfile.structures import Code


def work_done_for(sizes, order):
    codes = {name: Code(size, 0, (), dict) for name, size in sizes.items()}
    done = []

    @Recent
    def work(code, name):
        done.append(name)
        return name.upper()

    assert "".join(work(codes[name], name) for name in order) == order.upper()
    return "".join(done)


def test_the_least_recently_used_goes_when_the_bytes_exceed_the_budget():
    assert work_done_for(dict.fromkeys("abc", BUDGET // 2), "abacab") == "abcb"


def test_one_large_method_displaces_many_small_ones_and_is_kept():
    assert work_done_for({"a": 1, "b": 1, "c": BUDGET + 1}, "ababccab") == "abcab"
