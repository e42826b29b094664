import pytest

from lab.compiler.backend.barriers.choice import Epsilon, barrier_set_for
from lab.compiler.backend.barriers.g1 import G1
from lab.compiler.backend.barriers.z import Z
from lab.compiler.errors import InputError
from lab.compiler.flags import Flags


@pytest.mark.parametrize(
    ("switches", "expected"),
    [
        ("", G1),
        ("+UseG1GC", G1),
        ("+UseZGC", Z),
        ("+UseEpsilonGC", Epsilon),
        ("-UseG1GC +UseZGC", Z),
        ("+UseZGC -UseZGC", G1),
        ("+UseG1GC +UseZGC -UseG1GC", Z),
    ],
)
def test_flags_select_one_collector(switches, expected):
    flags = Flags(f"-XX:{switch}" for switch in switches.split())
    assert type(barrier_set_for(flags)) is expected
    assert flags.UseG1GC == (expected is G1)


@pytest.mark.parametrize(
    ("switches", "message"),
    [
        ("+UseZGC +UseG1GC", "UseG1GC and UseZGC each select a collector"),
        ("+UseZGC +UseEpsilonGC", "UseZGC and UseEpsilonGC each select a collector"),
        ("-UseG1GC", "no collector is selected"),
    ],
)
def test_two_collectors_or_none_are_refused(switches, message):
    with pytest.raises(InputError, match=message):
        Flags(f"-XX:{switch}" for switch in switches.split())
