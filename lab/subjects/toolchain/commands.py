"""Compiles, links and runs one source with the commands that a subject was registered with."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lab.errors import LabError
from lab.subjects.toolchain import shell
from lab.subjects.toolchain.placeholders import fill, names
from lab.subjects.toolchain.workspace import BUILD, CORPUS, OUTPUT, Workspace

_OBJECT, _PROGRAM = f"{OUTPUT}/object.o", f"{OUTPUT}/program"


@dataclass(frozen=True)
class Settings:
    build: str
    sources: Sequence[str]
    compile: str
    link: str | None = None
    programs: Sequence[str] = ()
    run: str | None = None


class Commands:
    """Each method raises LabError, with the command's own message, when the command fails."""

    def __init__(self, settings: Settings, corpus: Path, flags: Sequence[str]) -> None:
        self._settings = settings
        self._flags = flags
        self._workspace = Workspace(Path(settings.build), corpus)

    def compile(self, source: str, prefix: Sequence[str] = ()) -> tuple[Path, float]:
        """The object file, which lasts until the next call, and the CPU seconds that it took."""
        self._workspace.reset(source)
        # Quotes keep it from the shell, but a compiler would still take it for an option or a file of them.
        path = f"./{source}" if source.startswith(("-", "@", "+")) else source
        done = self._make("the compiler", self._settings.compile, _OBJECT, prefix, source=path)
        return self._workspace.folder / _OBJECT, done.seconds

    def run(self, source: str, arguments: Sequence[str] = ()) -> shell.Finished:
        assert self._settings.link
        self.compile(source)
        self._make("the linker", self._settings.link, _PROGRAM, (), object=_OBJECT)
        done = self._run(self._settings.run or "{program}", (), program=[_PROGRAM, *arguments])
        if done.killed_by or not done.started:
            raise LabError(done.report("the program"))
        return done

    def program_hash(self) -> str | None:
        """Of the one that ran last. None if it may also run code of the build's, such as a shared library."""
        from lab.subjects.toolchain.executables import hash_of

        has_variables = any(name.startswith("LD_") for name in os.environ)
        if has_variables or "build" in names(self._settings.run or ""):
            return None
        return hash_of(self._workspace.folder / _PROGRAM)

    def close(self) -> None:
        self._workspace.close()

    def _make(
        self, who: str, template: str, output: str, prefix: Sequence[str], **values: str
    ) -> shell.Finished:
        done = self._run(template, prefix, flags=self._flags, output=output, **values)
        if done.code:
            raise LabError(done.report(who))
        if not (self._workspace.folder / output).is_file():
            raise LabError(done.report(f"{who} wrote no {{output}}, yet"))
        return done

    def _run(self, template: str, prefix: Sequence[str], **values: str | Sequence[str]) -> shell.Finished:
        return shell.run(fill(template, build=BUILD, corpus=CORPUS, **values), self._workspace.folder, prefix)
