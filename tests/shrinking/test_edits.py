"""Whatever the shrinker writes, the real JVM's verifier must accept."""

import zipfile
from contextlib import suppress
from dataclasses import replace
from functools import partial
from random import Random

import pytest

from lab.checks import suite
from lab.checks.generated.programs import program
from lab.compiler.classfile.bytecode import BRANCHES
from lab.compiler.classfile.reader import read_class
from lab.shrinking import cuts, editing, linking
from lab.shrinking.classfile import listing
from lab.shrinking.classfile.writing import write
from lab.shrinking.effects import Unverifiable
from lab.shrinking.linking import Library
from lab.subjects.source.archives import zipped
from tests.java import system_jar
from tests.shrinking.verifier import assert_verified

CUTS = [*cuts.FINE, cuts.bounds, partial(cuts.statements, count=1), partial(cuts.statements, count=4)]


def jar_of(classes, folder):
    (jar := folder / "classes.jar").write_bytes(
        zipped((f"{it.name}.class", write(it).data) for it in classes)
    )
    return jar


def cut_at_random(klass, random):
    """With how many edits were made."""
    methods, made = [], 0
    for method in (each for each in klass.members if each.code):
        flow = editing.start(method, klass.has_frames)
        for cut in random.choices(CUTS, k=3):
            for edit in random.sample(edits := list(cut(flow)), min(len(edits), 1)):
                with suppress(Unverifiable):
                    edited = editing.apply(flow, edit, klass.has_frames)
                    flow = editing.start(replace(method, code=edited.annotated()), klass.has_frames)
                    made += 1
        methods.append(replace(method, code=flow.annotated()))
    return linking.with_methods({klass.name: klass}, methods)[klass.name], made


@pytest.fixture(scope="module")
def lang3():
    library = Library([system_jar("commons-lang3").read_bytes()])
    with zipfile.ZipFile(system_jar("commons-lang3")) as jar:
        names = [it.removesuffix(".class") for it in jar.namelist() if it.endswith(".class")]
    return library, Random(0).sample(names, 40)


def test_a_class_is_written_with_the_code_that_was_read(lang3):
    def code_of(data):
        methods = read_class(data).methods.items()
        return {
            key: [(it.op, repr(it.operand)) for it in each.code.instructions.values() if it.op not in jumps]
            for key, each in methods
            if each.code
        }

    jumps = {*BRANCHES, "goto", "switch"}
    library, names = lang3
    with zipfile.ZipFile(system_jar("commons-lang3")) as jar:
        for klass in map(library.find, names):
            assert code_of(write(klass).data) == code_of(jar.read(f"{klass.name}.class"))
            assert klass.name in "".join(listing.lines(klass))


def test_random_cuts_of_real_code_pass_the_verifier(lang3, tmp_path):
    (library, names), random = lang3, Random(1)
    classes, made = zip(*(cut_at_random(library.find(name), random) for name in names), strict=True)
    assert sum(made) > 300
    assert_verified(names, jar_of(classes, tmp_path), system_jar("commons-lang3"))


def test_random_cuts_of_code_with_no_stack_maps_pass_the_verifier(tmp_path):
    library, random = Library([suite.jar([*map(program, range(4))], [])]), Random(2)
    classes, made = zip(*(cut_at_random(library.find(name), random) for name in library.whole()), strict=True)
    assert sum(made) > 40
    assert_verified(list(library.whole()), jar_of(classes, tmp_path))


def test_what_a_method_needs_links_by_itself(lang3, tmp_path):
    library, _ = lang3
    root = "org/apache/commons/lang3/time/DateFormatUtils.format(JLjava/lang/String;)Ljava/lang/String;"
    for classes in (linking.needed(library.find, [root]), linking.around(library.find, [root], 1)):
        assert 1 < len(classes) < 100
        assert_verified(list(classes), jar_of(classes.values(), tmp_path))
