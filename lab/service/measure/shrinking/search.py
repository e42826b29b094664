"""Shrinks one failure on a bench of subjects, and reports each smaller test as it is found."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace

from pydantic import BaseModel, Field

from lab.service.measure.shrinking import kits
from lab.service.measure.shrinking.leads import Lead
from lab.shrinking import linking, profiles
from lab.shrinking.classfile import listing
from lab.shrinking.classfile.writing import write
from lab.shrinking.linking import Classes, Library
from lab.shrinking.reduction import Reduction, bytecode
from lab.subjects.protocol.conversation import SubjectUnusable
from lab.subjects.protocol.probing import Bench, Failure, Probe, Way
from lab.subjects.sandbox.process import SubjectError
from lab.subjects.source.archives import zipped

SECONDS = 270

_NOT_AGAIN = "The failure did not show again in a copy of its classes"
_SAVE_SECONDS = 2
_LISTED_CHARACTERS = 200_000
_VERBS = {Way.COMPILE: "Compile", Way.CALL: "Call", Way.RUN: "Run"}


class Shrunk(BaseModel):
    method: str = Field(description="The guilty method, or a program's main method if none was found.")
    bytecode_before: int = Field(description="Bytes of that method and of all that it calls.")
    bytecode_after: int
    failure: str
    listing: str
    is_smallest: bool = Field(
        description="No cut is left to try. Otherwise, shrinking again goes on from here."
    )


class _OutOfTime(Exception):
    pass


def resumed(kit: bytes) -> Lead:
    files = kits.unzipped(kit)
    manifest = kits.Manifest.model_validate_json(files[kits.MANIFEST])
    recorded = profiles.read(files[name] for name in manifest.files if name.endswith(".json"))
    return Lead(Library([kit]), manifest.probe, manifest.symptom, recorded, is_shrunk=True)


class Search:
    def __init__(
        self, bench: Bench, report: Callable[[int], None], save: Callable[[Shrunk, bytes], None]
    ) -> None:
        """`report` is called often, with the number of tries so far."""
        self._bench, self._report_tries, self._save = bench, report, save
        self._tries = 0
        self._deadline = time.monotonic() + SECONDS
        self._saved_at = -float(_SAVE_SECONDS)
        self._best: tuple[Classes, Failure] | None = None
        self._is_saved = True
        self._bytecode_before = 0

    def pulse(self) -> None:
        """For slow work outside the tries."""
        self._report_tries(self._tries)
        if time.monotonic() > self._deadline:
            raise _OutOfTime

    def run(self, leads: Iterable[Lead]) -> None:
        """Follow the first that shows the failure. It raises SubjectError if none does."""
        try:
            lead, start, failure = self._first(leads)
        except _OutOfTime:
            raise SubjectError(f"{_NOT_AGAIN} within {SECONDS} seconds.") from None
        probe = replace(lead.probe, calls=failure.calls)
        self._shrink(replace(lead, probe=probe, symptom=failure.symptom), start, failure)

    def _first(self, leads: Iterable[Lead]) -> tuple[Lead, Classes, Failure]:
        obstacle = "it passes there"
        for lead in leads:
            for start in lead.starts():
                try:
                    if failure := self._failure(lead, start):
                        return lead, start, failure
                except SubjectError as error:
                    obstacle = str(error)
                    if isinstance(error, SubjectUnusable):  # More classes would not help.
                        break
        raise SubjectError(f"{_NOT_AGAIN}: {obstacle}.")

    def _shrink(self, lead: Lead, start: Classes, failure: Failure) -> None:
        self._best, self._is_saved = (start, failure), False
        self._bytecode_before = _original_size(lead, start)

        def fails(classes: Classes) -> bool:
            if time.monotonic() - self._saved_at >= _SAVE_SECONDS and not self._is_saved:
                self._report(lead, is_smallest=False)
            with suppress(SubjectError):
                if found := self._failure(lead, classes):
                    self._best, self._is_saved = (classes, found), False
                    return True
            return False

        try:
            Reduction(start, lead.root, _guilty(lead, start), fails).run()
        except _OutOfTime:
            self._report(lead, is_smallest=False)
        else:
            self._report(lead, is_smallest=True)

    def _failure(self, lead: Lead, classes: Classes) -> Failure | None:
        self._tries += 1
        self.pulse()
        return self._bench.failure(_probe(lead, classes), _files(lead, classes), lead.symptom)

    def _report(self, lead: Lead, *, is_smallest: bool) -> None:
        assert self._best
        classes, failure = self._best
        probe, files, guilty = _probe(lead, classes), _files(lead, classes), _guilty(lead, classes)
        text = _listing(probe, failure, classes, guilty[0])
        shrunk = Shrunk(
            method=guilty[0],
            bytecode_before=self._bytecode_before,
            bytecode_after=bytecode(linking.needed(classes.get, guilty)),
            failure=failure.account,
            listing=text[:_LISTED_CHARACTERS],
            is_smallest=is_smallest,
        )
        manifest = kits.Manifest(
            probe=probe,
            symptom=failure.symptom,
            files=list(files),
            flags=self._bench.flags,
            base_flags=self._bench.base_flags,
        )
        texts = {kits.LISTING: text, kits.MANIFEST: manifest.model_dump_json(indent=2)}
        files |= {name: it.encode(errors="backslashreplace") for name, it in texts.items()}
        self._save(shrunk, zipped(files.items()))
        self._saved_at, self._is_saved = time.monotonic(), True


def _guilty(lead: Lead, classes: Classes) -> list[str]:
    methods = linking.methods_in(classes)
    return [each for each in lead.probe.suspects if each in methods] or [lead.root]


def _original_size(lead: Lead, start: Classes) -> int:
    """Some of the methods that it starts with are stubs already."""
    methods = linking.methods_in(linking.needed(start.get, _guilty(lead, start))).values()
    originals = ((lead.library.find(each.owner) or start[each.owner], each.id) for each in methods)
    return sum(write(klass).offsets[method][-1] for klass, method in originals)


def _probe(lead: Lead, classes: Classes) -> Probe:
    """A loop entry moves with its instruction."""
    if lead.root not in linking.methods_in(classes):
        raise SubjectError(f"{lead.root} is not among the corpus's classes")
    method, _, entry = lead.probe.case.partition("@")
    if not entry:
        return lead.probe
    if (offset := profiles.offsets_by_origin(classes, method).get(int(entry))) is None:
        raise SubjectError("its loop is gone")
    return replace(lead.probe, case=f"{method}@{offset}")


def _files(lead: Lead, classes: Classes) -> dict[str, bytes]:
    recorded = enumerate(profiles.files(lead.profiles, classes))
    return {f"{name}.class": write(each).data for name, each in classes.items()} | {
        f"profile-{number}.json": data for number, data in recorded
    }


def _listing(probe: Probe, failure: Failure, classes: Classes, guilty: str) -> str:
    head = [f"{_VERBS[probe.way]} {probe.case}.", f"Under the patch, {failure.account}"]
    ordered = sorted(classes.values(), key=lambda each: (each.name != guilty.partition(".")[0], each.name))
    return "\n\n".join("\n".join(lines) for lines in [head, *map(listing.lines, ordered)]) + "\n"
