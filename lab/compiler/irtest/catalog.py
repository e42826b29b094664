"""IR tests as cases of the lab: those of the corpus, and the compiler's own."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from lab.compiler.classfile.classpath import ClassPath, Skipped
from lab.compiler.driver.cases import Report, failure
from lab.compiler.driver.explanation import Explanation, explain
from lab.compiler.errors import InputError
from lab.compiler.flags import Flags
from lab.compiler.irtest import SUFFIX, own
from lab.compiler.irtest.discovery import IRTest, find_test, find_tests, tests_in
from lab.compiler.irtest.runner import run_test, warmed_up

UNBUILT = f"{own.PACKAGE}*{SUFFIX}"
"""Stands for all the compiler's own tests where they cannot be built, and fails."""


class Catalog:
    def __init__(self, class_paths: Sequence[ClassPath], flags: Flags) -> None:
        self.class_paths, self.flags = class_paths, flags

    @cached_property
    def _own(self) -> list[ClassPath]:
        return [own.load()]

    def of_classes(self, names: Iterable[str]) -> list[Report]:
        files = filter(None, map(self.class_paths[0].find, dict.fromkeys(names)))
        return [_row(test) for file in files for test in tests_in(self.class_paths, file)]

    def of_compiler(self) -> list[Report]:
        try:
            found = list(find_tests(self._own))
        except InputError:
            return [{"case": UNBUILT, "kind": "test", "size": 0, "fingerprint": ""}]
        return [_row(test) for test in found if not isinstance(test, Skipped)]

    def named(self, name: str) -> IRTest:
        test = find_test(self.class_paths, name)
        if not test and name.startswith(own.PACKAGE):
            test = find_test(self._own, name)
        if not test and name == UNBUILT:
            raise InputError("the worker that listed the cases could not build the compiler's tests")
        if not test:
            raise InputError(f"there is no case {name}")
        return test

    def measure(self, name: str) -> Report:
        try:
            return run_test(self.named(name), self.flags)
        except InputError as error:
            return failure(name, "failed", str(error))

    def explain(self, name: str) -> Explanation:
        return explain(warmed_up(self.named(name), self.flags))


def _row(test: IRTest) -> Report:
    size = test.method.code.size if test.method.code else 0
    return {"case": test.name, "kind": "test", "size": size, "fingerprint": test.fingerprint()}
