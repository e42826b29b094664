import pytest

from lab.compiler.classfile.classpath import ClassPath
from lab.compiler.classfile.structures import NATIVE, MemberRef
from lab.compiler.model.hierarchy import Hierarchy
from lab.compiler.vm import CORE_LIBRARY
from tests.java import new_hierarchy, system_jar


def sites(methods):
    return [
        (method, instruction)
        for method in methods
        if method.code
        for instruction in method.code.instructions.values()
        if instruction.op == "invokedynamic"
    ]


def test_a_lambda_named_in_a_profile_is_found_by_another_process(start, classes):
    subject = start("-XX:ProfileStartThreshold=0")
    assert subject.call("applied", 2) == 3
    ((name, _),) = subject.profile("applied").types_at(subject.bci("applied", "invokeinterface")).classes

    hierarchy = new_hierarchy([classes])
    klass = hierarchy.require(name)
    assert klass.is_subtype_of(hierarchy.require("java/util/function/IntUnaryOperator"))
    (site,) = sites([hierarchy.method(MemberRef("Subject", "applied", "(I)I"))])
    assert hierarchy.call_site_target(*site) in klass.file.methods.values()
    assert hierarchy.find(name + "1") is None


def test_a_lambda_whose_interface_is_missing_has_no_target(classes, tmp_path):
    (tmp_path / "Object.class").write_bytes(ClassPath([CORE_LIBRARY]).resource("java/lang/Object.class"))
    hierarchy = Hierarchy(ClassPath([tmp_path / "Object.class", classes]))
    (site,) = sites([hierarchy.method(MemberRef("Subject", "applied", "(I)I"))])
    assert hierarchy.call_site_target(*site) is None


def test_every_site_of_a_real_library_is_linked_unless_its_interface_is_missing():
    jar = system_jar("commons-lang3")
    hierarchy = new_hierarchy([jar])
    found = sites(method for file in ClassPath([jar]).classes() for method in file.methods.values())
    assert len(found) > 100
    for method, instruction in found:
        interface = hierarchy.find(instruction.operand.descriptor.rpartition(")L")[2][:-1])
        assert bool(hierarchy.call_site_target(method, instruction)) == bool(interface)


@pytest.mark.parametrize("descriptor", ["(LA;II)Z", "(LA;LB;LB;)Z"])
def test_a_signature_polymorphic_method_takes_the_types_of_its_call(descriptor):
    hierarchy, reference = (
        new_hierarchy([]),
        MemberRef("java/lang/invoke/VarHandle", "compareAndSet", descriptor),
    )
    method = hierarchy.method(reference)
    assert (method.descriptor, bool(method.access & NATIVE)) == (descriptor, True)
    assert hierarchy.method(reference) is method is hierarchy.require(reference.owner).select(method)
    assert hierarchy.method(reference._replace(name="absent")) is None
