import pytest

Z = "-XX:+UseZGC"


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("load", "zLoadP strong"),
        ("loadElement", "zLoadP strong"),
        ("get", "zLoadP strong"),
        ("getVolatile", "zLoadP strong"),
        ("referent", "zLoadP weak"),
        ("store", "zStoreP strong"),
        ("storeNull", "zStoreP strong"),
        ("storeElement", "zStoreP strong"),
        ("set", "zStoreP strong"),
        ("compareAndSet", "zCompareAndSwapP strong"),
        ("weakCompareAndSet", "zCompareAndSwapP strong"),
        ("compareAndExchange", "zCompareAndExchangeP strong"),
        ("getAndSet", "zGetAndSetP strong"),
        ("getAndAdd", "getAndAddI"),
    ],
)
def test_bits(barriers, method, expected):
    assert barriers(method, Z) == [expected]


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("loadLoad", "strong elided"),
        ("loadStore", "strong strong"),
        ("loadAtomic", "strong strong"),
        ("freshLoad", "elided"),
        ("fresh", "elided"),
        ("freshElement", "elided"),
        ("freshAtomic", "strong"),
        ("storeLoad", "strong elided"),
        ("storeStore", "strong elided"),
        ("storeAtomic", "strong elided"),
        ("atomicLoad", "strong elided"),
        ("atomicStore", "strong elided"),
        ("atomicAtomic", "strong elided"),
        ("weakWeak", "elided weak weak"),
        # A safepoint between.
        ("storeCallStore", "strong strong"),
        ("storeAllocationStore", "strong strong"),
        ("freshAfterCall", "strong"),
        ("freshAfterCallOnOneSide", "strong"),
        ("freshAfterAllocation", "strong"),
        # No dominance, or another place.
        ("storeOnOneSide", "strong strong"),
        ("storeOtherObject", "strong strong"),
        ("storeOtherField", "strong"),
        ("storeElements", "strong strong elided"),
        # Loops.
        ("storeThenLoop", "strong elided"),
        ("storeThenLoopThatCalls", "strong strong"),
        ("storeAlongList", "strong"),
        ("freshInLoop", "elided"),
        ("freshInLoopThatCalls", "strong"),
        ("freshInLoopThatAllocates", "strong"),
        ("freshOnEachTrip", "elided"),
    ],
)
def test_elision(barriers, method, expected):
    assert [access.partition(" ")[2] for access in barriers(method, Z)] == expected.split()


def test_an_elided_barrier_has_no_code(explained):
    assert explained("storeStore", Z).disassembly.count("; barrier") == 1
    assert explained("storeOtherObject", Z).disassembly.count("; barrier") == 2
