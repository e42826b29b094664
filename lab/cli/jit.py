"""`lab jit`: the built-in JIT by itself. This is the only place where the lab imports the compiler."""

import json
import signal
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import partial
from itertools import islice
from pathlib import Path
from textwrap import indent
from types import FrameType
from typing import Annotated

import typer

from lab.analysis.cases import matcher
from lab.analysis.scoring import score
from lab.compiler.backend.frequencies import estimate_with
from lab.compiler.classfile.classpath import ClassPath, Skipped, split_path
from lab.compiler.driver.cases import MEASURING_FLAGS, Case, Cases, Report, failure, flow_of
from lab.compiler.driver.explanation import explain
from lab.compiler.driver.machine import Machine
from lab.compiler.driver.pipeline import PHASES, Compilation
from lab.compiler.driver.python_gc import defer_collections
from lab.compiler.errors import Bailout, InputError
from lab.compiler.flags import Flags
from lab.compiler.flow.graph_file import read_graph
from lab.compiler.irtest import ANNOTATIONS, SUFFIX
from lab.compiler.irtest.discovery import IRTest, find_tests
from lab.compiler.irtest.runner import run_test, warmed_up
from lab.compiler.model.profiles import Profiles
from lab.compiler.vm import class_library
from lab.errors import LabError

CASE_SECONDS = 60
MAX_CASES_A_PAGE = 50

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None)

# -XX flags are not options of the usual shape, so they arrive among the arguments.
_WITH_FLAGS = {"ignore_unknown_options": True}
Words = Annotated[list[str], typer.Argument(metavar="PATH [-XX:...]", show_default=False)]
Glob = Annotated[str | None, typer.Option("--method", metavar="GLOB", help="Only the cases that match.")]
ProfileFile = Annotated[Path | None, typer.Option("--profile", metavar="FILE", help="A recorded profile.")]
Jdk = Annotated[Path | None, typer.Option(metavar="FOLDER", help="Use the class library of this JDK.")]
Dependencies = Annotated[
    str, typer.Option("--classpath", metavar="PATH", help="Classes that are not measured.")
]


class _TookTooLong(BaseException):
    """Not an Exception, so that it is not reported as a crash."""


@app.callback()
def _prepare(context: typer.Context) -> None:
    defer_collections()
    context.with_resource(_as_lab_errors())


@contextmanager
def _as_lab_errors() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise LabError(str(error)) from None


def _split(words: list[str], what: str) -> tuple[str, list[str]]:
    """The one plain word, and the flags around it."""
    plain = [word for word in words if not word.startswith("-")]
    flags = [word for word in words if word.startswith("-")]
    Flags(flags)
    if len(plain) != 1:
        raise InputError(f"give one {what}, not {len(plain)}")
    return plain[0], flags


def _open(words: list[str], dependencies: str, profile: Path | None, jdk: Path | None = None) -> Cases:
    path, flags = _split(words, "PATH")
    return Cases(
        split_path(path),
        split_path(dependencies),
        Flags([*MEASURING_FLAGS, *flags]),
        Profiles.load(profile),
        jdk,
    )


def _chosen(cases: Cases, glob: str | None, osr: bool) -> Iterator[Case]:
    found, wanted = False, matcher(glob)
    for case in cases.all(osr):
        if isinstance(case, Skipped):
            print(f"Skipped {case.file}: {case.reason}", file=sys.stderr)
        elif wanted(case.name):
            found = True
            yield case
    if not found:
        raise InputError(f"no method matches {glob!r}" if glob else "there is no method with code to compile")


def _in_time(name: str, work: Callable[[], Report]) -> Report:
    def give_up(number: int, frame: FrameType | None) -> None:
        raise _TookTooLong

    signal.signal(signal.SIGPROF, give_up)
    signal.setitimer(signal.ITIMER_PROF, CASE_SECONDS)
    try:
        return work()
    except _TookTooLong:
        return failure(name, "timeout", f"not done after {CASE_SECONDS} CPU seconds")
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


@app.command(context_settings=_WITH_FLAGS)
def measure(
    words: Words,
    method: Glob = None,
    profile: ProfileFile = None,
    classpath: Dependencies = "",
    jdk: Jdk = None,
    osr: Annotated[bool, typer.Option("--osr", help="Add a case for each loop entry.")] = False,
) -> None:
    """Compile every method with code, and print a JSON line for each."""
    cases = _open(words, classpath, profile, jdk)
    for case in _chosen(cases, method, osr):
        with redirect_stdout(sys.stderr):  # What a flag prints must not come between the JSON lines.
            report = _in_time(case.name, partial(cases.measure, case))
        report["metrics"] = score(report["metrics"], report.pop("flow", None))
        print(json.dumps(report))


@app.command(context_settings=_WITH_FLAGS)
def dump(
    words: Words,
    method: Annotated[
        str,
        typer.Option(metavar="GLOB", help="The cases to show. Write @ for loop entries, @test for IR tests."),
    ],
    phase: Annotated[str | None, typer.Option(metavar="NAME", help=f"One of {', '.join(PHASES)}.")] = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write all phases as one page.")] = None,
    profile: ProfileFile = None,
    classpath: Dependencies = "",
    jdk: Jdk = None,
) -> None:
    """Print the IR after a phase, or the disassembly."""
    if phase is not None and phase not in PHASES:
        raise InputError(f"unknown phase {phase!r}: choose one of {', '.join(PHASES)}")
    if phase and html:
        raise InputError("the page holds every phase: give --phase or --html, not both")
    compilations = _compilations(_open(words, classpath, profile, jdk), method)
    if html:
        _write_page(html, list(islice(compilations, MAX_CASES_A_PAGE + 1)), _split(words, "PATH")[1])
        return
    for name, compilation in compilations:
        print(f"# {name}")
        try:
            shown = explain(compilation)
        except Bailout as refusal:
            print(f"bailout: {refusal}\n")
        else:
            print(shown.phases[phase] if phase else shown.disassembly)


