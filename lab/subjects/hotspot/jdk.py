"""A JDK's folder: a release, or an image or exploded build made from source."""

import shutil
import subprocess
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from lab.errors import LabError


@dataclass(frozen=True)
class Jdk:
    home: Path

    @classmethod
    def at(cls, folder: Path) -> "Jdk":
        jdk = cls(folder.expanduser().resolve())
        if not jdk.java.is_file():
            raise LabError(f"{folder} is not a JDK's folder: it has no bin/java.")
        return jdk

    @classmethod
    def on_path(cls) -> "Jdk":
        if not (java := shutil.which("java")):
            raise LabError("There is no java on the PATH. Give a JDK's folder with --jdk.")
        return cls.at(Path(java).resolve().parents[1])

    @property
    def java(self) -> Path:
        return self.home / "bin/java"

    @property
    def identifying_files(self) -> list[Path]:
        """The launcher, the VM and the class library."""
        return [self.java, *sorted(self.home.glob("lib/server/*jvm.*[ob]")), *self.home.glob("lib/modules")]

    @property
    def folders(self) -> list[Path]:
        """All that it reads. Packagers link parts of a JDK to elsewhere, and conda's uses the lib above."""
        links = {path.resolve() for path in self.home.rglob("*") if path.is_symlink()}
        beside = [self.home.parent] if self.home.parts[-2:] == ("lib", "jvm") else []
        return [self.home, *beside, *sorted(link for link in links if not link.is_relative_to(self.home))]

    def unpack(self, modules: Collection[str], scratch: Path) -> Path:
        """A folder that has a folder of classes for each of those modules that exists."""
        if (exploded := self.home / "modules").is_dir():
            return exploded
        if not modules:
            return scratch
        if not (jimage := self.home / "bin/jimage").is_file():
            raise LabError(f"{self.home} has no bin/jimage, which unpacks its classes. Use a full JDK.")
        patterns = ",".join(f"/{module}/**" for module in modules)
        command = [jimage, "extract", "--dir", scratch, "--include", patterns, self.home / "lib/modules"]
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True, errors="replace")
        if done.returncode:
            raise LabError(f"jimage cannot unpack {self.home}: {(done.stdout + done.stderr).strip()}")
        return scratch

    def module(self, name: str, scratch: Path) -> Path:
        known = self._modules()
        if name not in known:
            raise LabError(f"{self.home} has no module {name!r}. It has: {', '.join(known)}.")
        return self.unpack([name], scratch) / name

    def _modules(self) -> list[str]:
        done = subprocess.run([self.java, "--list-modules"], capture_output=True, text=True, errors="replace")
        if done.returncode:
            raise LabError(f"{self.java} cannot list its modules: {done.stderr.strip()}")
        return [line.partition("@")[0] for line in done.stdout.split()]
