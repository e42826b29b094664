import random
import zipfile

import pytest

from lab.compiler.classfile.classpath import MAX_FILE_BYTES, ClassPath, Skipped
from lab.compiler.errors import InputError

NAME = "p/Sample.class"


def jar(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return path


def marked(sample, mark):
    """The same class, told apart by the name of its source file."""
    return sample.replace(b"Sample.java", f"{mark:11}".encode())


def mark_in(*paths):
    return int(ClassPath(paths).find("p/Sample").source_file)


def names(path):
    return [found if isinstance(found, Skipped) else found.name for found in ClassPath([path]).classes()]


def test_a_folder_a_folder_above_it_and_a_single_file(sample_folder, sample, tmp_path):
    assert names(sample_folder) == ["p/Mark", "p/Sample"]
    assert names(sample_folder / NAME) == ["p/Sample"]
    (tmp_path / "target/classes/p").mkdir(parents=True)
    (tmp_path / "target/classes" / NAME).write_bytes(sample)
    assert names(tmp_path) == ["p/Sample"]


def test_the_first_entry_wins(sample, tmp_path):
    first, second = (jar(tmp_path / f"{n}.jar", {NAME: marked(sample, n)}) for n in (1, 2))
    assert (mark_in(first, second), mark_in(second, first)) == (1, 2)


@pytest.mark.parametrize(
    ("manifest", "release"),
    [("Multi-Release: true\r\n", 21), ("A: b\nmulti-release: TRUE", 21), ("Multi-Release: false\n", 8)],
)
def test_a_multi_release_jar_gives_its_newest_readable_version(sample, tmp_path, manifest, release):
    files = {f"META-INF/versions/{n}/{NAME}": marked(sample, n) for n in (21, 9, 26, 11)}
    path = jar(tmp_path / "a.jar", files | {NAME: marked(sample, 8), "META-INF/MANIFEST.MF": manifest})
    assert (mark_in(path), names(path)) == (release, ["p/Sample"])


def test_bad_classes_do_not_lose_the_rest_of_a_jar(sample, tmp_path):
    files = {"p/Cut.class": sample[:40], "p/Huge.class": bytes(MAX_FILE_BYTES + 1), NAME: sample}
    files |= {"p/Other.class": sample, "module-info.class": b"", "p/._Sample.class": b""}
    assert names(jar(tmp_path / "a.jar", files)) == [
        ("p/Cut.class", "truncated: the data ends inside the constant pool"),
        ("p/Huge.class", "larger than the limit of 16 MiB"),
        ("p/Other.class", "it holds a class of another name"),
        "p/Sample",
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jar", b"text", "a.jar is not a jar"),
        ("A.class", b"text", "A.class: not a class file"),
        ("absent.jar", None, "cannot read .*absent.jar"),
    ],
)
def test_a_bad_path_is_named(tmp_path, name, content, message):
    if content:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        ClassPath([tmp_path / name])


def test_a_damaged_jar_is_read_or_refused(sample, tmp_path):
    path = jar(tmp_path / "a.jar", {"META-INF/MANIFEST.MF": "Multi-Release: true\n", NAME: sample})
    whole, rng, outcomes = path.read_bytes(), random.Random(1), set()
    for _ in range(1000):
        data = bytearray(whole)
        data[rng.randrange(-200, 150)] = rng.choice([0, 12, 14, 255, rng.randrange(256)])
        path.write_bytes(data)
        try:
            outcomes.update(type(found) for found in names(path))
        except InputError:
            outcomes.add(InputError)
    assert outcomes == {str, Skipped, InputError}
