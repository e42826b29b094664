"""IR tests through the subject protocol."""

from lab.compiler.irtest import ANNOTATIONS
from lab.compiler.subject import Subject
from lab.subjects.source import own_tests


def opened():
    subject = Subject()
    assert subject.answer({"type": "open", "classes": [str(ANNOTATIONS)]}) == {"type": "ready"}
    return subject


def listed(subject, **request):
    cases = subject.answer({"type": "list", **request})["cases"]
    return [case["case"] for case in cases if case["kind"] == "test"]


def test_the_compilers_tests_are_listed_on_request_then_measured_and_explained():
    subject = opened()
    assert listed(subject) == []
    [name] = [name for name in listed(subject, own_tests=True) if "neverThrew" in name]
    assert name.startswith(own_tests.PACKAGE)
    assert subject.answer({"type": "measure", "case": name})["status"] == "ok"
    assert "reason='unreached'" in subject.answer({"type": "explain", "case": name})["phases"][0]["text"]


def test_a_stale_jar_is_never_run(monkeypatch, tmp_path):
    monkeypatch.setattr("lab.compiler.irtest.own.SOURCES", tmp_path)
    subject = opened()
    assert listed(subject, own_tests=True) == [own_tests.UNBUILT]
    result = subject.answer({"type": "measure", "case": own_tests.UNBUILT})
    assert result["status"] == "failed"
    assert "git diff --binary" in result["reason"]
