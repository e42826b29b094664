"""Adding and finding corpora."""

import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256
from pathlib import Path

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from lab.analysis.cases import PROGRAM
from lab.errors import LabError, NotFound
from lab.service.catalog.names import check_name
from lab.store import blobs
from lab.store.database import get, transaction, upsert
from lab.store.models import Corpus
from lab.subjects.contents import identify
from lab.subjects.corpus import files, library
from lab.subjects.corpus.classpath import Element, read_element, read_file
from lab.subjects.corpus.programs import of_commands, words
from lab.subjects.kinds import jit
from lab.subjects.kinds.kind import Kind
from lab.subjects.protocol.conversation import Conversation, Workload
from lab.subjects.protocol.messages import Case, Cases
from lab.subjects.sandbox.machine import MachineFault
from lab.subjects.sandbox.process import SubjectError
from lab.subjects.source.tree import Source

BUNDLED, EVERYDAY = "programs", "everyday"
BUNDLED_JAR = Path(__file__).resolve().parents[2] / "corpora/programs.jar"


@dataclass(frozen=True)
class CorpusRequest:
    """Messages call each file by the last part of its path, so save an upload under its own name."""

    name: str
    classes: Sequence[Path]
    classpath: Sequence[Path] = ()
    mains: Sequence[str] = ()  # `p.Main`, or `p.Main 1000`. Besides each that has a `p/Main.expected`.
    profile: Path | None = None
    osr: bool = False
    files: bool = False  # `classes` is one folder or zip of any files, for a subject that reads those.
    jdk: Path | None = None  # Its folder, or its packed library.


def add(session: Session, request: CorpusRequest) -> Corpus:
    """Store a new version, unless the newest has this very content. `Corpus.skipped` has the warnings."""
    check_name(request.name, "corpus")
    read = partial(read_element, with_resources=bool(request.jdk))
    classes, listing = _files(request) if request.files else ([*map(read, request.classes)], None)
    dependencies = [*map(read, request.classpath)]
    dependencies += [library for element in classes + dependencies for library in element.libraries]
    profile = read_file(request.profile) if request.profile else None
    expected = {main: output for element in reversed(classes) for main, output in element.expected.items()}
    commands = {main: list[str]() for main in expected} | of_commands(request.mains)
    content: dict[str, object] = {
        "classes": [_file_name(element) for element in classes],
        "classpath": [_file_name(element) for element in dependencies],
        "programs": (programs := sorted(commands)),
        "profile_blob": None if profile is None else sha256(profile).hexdigest(),
        "osr": request.osr,
    }
    if arguments := _arguments(commands, classes):  # A corpus with none keeps the digest that it has.
        content["arguments"] = arguments
    packed = library.read(request.jdk) if request.jdk else None
    if packed is not None:
        content["library_blob"] = sha256(packed).hexdigest()
    digest = identify(content)
    with transaction() as own:  # Listing is slow, so the caller's transaction must not have begun.
        newest = _newest(own, request.name)
    if newest and newest.digest == digest:
        return get(session, Corpus, newest.id)

    listing = listing or _list_cases(request, classes, dependencies, programs, packed)
    blobs.put_all(
        session,
        [*(it.data for it in classes + dependencies), *(it for it in (profile, packed) if it is not None)],
    )
    row = {
        "name": request.name,
        "digest": digest,
        "expected": expected,
        "case_count": len(listing.cases),
        "case_names": [case.case for case in listing.cases],
        "skipped": [
            f"{each.file}: {each.reason}".encode(errors="backslashreplace").decode()
            for each in listing.skipped
        ],
        **content,
    }
    while not newest or newest.digest != digest:  # Again, if someone else took that version meanwhile.
        version = newest.version + 1 if newest else 1
        session.execute(upsert(session, Corpus).values(version=version, **row).on_conflict_do_nothing())
        newest = _newest(session, request.name)
    return newest


def add_bundled(session: Session) -> Corpus:
    """OSR entries are the only irreducible cases that javac's output has."""
    return add(session, CorpusRequest(BUNDLED, [BUNDLED_JAR], osr=True))


def everyday(jdk: Path) -> CorpusRequest:
    """The second bundled corpus. It is added only on request, since it brings a library of over 20 MB."""
    return CorpusRequest(EVERYDAY, [BUNDLED_JAR.with_name("everyday.jar")], jdk=jdk)


def bundled_digest() -> str:
    return sha256(read_file(BUNDLED_JAR)).hexdigest()


