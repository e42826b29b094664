"""Runs a program on a real JDK, and keeps the classes that it loaded and their profiles."""

import json
import shutil
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from xml.sax.saxutils import unescape

from lab.errors import LabError
from lab.subjects.hotspot import handlers, loaded_classes, method_data
from lab.subjects.hotspot.jdk import Jdk
from lab.subjects.hotspot.names import decoded
from lab.subjects.source.archives import zipped

_NEVER = 2_000_000_000
# Profile from each method's first bytecode and compile nothing, so that the counts are exact.
_FLAGS = (
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:+PrintMethodData",
    "-XX:TypeProfileWidth=8",
    "-XX:Tier0InvokeNotifyFreqLog=0",
    "-XX:Tier0BackedgeNotifyFreqLog=0",
    "-XX:Tier0ProfilingStartPercentage=0",
    *(
        f"-XX:Tier{tier}{counter}Threshold={_NEVER}"
        for tier in (3, 4)
        for counter in ("Invocation", "MinInvocation", "Compile", "BackEdge")
    ),
    "-Xshare:off",  # A class from the shared archive does not say which module it is from.
    "-XX:+LogVMOutput",
    "-XX:-DisplayVMOutput",
)
_QUOTES = {"&apos;": "'", "&quot;": '"'}


@dataclass(frozen=True)
class Recording:
    jar: Path
    profile: Path
    unstored: list[str]  # Classes that the program made or fetched itself, which are in no file.


def record(command: Sequence[str], folder: Path) -> Recording:
    """The program keeps this process's input and output. The files are written in `folder`."""
    vm_log, class_log, exception_log = (folder / f"{name}.log" for name in ("vm", "classes", "exceptions"))
    _run(
        command,
        [
            *_FLAGS,
            f"-XX:LogFile={vm_log}",
            f'-Xlog:class+load=info:file="{class_log}":none:filecount=0',
            f'-Xlog:exceptions=info:file="{exception_log}":tid:filecount=0',
        ],
    )
    methods = method_data.read(_vm_output(vm_log)) if vm_log.exists() else {}
    if not methods:
        raise LabError(
            "The JVM printed no profile. It must be HotSpot, end normally, and run without flags that "
            "choose its compilers, such as -Xint."
        )
    properties = _properties(vm_log)
    jdk, release = Jdk(Path(properties["java.home"])), _jar_release(properties)
    classes, unstored = loaded_classes.fetch(_lines(class_log), jdk, folder / "modules", release)
    for method, indices in handlers.entered(_lines(exception_log)).items():
        if method in methods:
            methods[method]["entered"] = sorted(indices)
    stored = {name: each for name, each in methods.items() if f"{name.partition('.')[0]}.class" in classes}

    recording = Recording(folder / "recorded.jar", folder / "recorded.json", unstored)
    recording.jar.write_bytes(zipped(sorted(classes.items())))
    recording.profile.write_text(
        json.dumps({"version": 1, "complete": True, "methods": stored}, sort_keys=True)
    )
    return recording


def _run(command: Sequence[str], flags: Sequence[str]) -> None:
    launcher = shutil.which(command[0])
    if launcher is None:
        raise LabError(f"There is no program {command[0]}.")
    tool = Path(launcher).resolve()
    if tool.name != "java":
        if not tool.with_name("java").exists() or not (tool.parents[1] / "lib/jvm.cfg").exists():
            raise LabError(
                f"The command must start with java, or a JDK's tool such as javac, not {command[0]}."
            )
        flags = [f"-J{flag}" for flag in flags]
    if code := subprocess.call([launcher, *flags, *command[1:]]):
        raise LabError(f"The program exited with code {code}, so nothing was recorded.")


def _properties(log: Path) -> dict[str, str]:
    """The JVM's system properties, which the log opens with."""
    lines = takewhile(lambda line: not line.startswith("</properties>"), _vm_output(log))
    return {name: value for name, _, value in (line.rstrip("\n").partition("=") for line in lines)}


def _jar_release(properties: Mapping[str, str]) -> int:
    """The newest version that the JVM took from a multi-release jar."""
    if properties.get("jdk.util.jar.enableMultiRelease") == "false":
        return 0
    own = properties["java.vm.specification.version"]
    return min(int(own), int(properties.get("jdk.util.jar.version", own).partition(".")[0]))


def _lines(log: Path) -> Iterator[str]:
    with log.open("rb") as file:
        yield from map(decoded, file)


def _vm_output(log: Path) -> Iterator[str]:
    """The log calls itself XML, but prints string constants with whatever control characters they hold."""
    return (unescape(line, _QUOTES) if "&" in line else line for line in _lines(log))
