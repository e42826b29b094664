import zipfile

import pytest

from lab.errors import LabError
from lab.service.catalog import corpora
from lab.service.catalog.corpora import CorpusRequest
from lab.subjects.corpus import classpath
from tests.scripted.fixtures import only_sqlite, write_jar


def test_new_content_makes_a_new_version_and_one_bad_class_loses_nothing_else(scripted_lab, tmp_path):
    def add(entries):
        folder = tmp_path / "classes"
        for name, text in entries.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        return scripted_lab.call(corpora.add, CorpusRequest("mine", [folder]))

    assert add({"p/A.class": '{"m()V": 1}'}).version == 1
    assert add({"notes.txt": "of no concern"}).version == 1
    second = add({"p/B.class": '{"m()V": 1}', "p/Bad.class": '{"m'})
    assert (second.version, second.case_count, second.skipped) == (2, 2, ["p/Bad.class: truncated"])
    newest = scripted_lab.call(corpora.newest_versions)
    assert [corpus.label for corpus in newest] == ["mine v2", "programs v1"]


@only_sqlite
def test_expected_output_may_be_saved_on_windows(scripted_lab, tmp_path):
    jar = write_jar(tmp_path / "w.jar", {"M.class": {"main()V": 1}, "M.expected": "\ufeffhello\r\n"})
    scripted_lab.call(corpora.add, CorpusRequest("w", [jar]))
    assert scripted_lab.compare(corpora=["w"], flags=["-XX:Rounds=2"]).cases.compared == 2


@only_sqlite
def test_a_spring_boot_jars_libraries_are_its_dependencies(scripted_lab, tmp_path):
    library = write_jar(tmp_path / "library.jar", {"L.class": {"m()V": 1}})
    app = write_jar(tmp_path / "app.jar", {"A.class": {"m()V": 1}})
    named = scripted_lab.call(corpora.add, CorpusRequest("named", [app], [library]))
    with zipfile.ZipFile(app, "a") as jar:
        jar.write(library, "BOOT-INF/lib/library.jar")
    held = scripted_lab.call(corpora.add, CorpusRequest("held", [app]))
    assert (held.classpath, held.case_count) == (named.classpath, 1)


@only_sqlite
def test_refusals_name_the_cause_and_store_nothing(scripted_lab, tmp_path, monkeypatch):
    monkeypatch.setattr(classpath, "MAX_ENTRIES", 3)
    monkeypatch.setattr(classpath, "MAX_UNPACKED_BYTES", 2**20)
    good = write_jar(tmp_path / "good.jar", {"A.class": {"m()V": 1}})
    (tmp_path / "Cut.class").write_text('{"m')
    (tmp_path / "cut.jar").write_bytes(good.read_bytes()[:-30])
    with (tmp_path / "huge.jar").open("wb") as sparse:
        sparse.truncate(classpath.MAX_FILE_BYTES + 1)
    write_jar(tmp_path / "empty.jar", {"README": ""})
    write_jar(tmp_path / "many.jar", dict.fromkeys("abcd", ""))
    write_jar(tmp_path / "deep.jar", {"A.class": "0" * 2**21})

    def refusal(file, name="mine", **more):
        with pytest.raises(LabError) as refused:
            scripted_lab.call(corpora.add, CorpusRequest(name, [tmp_path / file], **more))
        return str(refused.value)

    assert refusal("Cut.class") == "No class can be read. Cut.class: truncated"
    assert "cut.jar is not a jar" in refusal("cut.jar")
    assert "No such file" in refusal("absent.jar")
    assert "limit of 256 MB" in refusal("huge.jar")
    assert "no method with code in empty.jar" in refusal("empty.jar")
    assert "4 entries; the limit is 3" in refusal("many.jar")
    assert "unpacks to more than the limit of 1 MB" in refusal("deep.jar")
    assert "A has no main method" in refusal("good.jar", mains=["A"])
    assert "cannot name a corpus" in refusal("good.jar", name="a/b")
    assert not scripted_lab.call(corpora.versions, "mine")
