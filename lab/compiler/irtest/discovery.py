"""Finds the tests in a set of classes, and reads their annotations."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from lab.compiler.classfile.classpath import ClassPath, Skipped
from lab.compiler.classfile.structures import ClassFile, Method
from lab.compiler.driver.cases import fingerprint
from lab.compiler.flags import Flags
from lab.compiler.irtest import PACKAGE, SUFFIX, Malformed
from lab.compiler.irtest.rules import Rule, read_rule

RUN_INFO = f"{PACKAGE}RunInfo"
DEFAULT_WARMUP = 200


@dataclass
class IRTest:
    class_paths: Sequence[ClassPath]
    file: ClassFile
    method: Method

    @property
    def name(self) -> str:
        return self.method.id + SUFFIX

    def fingerprint(self) -> str:
        methods = [self.method, *self._runners()]
        facts = [(method.annotations, method.code and fingerprint(method.code)) for method in methods]
        return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]

    def rules(self, flags: Flags) -> list[Rule]:
        repeated = [rule.values for rule in _values(self.method, "IRs").get("value", ())]
        single = [_values(self.method, "IR")] if _has(self.method, "IR") else []
        return [read_rule(values, flags) for values in single + repeated]

    def argument_names(self) -> list[str]:
        return list(_values(self.method, "Arguments").get("values", ()))

    def driver(self) -> Method:
        """What is called: the @Run method, or else the test itself."""
        if mistake := _mistake(self.file, self.method):
            raise Malformed(mistake)
        runners = self._runners()
        if len(runners) > 1:
            raise Malformed(f"it has more than one @Run method: {', '.join(each.name for each in runners)}")
        if runners and (_has(self.method, "Arguments") or _has(self.method, "Warmup")):
            raise Malformed(f"{runners[0].name} calls it, so it can have no @Arguments or @Warmup of its own")
        if runners and runners[0].signature.parameters not in ((), (f"L{RUN_INFO};",)):
            raise Malformed(f"its @Run method {runners[0].name} must take a RunInfo or nothing")
        return runners[0] if runners else self.method

    def warmup(self) -> int:
        calls: int = _values(self.driver(), "Warmup").get("value", DEFAULT_WARMUP)
        if calls < 0:
            raise Malformed(f"@Warmup({calls}) is negative")
        return calls

    def _runners(self) -> list[Method]:
        return [each for each in self.file.methods.values() if self.method.name in _tests_run_by(each)]


def find_tests(class_paths: Sequence[ClassPath]) -> Iterator[IRTest | Skipped]:
    """In the first class path. A method with a misplaced annotation is a test too, so that it is reported."""
    for file in class_paths[0].classes():
        yield from [file] if isinstance(file, Skipped) else tests_in(class_paths, file)


def find_test(class_paths: Sequence[ClassPath], name: str) -> IRTest | None:
    file = class_paths[0].find(name.partition(".")[0])
    return next((test for test in tests_in(class_paths, file) if test.name == name), None) if file else None


def tests_in(class_paths: Sequence[ClassPath], file: ClassFile) -> Iterator[IRTest]:
    for method in file.methods.values():
        if _has(method, "Test") or _mistake(file, method):
            yield IRTest(class_paths, file, method)


def _mistake(file: ClassFile, method: Method) -> str | None:
    if _has(method, "Test"):
        if _has(method, "Run"):
            return "a @Test cannot be a @Run method too"
        return None if method.code else "a @Test needs code"
    if any(_has(method, name) for name in ("IR", "IRs", "Arguments")):
        return "it has @IR or @Arguments, but no @Test"
    if not _has(method, "Run"):
        return "it has @Warmup, but neither @Test nor @Run" if _has(method, "Warmup") else None
    tests = [each.name for each in file.methods.values() if _has(each, "Test")]
    for name in _tests_run_by(method) or [""]:
        if tests.count(name) != 1:
            return f'@Run names "{name}", and its class has {tests.count(name)} tests of that name'
    return None


def _tests_run_by(method: Method) -> list[str]:
    return list(_values(method, "Run").get("test", ()))


def _has(method: Method, annotation: str) -> bool:
    return any(mark.type == PACKAGE + annotation for mark in method.annotations)


def _values(method: Method, annotation: str) -> dict[str, Any]:
    return next((mark.values for mark in method.annotations if mark.type == PACKAGE + annotation), {})
