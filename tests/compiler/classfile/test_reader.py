import random

import pytest

from lab.compiler.classfile.bytecode import decode
from lab.compiler.classfile.reader import read_class
from lab.compiler.classfile.structures import Annotation, Constant
from lab.compiler.errors import ClassFormatError


def read_fully(data):
    file = read_class(data)
    return {key: method.code and method.code.instructions for key, method in file.methods.items()}


def with_version(data, version):
    return data[:6] + version.to_bytes(2) + data[8:]


def test_declarations(sample):
    file = read_class(sample)
    assert (file.name, file.superclass) == ("p/Sample", "java/lang/Object")
    assert (file.interfaces, file.source_file) == (("java/lang/Runnable",), "Sample.java")
    assert [(field.name, field.constant) for field in file.fields] == [
        ("BIG", ("J", 1 << 40)),
        ("grid", None),
    ]
    run = file.methods["run", "()V"]
    assert run.annotations == (Annotation("p/Mark", {"words": ["a", "b"], "n": 3, "kind": "FIELD"}),)
    assert [handler.catches for handler in run.code.handlers] == ["java/lang/IllegalStateException"]
    assert run.code.line_at(0) == 14


def test_short_and_wide_forms_are_folded(sample):
    instructions = read_fully(sample)["pick", "(I)I"].values()

    def operands(op):
        return [each.operand for each in instructions if each.op == op]

    assert operands("iinc") == [(0, 1000)]
    assert operands("const") == [("I", -1), ("I", 300), ("F", 2.5)]
    assert [list(switch.cases) for switch in operands("switch")] == [[1, 2, 3], [-70000, 70000]]
    assert operands("newarray") == ["[B"]


def test_modified_utf8_in_a_bootstrap_argument(sample):
    instructions = read_fully(sample)["lambda$run$0", "()V"].values()
    (site,) = [each.operand for each in instructions if each.op == "invokedynamic"]
    assert site.arguments == (Constant("String", "é\0😀\1"),)


def test_every_version_from_45_to_69(sample):
    assert all(read_fully(with_version(sample, version)) == read_fully(sample) for version in range(45, 70))


@pytest.mark.parametrize("version", [44, 70])
def test_other_versions_are_refused(sample, version):
    with pytest.raises(ClassFormatError, match=f"version {version} is outside 45 to 69"):
        read_class(with_version(sample, version))


def test_truncation_at_every_length(sample):
    for length in range(len(sample)):
        with pytest.raises(ClassFormatError, match="truncated"):
            read_class(sample[:length])


@pytest.mark.parametrize("opcode", [0xA7, 0xA8], ids=["goto", "jsr"])
def test_a_jump_must_land_on_an_instruction(opcode):
    assert decode(bytes([0, opcode, 0xFF, 0xFF]), (), None)[1].operand == 0
    with pytest.raises(ClassFormatError, match="from 1 to 2, which is no instruction"):
        decode(bytes([0, opcode, 0, 1]), (), None)


def damaged(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 5])):
        at = rng.randrange(8, len(data))
        patches = [rng.randbytes(1), bytes([data[at] ^ 1 << rng.randrange(8)]), b"\0\0", b"\x7f\xff\xff\xff"]
        patch = rng.choice(patches)
        data[at : at + (len(patch) if rng.random() < 0.9 else rng.randrange(4))] = patch
    return bytes(data)


def test_a_damaged_file_is_read_or_refused(sample):
    rng, refused, attempts = random.Random(1), 0, 4000
    for _ in range(attempts):
        try:
            read_fully(damaged(sample, rng))
        except ClassFormatError:
            refused += 1
    assert attempts / 2 < refused < attempts
