"""Runs the barriers as machine code, and reads what they did."""

import pytest

from lab.compiler.model.abi import CARD_SHIFT, REGION_SHIFT
from lab.compiler.model.layout import ARRAY_ELEMENTS

WRITERS = ["store", "set", "setVolatile", "getAndSet"]
SWAPPERS = ["compareAndSet", "weakCompareAndSet", "compareAndExchange"]


class Scene:
    """`holder.f` is `old`. `near` is in the holder's region and `far` in another. Marking is on."""

    def __init__(self, machine):
        self.vm, self.tier, self.marking = machine.vm, machine.tier, machine.tier.cache.marking
        self.klass = self.vm.load("Accesses")
        self.holder, self.old, self.near = (self.vm.new(self.klass) for _ in range(3))
        self.array = self.vm.new_array(self.vm.load("[Ljava/lang/Object;"), 1000)
        self.vm.new_array(self.vm.load("[B"), 1 << REGION_SHIFT)
        self.far = self.vm.new(self.klass)
        self.field = self.holder + self.klass.find_field("f", "Ljava/lang/Object;").offset
        self.vm.heap.store("L", self.field, self.old)
        self.weak = self.vm.new_with("java/lang/ref/WeakReference", referent=self.far)
        self.handle = self.call("handle")
        self.marking.logged.clear()
        self.marking.turn(on=True)

    def call(self, name, *arguments):
        (method,) = [method for method in self.klass.file.methods.values() if method.name == name]
        result = self.vm.call(method, list(arguments))
        assert (method, None) in self.tier.cache.current, "it did not run to its end as compiled code"
        return result

    def write(self, name, value):
        self.call(name, self.holder, *[self.old] * (name in SWAPPERS), value)
        assert self.vm.heap.load("L", self.field) == value


@pytest.fixture
def scene(new_machine, classes):
    flags = "-XX:CompileThreshold=0", "-XX:MaxHeapSize=16", "-XX:CompileCommand=exclude,*::<clinit>"
    return lambda *more: Scene(new_machine(classes, *flags, *more))


@pytest.mark.parametrize("method", WRITERS + SWAPPERS)
def test_g1_logs_the_old_value_and_dirties_the_card(scene, method):
    g1 = scene()
    g1.write(method, g1.far)
    assert g1.marking.logged == [g1.old]
    assert g1.marking.dirty_cards() == [g1.field >> CARD_SHIFT]


def test_g1_finds_the_field_of_any_handle(scene):
    g1 = scene()
    assert g1.call("getAndSetThrough", g1.handle, g1.holder, g1.far) == g1.old
    assert (g1.marking.logged, g1.marking.dirty_cards()) == ([g1.old], [g1.field >> CARD_SHIFT])


def test_g1_dirties_the_card_of_an_element_and_of_a_static(scene):
    g1 = scene()
    for value in (g1.far, g1.near):
        g1.call("storeElement", g1.array, 900, value)
        g1.call("storeStatic", value)
    static = g1.vm.statics(g1.klass) + g1.klass.find_field("shared", "Ljava/lang/Object;").offset
    places = [g1.array + ARRAY_ELEMENTS + 4 * 900, static]
    assert g1.marking.dirty_cards() == [place >> CARD_SHIFT for place in places]
    assert g1.marking.logged == [g1.far, g1.far]


def test_g1_filters_null_and_stores_within_a_region(scene):
    g1 = scene()
    g1.write("store", 0)
    g1.write("store", g1.near)
    g1.call("store", g1.far, 0)
    assert (g1.marking.logged, g1.marking.dirty_cards()) == ([g1.old], [])


def test_g1_dirties_cards_but_logs_nothing_while_marking_is_off(scene):
    g1 = scene()
    g1.marking.turn(on=False)
    g1.write("store", g1.far)
    assert (g1.marking.logged, g1.marking.dirty_cards()) == ([], [g1.field >> CARD_SHIFT])


@pytest.mark.parametrize(("sign", "cards"), [("+", 0), ("-", 1)])
def test_g1_marks_a_fresh_object_only_when_asked(scene, sign, cards):
    g1 = scene(f"-XX:{sign}ReduceInitialCardMarks")
    g1.call("fresh", g1.near)
    assert len(g1.marking.dirty_cards()) == cards


def test_g1_logs_a_referent_and_no_other_load(scene):
    g1 = scene()
    assert g1.call("load", g1.holder) == g1.old
    assert g1.call("referent", g1.weak) == g1.far
    assert g1.marking.logged == [g1.far]


@pytest.mark.parametrize("method", WRITERS + SWAPPERS)
def test_z_takes_the_slow_path_for_what_is_overwritten(scene, method):
    z = scene("-XX:+UseZGC")
    z.write(method, z.far)
    assert z.marking.logged[-1] == z.old  # Before it come the handle and its parts.
    assert z.marking.dirty_cards() == []


def test_z_takes_the_slow_path_once_for_two_loads_and_only_while_marking(scene):
    z = scene("-XX:+UseZGC")
    assert z.call("loadLoad", z.holder)
    assert z.call("load", z.near) == 0
    assert z.call("referent", z.weak) == z.far
    z.marking.turn(on=False)
    assert z.call("load", z.holder) == z.old
    assert z.marking.logged == [z.old, z.far]


def test_epsilon_does_nothing(scene):
    epsilon = scene("-XX:+UseEpsilonGC")
    epsilon.write("store", epsilon.far)
    assert (epsilon.marking.logged, epsilon.marking.dirty_cards()) == ([], [])
