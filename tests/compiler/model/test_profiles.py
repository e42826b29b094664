import json

import pytest

from lab.compiler.errors import InputError
from lab.compiler.model.profiles import Profiles

AT_ONCE = "-XX:ProfileStartThreshold=0"


@pytest.mark.parametrize(
    ("flags", "arguments", "entered"),
    [
        ([], [1] * 20, False),
        ([], [1] * 20 + [-1], True),
        ([], [-1] + [1] * 20, False),
        (["-XX:-ProfileExceptionHandlers"], [1] * 20 + [-1], False),
    ],
    ids=["never throws", "throws while profiled", "throws before it has a profile", "flag off"],
)
def test_the_entered_bit(start, flags, arguments, entered):
    subject = start(*flags)
    for n in arguments:
        subject.call("guarded", n)
    assert subject.profile("guarded").was_entered(subject.methods["guarded"].code.handlers[0].bci) == entered


def test_a_method_gets_a_profile_once_it_is_warm(start):
    subject = start("-XX:ProfileStartThreshold=8")
    subject.call("sum", 7)
    assert subject.profile("sum") is None
    subject.call("sum", 50)
    profile = subject.profile("sum")
    assert (profile.invocations, profile.back_edges) == (1, 50)
    assert profile.counts(subject.bci("sum", "if_icmpge"), 2) == (50, 1)


@pytest.fixture
def exercised(start):
    subject = start(AT_ONCE)
    text, array, mirror = (
        subject.vm.intern("a"),
        subject.call("allocate"),
        subject.vm.mirror(subject.vm.hierarchy.object),
    )
    for reference, n in [(text, 0), (text, 0), (array, 0), (mirror, 0), (0, 0), (text, 5)]:
        subject.call("kinds", 0, 0, reference, n)
    subject.call("guarded", -1)
    subject.vm.profiles.data(subject.methods["guarded"]).traps[0, "unreached"] += 1
    return subject


def test_every_section_is_filled(exercised):
    profile = exercised.profile("kinds")
    switch, test, call = (exercised.bci("kinds", op) for op in ("switch", "instanceof", "invokevirtual"))
    assert profile.counts(switch, 3) == (5, 0, 1)
    assert profile.counts(test, 2) == (5, 1)
    assert profile.types_at(test) == ((("java/lang/String", 2), ("[J", 1)), 1)
    assert (profile.counts(call, 2), profile.types_at(call)) == ((2, 0), ((("java/lang/String", 2),), 0))
    assert profile.parameter_types(1) == ((("java/lang/String", 3), ("[J", 1)), 1)


@pytest.fixture
def saved(exercised, tmp_path):
    exercised.vm.profiles.save(tmp_path / "profile.json")
    return tmp_path / "profile.json"


@pytest.mark.parametrize("name", ["kinds", "guarded"])
def test_a_profile_survives_its_file(exercised, saved, start, name):
    before, after = exercised.profile(name), Profiles.load(saved, []).snapshot(start().methods[name])
    assert (after.cells, after.invocations, after.traps) == (before.cells, before.invocations, before.traps)


def test_fresh_profiles_add_up_and_replace_the_recorded_one(exercised, saved):
    profile = Profiles.load(saved, [saved, saved]).snapshot(exercised.methods["kinds"])
    assert profile.invocations == 12
    assert profile.parameter_types(1) == ((("java/lang/String", 6), ("[J", 2)), 2)


@pytest.mark.parametrize(
    ("record", "fits"),
    [
        ({"sites": {"1": {"kind": "call", "counts": [9]}}}, True),
        ({"shape": 1}, False),
        ({"sites": {"0": {"kind": "call", "counts": [9]}}}, False),
        ({"sites": {"1": {"kind": "branch", "counts": [9, 1]}}}, False),
        ({"sites": {"1": {"kind": "call", "counts": [9], "types": {"A": 1}}}}, False),
        ({"parameters": {"0": {"types": {}}}}, False),
        ({"entered": [1]}, False),
    ],
)
def test_a_profile_must_fit_the_bytecode(start, tmp_path, record, fits):
    method, path = start().methods["guarded"], tmp_path / "profile.json"
    path.write_text("\ufeff" + json.dumps({"version": 1, "methods": {method.id: record}}), encoding="utf-8")
    assert (Profiles.load(path, []).existing(method) is not None) == fits


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "cannot read"),
        ("", "not JSON"),
        ("[" * 100_000, "not JSON"),
        ("[]", "needs a `version`"),
        ('{"version": 2, "methods": {}}', "of version 2"),
        ('{"version": 1, "methods": {"m": 1}}', "profile of m is malformed"),
        ('{"version": 1, "methods": {"m": {"invocations": -1}}}', "malformed"),
        ('{"version": 1, "methods": {"m": {"sites": {"x": {"kind": "call", "counts": [1]}}}}}', "malformed"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_refused(tmp_path, text, message):
    if text is not None:
        (tmp_path / "bad.json").write_text(text)
    with pytest.raises(InputError, match=message):
        Profiles.load(None, [tmp_path / "bad.json"])