def latest(session: Session, name: str) -> Corpus:
    if corpus := _newest(session, name):
        return corpus
    if name == EVERYDAY:
        raise NotFound(
            f"The corpus {name!r} needs a JDK, and is not added yet. Run `lab corpus add-everyday`."
        )
    known = ", ".join(corpus.name for corpus in newest_versions(session)) or "none yet"
    raise NotFound(f"There is no corpus {name!r}. This lab has: {known}.")


def choose(session: Session, kind: Kind, names: Sequence[str], method: str | None = None) -> list[Corpus]:
    """The newest version of each corpus that may have a case that matches."""
    named = [latest(session, name) for name in dict.fromkeys(names)]
    for corpus in named:
        if corpus.is_imported:
            raise LabError(f"{corpus.name} holds results that were imported, and nothing to measure.")
        kind.check_corpus(corpus)
    if method is None:
        return named
    chosen = [it for it in named if kind.may_match(it, method, with_own_tests=it.name == BUNDLED)]
    if not chosen:
        where = ", ".join(corpus.name for corpus in named)
        raise LabError(f"{method!r} matches no case of {where}. Cases look like {named[0].case_names[0]}.")
    return chosen


def newest_versions(session: Session) -> Sequence[Corpus]:
    newest = select(func.max(Corpus.id)).group_by(Corpus.name)
    return session.scalars(select(Corpus).where(Corpus.id.in_(newest)).order_by(Corpus.name)).all()


def versions(session: Session, name: str) -> Sequence[Corpus]:
    """Newest first."""
    return session.scalars(select(Corpus).where(Corpus.name == name).order_by(Corpus.version.desc())).all()


def _newest(session: Session, name: str) -> Corpus | None:
    return session.scalar(select(Corpus).where(Corpus.name == name).order_by(Corpus.version.desc()).limit(1))


def _files(request: CorpusRequest) -> tuple[list[Element], Cases]:
    if len(request.classes) != 1 or request.classpath or request.mains or request.profile or request.osr:
        raise LabError("A corpus of files is one folder or zip file, with no class path, program or profile.")
    if request.jdk:
        raise LabError("A corpus of files runs on no JDK.")
    element, names = files.read(request.classes[0])
    return [element], Cases(type="cases", cases=[Case(case=name) for name in names])


def _arguments(commands: dict[str, list[str]], classes: Sequence[Element]) -> dict[str, list[str]]:
    """Those of the request, or else of `p/Main.args`."""
    texts = {main: text for element in reversed(classes) for main, text in element.arguments.items()}
    every = {main: commands[main] or words(texts.get(main, ""), main) for main in sorted(commands)}
    return {main: given for main, given in every.items() if given}


def _file_name(element: Element) -> str:
    return sha256(element.data).hexdigest() + element.suffix


def _list_cases(
    request: CorpusRequest,
    classes: Sequence[Element],
    dependencies: Sequence[Element],
    programs: Sequence[str],
    packed: bytes | None,
) -> Cases:
    """Have the installed compiler read the corpus, so that a bad one is refused now and not by a job."""
    source = Source.installed()
    with tempfile.TemporaryDirectory() as scratch:
        paths = []
        for number, element in enumerate([*classes, *dependencies]):
            path = Path(scratch, str(number), element.name.removesuffix(element.suffix) + element.suffix)
            path.parent.mkdir()
            path.write_bytes(element.data)
            paths.append(path)

        def without_scratch(text: str) -> str:
            return re.sub(rf"{re.escape(scratch)}/\d+/", "", text)

        profile = request.profile and request.profile.absolute()
        workload = Workload(paths[: len(classes)], paths[len(classes) :], programs, recorded_profile=profile)
        if packed is not None:
            (path := Path(scratch, "0", "the library")).write_bytes(packed)
            workload = replace(workload, library=path)
        try:
            with Conversation(jit.installed(source.hash, lambda: source), workload) as subject:
                listing = subject.cases(osr=request.osr)
        except SubjectError as error:
            raise LabError(without_scratch(str(error))) from None
        except MachineFault as fault:
            raise LabError(f"The lab cannot read a corpus just now: {fault}.") from None
    for each in listing.skipped:
        each.file = without_scratch(each.file)
    if all(case.kind == PROGRAM for case in listing.cases):
        if listing.skipped:
            raise LabError(f"No class can be read. {listing.skipped[0].file}: {listing.skipped[0].reason}")
        raise LabError(
            f"There is no method with code in {', '.join(e.name for e in classes) or 'an empty path'}."
        )
    return listing