def _compilations(cases: Cases, glob: str) -> Iterator[tuple[str, Compilation]]:
    if glob.endswith(SUFFIX):
        return ((test.name, warmed_up(test, cases.context.flags)) for test in _tests(cases, glob))
    return ((case.name, cases.compilation(case)) for case in _chosen(cases, glob, osr="@" in glob))


def _write_page(file: Path, compilations: list[tuple[str, Compilation]], flags: list[str]) -> None:
    from lab.cli import dump_page  # Jinja would slow every other command's start.

    if len(compilations) > MAX_CASES_A_PAGE:
        raise InputError(f"a page holds at most {MAX_CASES_A_PAGE} cases, and more match --method")
    pages, bailouts = [], {}
    for name, compilation in compilations:
        try:
            shown = explain(compilation)
        except Bailout as refusal:
            bailouts[name] = str(refusal)
        else:
            flow = flow_of(compilation)
            pages.append(dump_page.Shown(name, shown.phases, shown.origins, shown.disassembly, flow))
    try:
        file.write_text(dump_page.render(pages, bailouts, flags), "utf-8", "backslashreplace")
    except OSError as error:
        raise InputError(f"cannot write {file}: {error.strerror}") from None


def _tests(cases: Cases, glob: str | None) -> list[IRTest]:
    tests = []
    wanted = matcher(glob)
    for found in find_tests(cases.class_paths):
        if isinstance(found, Skipped):
            raise InputError(f"{found.file} may hold tests, and cannot be read: {found.reason}")
        if wanted(found.name) or wanted(found.method.id):
            tests.append(found)
    if not tests:
        raise InputError(f"no test matches {glob!r}" if glob else "no method has @jitlab.irtest.Test")
    return tests


def _print_annotations(asked: bool) -> None:
    if asked:
        print(ANNOTATIONS)
        raise typer.Exit


@app.command(context_settings=_WITH_FLAGS)
def test(
    words: Words,
    method: Glob = None,
    classpath: Dependencies = "",
    annotations: Annotated[
        bool,
        typer.Option(
            "--annotations", callback=_print_annotations, is_eager=True, help="Print the jar for javac's -cp."
        ),
    ] = False,
) -> None:
    """Run IR tests. Exits 1 when one fails, and 2 when one is malformed."""
    cases = _open(words, classpath, None)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    tally: Counter[str] = Counter()
    for each in _tests(cases, method):
        report = _in_time(each.name, partial(run_test, each, cases.context.flags))
        word = "passed" if report["status"] == "ok" else "malformed" if "malformed" in report else "failed"
        tally[word] += 1
        print(f"{word:<10}{each.method.id}{_remarks(report)}", flush=True)
    print(", ".join(f"{count} {word}" for word, count in tally.items()))
    raise typer.Exit(2 if tally["malformed"] else 1 if tally["failed"] else 0)


def _remarks(report: Report) -> str:
    if report["reason"]:
        return "\n" + indent(report["reason"].removeprefix("malformed: "), "    ")
    applied, rules = report["rules"]
    remarks = [] if applied == rules else [f"{applied} of {rules} rules checked under these flags"]
    remarks += [] if report["ran_compiled"] else ["its compiled code was not run"]
    return f" ({'; '.join(remarks)})" if remarks else ""


@app.command(context_settings=_WITH_FLAGS)
def freq(words: Annotated[list[str], typer.Argument(metavar="FILE [-XX:...]")]) -> None:
    """Estimate the block frequencies of a graph in a JSON file."""
    file, flags = _split(words, "FILE")
    names, edges = read_graph(Path(file))
    estimate = estimate_with(Flags(flags), edges)
    if estimate.solved_directly:
        print("An irreducible region was solved directly.", file=sys.stderr)
    print(json.dumps(dict(zip(names, estimate.frequencies, strict=True))))


@app.command(context_settings=_WITH_FLAGS)
def run(
    words: Annotated[list[str], typer.Argument(metavar="[-XX:...] MAIN [ARGUMENT]...", show_default=False)],
    class_path: Annotated[str, typer.Option("-cp", "-classpath", "--class-path", metavar="PATH")] = ".",
    jdk: Jdk = None,
    interpret_only: Annotated[bool, typer.Option("-Xint", help="Compile nothing.")] = False,
    stats: Annotated[Path | None, typer.Option(metavar="FILE", help="Write counts as JSON.")] = None,
    save_profile: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the profile.")] = None,
) -> None:
    """Run a program as java would."""
    flags = Flags(word for word in words if word.startswith("-XX:"))
    main, *arguments = [word for word in words if not word.startswith("-XX:")] or [""]
    if not main or main.startswith("-"):
        raise InputError(f"unknown option {main}" if main else "give the MAIN class")
    paths = [ClassPath(split_path(class_path))]
    machine = Machine(
        paths,
        flags,
        sys.stdout,
        sys.stderr,
        library=class_library(jdk),
        interpret_only=interpret_only,
        counting=bool(stats),
    )
    machine.vm.stdin = getattr(sys.stdin, "buffer", None)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's handler cannot stop a compiled loop.
    exit_code = machine.vm.run_main(main, arguments)
    if save_profile:
        machine.vm.profiles.save(save_profile)
    if stats:
        try:
            stats.write_text(json.dumps(machine.statistics()) + "\n")
        except OSError as error:
            raise InputError(f"cannot write {stats}: {error.strerror}") from None
    raise typer.Exit(exit_code)
