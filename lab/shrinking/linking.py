"""Which classes and members some roots need. A root is a class's name or a member's id."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import count
from math import inf

from lab.shrinking.classfile.constants import MEMBERS, Constant, Tag, class_of, descriptors_in, of_class
from lab.shrinking.classfile.reading import Unreadable, read
from lab.shrinking.classfile.structures import CONSTRUCTOR, INITIALIZER, Class, Member
from lab.shrinking.editing import stub

Classes = Mapping[str, Class]
Finder = Callable[[str], Class | None]

_JDK_PACKAGES = "java/", "jdk/", "sun/"
_RELEASE = re.compile(r"META-INF/versions/([0-9]{1,4})/")


class Library:
    """Jars and class files, in the order of a class path. A class is read when it is first asked for."""

    def __init__(self, files: Iterable[bytes], pulse: Callable[[], None] = lambda: None) -> None:
        self._pulse = pulse
        self._found: dict[str, Class | None] = {}
        # By simple name, since a jar may keep its classes under any folder.
        self._candidates: dict[str, list[Callable[[], bytes]]] = defaultdict(list)
        for data in files:
            if not zipfile.is_zipfile(io.BytesIO(data)):
                self._candidates[_simple(read(data).name)].append(partial(bytes, data))
                continue
            jar = zipfile.ZipFile(io.BytesIO(data))
            for path in sorted((it for it in jar.namelist() if it.endswith(".class")), key=_newest_first):
                self._candidates[_simple(path.removesuffix(".class"))].append(partial(jar.read, path))

    def find(self, name: str) -> Class | None:
        if name not in self._found:
            self._found[name] = next((it for it in self._called(_simple(name)) if it.name == name), None)
        return self._found[name]

    def find_outside_jdk(self, name: str) -> Class | None:
        return None if name.startswith(_JDK_PACKAGES) else self.find(name)

    def whole(self) -> Classes:
        """Of two classes with one name, the first."""
        found = (each for simple in self._candidates for each in self._called(simple))
        return {each.name: each for each in reversed(list(found))}

    def _called(self, simple: str) -> Iterator[Class]:
        for load in self._candidates.get(simple, ()):
            self._pulse()  # A JDK has thousands.
            with suppress(Unreadable):  # The compiler skips it too.
                yield read(load())


def _simple(name: str) -> str:
    return name.rpartition("/")[2]


def _newest_first(path: str) -> int:
    return -int(found[1]) if (found := _RELEASE.match(path)) else 0


def roots_in(classes: Classes) -> list[str]:
    return [root for each in classes.values() for root in [each.name, *(it.id for it in each.members)]]


def methods_in(classes: Classes) -> dict[str, Member]:
    return {it.id: it for each in classes.values() for it in each.members if it.code}


def with_methods(classes: Classes, methods: Iterable[Member]) -> Classes:
    new = {each.id: each for each in methods}
    changed = (classes[owner] for owner in {each.owner for each in new.values()})
    return {
        **classes,
        **{it.name: replace(it, members=tuple(new.get(m.id, m) for m in it.members)) for it in changed},
    }


def needed(find: Finder, roots: Collection[str]) -> Classes:
    """Only what the JVM must have to link them."""
    return _Linker(find, set(roots), lambda _: False, with_interfaces=False).classes(inf)


def around(find: Finder, roots: Collection[str], depth: float) -> Classes:
    """With what may matter though no code names it. Methods that are more calls away are stubs."""

    def is_implied(member: Member) -> bool:
        # Fields decide an object's layout, and the arguments that the oracle invents.
        return not member.is_method or member.name == INITIALIZER or (member.is_virtual and depth == inf)

    return _Linker(find, set(roots), is_implied, with_interfaces=True).classes(depth)


class _Linker:
    def __init__(
        self, find: Finder, roots: set[str], is_implied: Callable[[Member], bool], *, with_interfaces: bool
    ) -> None:
        self._find, self._roots, self._is_implied = find, roots, is_implied
        self._with_interfaces = with_interfaces
        self._classes: dict[str, Class] = {}
        self._waiting: list[Member] = []
        self._owners: dict[tuple[str, str], set[str]] = defaultdict(set)  # Of each member that code names.
        for root in sorted(roots):
            self._add(root.partition(".")[0])

    def classes(self, depth: float) -> Classes:
        kept: dict[Member, Member] = {}
        for level in count():
            self._waiting = [each for each in self._waiting if each not in kept]
            if not (wanted := list(filter(self._is_wanted, self._waiting))):
                break
            for member in wanted:
                kept[member] = member if level <= depth else stub(member)
                self._follow(kept[member])
        return {name: self._trimmed(each, kept) for name, each in self._classes.items()}

    def _add(self, name: str) -> None:
        name = class_of(name.lstrip("[")) if name[0] == "[" else name
        if name not in self._classes and (found := self._find(name)):
            self._classes[name] = found
            self._waiting += found.members
            for other in filter(
                None, [found.parent, found.nest_host, *found.interfaces * self._with_interfaces]
            ):
                self._add(other)

    def _is_wanted(self, member: Member) -> bool:
        owners = self._owners.get((member.name, member.descriptor), ())
        if member.owner in owners or member.id in self._roots or self._is_implied(member):
            return True
        if member.is_virtual or member.name == CONSTRUCTOR:
            return member.is_virtual and bool(owners)
        return any(member.owner in self._lineage(owner) for owner in owners)

    def _lineage(self, name: str | None) -> Iterator[str]:
        if found := self._classes.get(name or ""):
            yield found.name
            for other in (found.parent, *found.interfaces):
                yield from self._lineage(other)

    def _follow(self, member: Member) -> None:
        descriptors = [member.descriptor]
        for constant in (inner for each in _constants(member) for inner in each.within()):
            if constant.tag is Tag.CLASS:
                self._add(constant.name)
            elif constant.tag in (Tag.NAME_AND_TYPE, Tag.METHOD_TYPE):
                descriptors.append(constant.parts[-1])
            elif constant.tag in MEMBERS:
                self._owners[constant.name, constant.descriptor].add(constant.owner)
        for descriptor in descriptors_in("".join(descriptors)):
            if descriptor[-1] == ";":
                self._add(class_of(descriptor))

    def _trimmed(self, klass: Class, kept: Mapping[Member, Member]) -> Class:
        members = tuple(kept[each] for each in klass.members if each in kept)
        interfaces = tuple(it for it in klass.interfaces if it in self._classes or not self._find(it))
        nest = tuple(it for it in klass.nest_members if it in self._classes)
        if (members, interfaces, nest) == (klass.members, klass.interfaces, klass.nest_members):
            return klass
        return replace(klass, members=members, interfaces=interfaces, nest_members=nest)


def _constants(member: Member) -> Iterator[Constant]:
    if not (code := member.code):
        return
    for each in code.instructions:
        operand = each.operand[0] if each.op == "multianewarray" else each.operand
        yield from [operand] * isinstance(operand, Constant)
    yield from (of_class(each.caught) for each in code.handlers if each.caught)
    for frame in code.frames.values():  # The verifier may load these.
        yield from (
            of_class(name) for it in frame.locals + frame.stack if isinstance(it, frozenset) for name in it
        )
