"""Programs on a JDK's own class library, beside real `java`: are they right, and what is pruning worth."""

import io
import resource
import subprocess
import zipfile
from contextlib import closing
from pathlib import Path

from benchmarks.harness import LAB, row, trials
from lab.compiler.classfile.classpath import ClassPath
from lab.compiler.driver.machine import Machine
from lab.compiler.errors import InputError
from lab.compiler.flags import Flags
from lab.compiler.vm import class_library
from lab.subjects.hotspot.jdk import Jdk
from scripts.build_jars import EVERYDAY
from tests.java import compile_java, system_jar
from tests.jdks import default_jdk, jdk25, run_on_java

DRIVERS = {"commons-lang3": "Lang3", "commons-codec": "Codec", "guava": "Guava"}
_HELLO = 'public class Hello { public static void main(String[] args) { System.out.println("Hello"); } }'


def _run(
    library: ClassPath, paths: list[Path], main: str, *flags: str, interpret_only: bool = False
) -> tuple[str, dict[str, int]]:
    output = io.StringIO()
    machine = Machine(
        [ClassPath(paths)],
        Flags(flags),
        output,
        io.StringIO(),
        library=library,
        interpret_only=interpret_only,
        counting=True,
    )
    with closing(machine.vm):
        try:
            machine.vm.run_main(main)
        except InputError as error:
            output.write(str(error))
        return output.getvalue(), machine.statistics()


def _hello_seconds(jdk: Jdk) -> float:
    command = [LAB, "jit", "run", "--jdk", str(jdk.home), "-cp", str(compile_java(_HELLO)), "Hello"]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def everyday(scratch: Path) -> None:
    with zipfile.ZipFile(EVERYDAY.path) as jar:
        names = [name.removesuffix(".expected") for name in jar.namelist() if name.endswith(".expected")]
    [count] = trials(len(names))
    names = names[:count]
    for jdk in default_jdk(), jdk25():
        library, paths = class_library(jdk.home), [EVERYDAY.path]
        row(f"Hello World on {jdk.home}", _hello_seconds(jdk), "CPU s", most=3)
        theirs = {name: run_on_java(jdk, paths, name).stdout for name in names}
        for mode in "interpreted", "compiled":
            ours = {
                name: _run(library, paths, name, interpret_only=mode == "interpreted")[0] for name in names
            }
            wrong = [name for name in names if ours[name] != theirs[name]]
            right = len(names) - len(wrong)
            row(f"Print what java does, {mode}", right, "programs", least=len(names), beside=" ".join(wrong))


def pruning(scratch: Path) -> None:
    for jdk in default_jdk(), jdk25():
        library = class_library(jdk.home)
        print(jdk.home)
        for name, main in DRIVERS.items():
            jar, source = system_jar(name), Path(__file__).with_name("drivers") / f"{main}.java"
            paths = [compile_java(source.read_text("utf-8"), classpath=[jar]), jar]
            (kept_output, kept), (pruned_output, pruned) = (
                _run(library, paths, main, f"-XX:{sign}ProfileExceptionHandlers") for sign in "-+"
            )
            matches = kept_output == pruned_output == run_on_java(jdk, paths, main).stdout
            print(
                f"  {name}: {'prints what java does' if matches else 'WRONG OUTPUT: ' + pruned_output[-300:]}"
            )
            for metric in "allocated_bytes", "instructions":
                before, after = kept[metric], pruned[metric]
                print(f"    {metric}: {before:,} unpruned, {after:,} pruned ({after / before - 1:+.3%})")
