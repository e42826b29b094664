"""Ways in which a failure may be made to show again, the quickest to shrink first."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import product
from math import inf

from lab.analysis import checks
from lab.analysis.cases import CHECK, PROGRAM
from lab.checks import calls, modes, naming, suite, world
from lab.checks.driver import mains
from lab.checks.java.classes import Class
from lab.checks.java.statements import Return
from lab.checks.java.types import class_name
from lab.checks.kernels import Kernel, Program
from lab.checks.naming import Culprit
from lab.service.measure.shrinking.goals import Goal
from lab.shrinking import linking, profiles
from lab.shrinking.linking import Classes, Library
from lab.shrinking.profiles import Profiles
from lab.subjects.protocol.conversation import Workload
from lab.subjects.protocol.probing import Probe, Way

_MAIN = "main([Ljava/lang/String;)V"
_DEPTHS = 0, 1, 3, inf


@dataclass(frozen=True)
class Lead:
    library: Library
    probe: Probe
    symptom: str  # Or its beginning.
    profiles: Profiles = field(default_factory=dict)
    is_last: bool = True  # Then all of the library is worth a try, however long that takes.
    is_shrunk: bool = False  # Then all of it is needed.

    @property
    def root(self) -> str:
        return (
            f"{self.probe.case}.{_MAIN}" if self.probe.way is Way.RUN else self.probe.case.partition("@")[0]
        )

    def starts(self) -> Iterator[Classes]:
        """Ever more of the library, around the root. The core library may do for a JDK's classes."""
        finders = [self.library.find_outside_jdk, *[self.library.find] * self.is_last]
        depths = [inf] if self.probe.way is Way.RUN else _DEPTHS
        for find, depth in product(finders, depths) if not self.is_shrunk else ():
            if near := linking.methods_in(linking.around(find, [self.root], depth)):
                yield linking.around(find, [self.root, *profiles.classes_seen(self.profiles, near)], depth)
        if self.is_last:
            yield self.library.whole()


def leads(
    goal: Goal, corpus: Workload, blame: Callable[[], Culprit], pulse: Callable[[], None]
) -> Iterator[Lead]:
    for lead in _of_goal(goal, corpus, blame, pulse):
        if corpus.library:
            yield replace(lead, probe=replace(lead.probe, on_core_library=True), is_last=False)
        yield lead


def _of_goal(
    goal: Goal, corpus: Workload, blame: Callable[[], Culprit], pulse: Callable[[], None]
) -> Iterator[Lead]:
    symptom = goal.symptom
    batch, check = checks.parts_of(goal.case) or ("", "")
    if goal.kind == CHECK and batch != calls.BATCH:
        yield from _of_generated(batch, check, symptom)
        return
    library = Library((path.read_bytes() for path in (*corpus.classes, *corpus.classpath)), pulse)
    if goal.kind == CHECK:
        yield Lead(library, _call(check), symptom)
    elif goal.kind == PROGRAM:
        running = Probe(Way.RUN, goal.case, arguments=corpus.arguments.get(goal.case, ()))
        yield from _of_program(Lead(library, running, symptom), blame)
    else:
        recorded = corpus.recorded_profile.read_bytes() if corpus.recorded_profile else None
        yield Lead(
            library,
            Probe(Way.COMPILE, goal.case, metric=goal.metric, is_beyond_tolerance=goal.is_beyond_tolerance),
            symptom,
            profiles=profiles.read((path.read_bytes() for path in corpus.fresh_profiles), recorded),
        )


def _call(method: str) -> Probe:
    return Probe(Way.CALL, method, modes.CALLS.flags)


def _of_program(whole: Lead, blame: Callable[[], Culprit]) -> Iterator[Lead]:
    with suppress(naming.NotFound):
        suspects = blame().suspects
        quick = replace(whole, is_last=False)
        yield from (replace(quick, probe=_call(each)) for each in suspects)
        # Where the fault needs no profile, the loops that warm its method can go.
        for early in (modes.EAGER.flags, ()):
            probe = replace(whole.probe, flags=[*early, *naming.compiling_only(suspects)], suspects=suspects)
            yield replace(quick, probe=probe)
    yield whole


def _of_generated(batch_name: str, check: str, symptom: str) -> Iterator[Lead]:
    """A check is named `Program.kernel.number`, or `Program` if that crashed."""
    name, *parts = check.split(".")
    batch = suite.find(batch_name)
    program = next((each for each in batch.programs() if each.name == name), None) if batch else None
    if not (batch and program):
        return
    kernels = {
        it: method for it, method in program.methods.items() if parts[:1] in ([], [method.signature.name])
    }

    def lead(classes: Program, driver: Class, suspects: Sequence[str]) -> Lead:
        probe = Probe(Way.RUN, class_name(driver.type), batch.mode.flags, suspects=suspects)
        return Lead(Library([suite.jar([classes], [driver])]), probe, symptom, is_last=False)

    for kernel, method in kernels.items():
        for form in _alone(kernel, int(parts[1])) if parts and kernel.expressions else [kernel]:
            alone = Program(name)
            alone.methods[form] = own = form.method(world.own_class(name), method.signature.name)
            running = lead(alone if kernel.expressions else program, mains.trace(alone), [own.id])
            yield from [replace(running, probe=_call(own.id)), running]
    yield lead(program, mains.trace(program), [each.id for each in kernels.values()])


def _alone(kernel: Kernel, number: int) -> list[Kernel]:
    """One of its expressions: returned, and then stored as it was."""
    one = kernel.expressions[number]
    returning = replace(kernel, body=[*kernel.body, Return(one)], result=one.type, expressions=())
    return [returning, replace(kernel, expressions=[one]), kernel]
