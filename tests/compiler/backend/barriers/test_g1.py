import pytest


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("store", "g1StoreP pre post"),
        ("storeElement", "g1StoreP pre post"),
        ("set", "g1StoreP pre post"),
        ("setVolatile", "g1StoreP pre post"),
        ("compareAndSet", "g1CompareAndSwapP pre post"),
        ("weakCompareAndSet", "g1CompareAndSwapP pre post"),
        ("compareAndExchange", "g1CompareAndExchangeP pre post"),
        ("getAndSet", "g1GetAndSetP pre post"),
        ("getAndSetThrough", "g1GetAndSetP pre post"),
        ("storeNull", "g1StoreP pre"),
        ("getAndSetNull", "g1GetAndSetP pre"),
        ("storeNotNull", "g1StoreP pre post notnull"),
        ("storeConstant", "g1StoreP pre post notnull"),
        ("getAndSetNotNull", "g1GetAndSetP pre post notnull"),
        ("fresh", "storeP"),
        ("freshElement", "storeP"),
        ("freshAfterBranch", "storeP"),
        ("freshAfterRemovedAllocation", "storeP"),
        ("freshInLoop", "storeP"),
        ("freshOnEachTrip", "storeP"),
        ("freshAtomic", "g1GetAndSetP pre post"),
        ("freshAfterCall", "g1StoreP pre post"),
        ("freshAfterCallOnOneSide", "g1StoreP pre post"),
        ("freshAfterAllocation", "g1StoreP pre post"),
        ("freshInLoopThatCalls", "g1StoreP pre post"),
        ("freshInLoopThatAllocates", "g1StoreP pre post"),
        ("load", "loadP"),
        ("loadElement", "loadP"),
        ("get", "loadP"),
        ("referent", "g1LoadP pre"),
        ("storeInt", "storeI"),
        ("getAndAdd", "getAndAddI"),
    ],
)
def test_bits(barriers, method, expected):
    assert barriers(method) == [expected]


@pytest.mark.parametrize(
    ("method", "expected"),
    [("fresh", "g1StoreP post"), ("freshNull", "storeP"), ("freshAfterCall", "g1StoreP pre post")],
)
def test_bits_with_initial_card_marks(barriers, method, expected):
    assert barriers(method, "-XX:-ReduceInitialCardMarks") == [expected]


def test_reference_get_has_its_barrier_when_nothing_is_inlined(barriers):
    assert barriers("referent", "-XX:-Inline") == ["g1LoadP pre"]
    assert barriers("get", owner="java/lang/ref/Reference") == ["g1LoadP pre"]


def test_each_bit_changes_the_size_of_the_code(explained):
    def size(method, *flags):
        return len(explained(method, *flags).compilation.code.code)

    def cost(method, *flags):
        return size(method, *flags) - size(method, "-XX:+UseEpsilonGC")

    assert cost("store") > cost("storeNotNull") > cost("storeNull") > cost("fresh") == 0
    assert cost("fresh", "-XX:-ReduceInitialCardMarks") > 0
