"""Every method's profile: made as it runs, or restored from a file when it is first asked for."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from lab.compiler.classfile.structures import Method
from lab.compiler.model.method_data import MethodData, Snapshot
from lab.compiler.model.profile_file import Record, read_file, record_of, restore, write_file


class Profiles:
    def __init__(self) -> None:
        self._data: dict[Method, MethodData | None] = {}
        self._records: dict[str, list[Record]] = {}
        self._complete = False

    @classmethod
    def load(cls, recorded: Path | None, fresh: Sequence[Path] = ()) -> Profiles:
        """The counts of the `fresh` files add up, and replace a method's `recorded` profile."""
        profiles = cls()
        for path in fresh:
            for method_id, record in read_file(path)["methods"].items():
                profiles._records.setdefault(method_id, []).append(record)
        content = read_file(recorded) if recorded else {}
        profiles._complete = content.get("complete") is True
        for method_id, record in content.get("methods", {}).items():
            profiles._records.setdefault(method_id, [record])
        return profiles

    def never_ran(self, method: Method) -> bool:
        return self._complete and method.id not in self._records

    def existing(self, method: Method) -> MethodData | None:
        if method not in self._data:
            self._data[method] = restore(method, self._records.get(method.id, []))
        return self._data[method]

    def data(self, method: Method) -> MethodData:
        data = self._data[method] = self.existing(method) or MethodData(method)
        return data

    def snapshot(self, method: Method) -> Snapshot | None:
        data = self.existing(method)
        return data.snapshot() if data else None

    def steps(self) -> int:
        """The calls and the turns of loops that were profiled: a measure of the interpreter's work."""
        return sum(data.invocations + data.back_edges for data in self._data.values() if data)

    def save(self, path: Path) -> None:
        """Write the profiles that were created or looked at."""
        methods = {
            method.id: record_of(method, data.snapshot()) for method, data in self._data.items() if data
        }
        write_file(path, methods)
