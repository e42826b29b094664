"""A corpus stores a JDK's class library, and jobs run on it."""

import shutil
import zipfile
from dataclasses import replace

import pytest
from sqlalchemy import func, select

from lab.service.catalog import corpora
from lab.service.measure import workloads
from lab.store.database import transaction
from lab.store.models import Blob
from lab.subjects.kinds import jit
from lab.subjects.protocol.conversation import Conversation, SubjectUnusable
from lab.subjects.source.tree import Source
from tests.java import compile_java
from tests.jdks import default_jdk
from tests.scripted.fixtures import only_sqlite

TALLY = """
import java.util.*;
public class Tally {
    static int distinct(String text) { return new HashSet<>(Arrays.asList(text.split(" "))).size(); }
    public static void main(String[] args) throws Exception {
        System.out.write(Tally.class.getResourceAsStream("title.txt").readAllBytes());
        Map<Integer, Integer> counts = new HashMap<>();
        for (int i = 0; i < 900; i++) counts.merge(i % 3, 1, Integer::sum);
        System.out.println(counts);
    }
}
"""
PRINTED = "Counts: {0=300, 1=300, 2=300}\n"


@only_sqlite
def test_the_library_is_stored_once_and_serves_a_worker_with_no_jdk(command, tmp_path):
    jdk, classes = tmp_path / "jdk", shutil.copytree(compile_java(TALLY), tmp_path / "classes")
    (classes / "title.txt").write_text("Counts: ")
    (jdk / "lib").mkdir(parents=True)
    (jdk / "lib/modules").symlink_to(default_jdk().home / "lib/modules")
    for name in "one", "two":
        assert command("corpus", "add", name, classes, "--main", "Tally", "--jdk", jdk)[0] == 0
    shutil.rmtree(jdk)
    with transaction() as session:
        corpus = corpora.latest(session, "two")
        assert session.scalar(select(func.count()).where(func.length(Blob.data) > 5_000_000)) == 1
    workload = replace(workloads.classes_of(corpus), programs=["Tally"])

    source = Source.installed()
    with Conversation(jit.installed(source.hash, lambda: source), workload) as subject:
        assert b"java/util/HashMap.merge" in subject.profile("Tally")
        result = subject.measure("Tally")
        assert result.output == PRINTED
        assert any(it["method"].startswith("java/util/HashMap.merge") for it in result.observed)
        invented = subject.invent(case := "Tally.distinct(Ljava/lang/String;)I", patience=5)
        called = subject.call(case, invented.calls, patience=5)
        assert called.entered and called.outcomes == invented.outcomes != []

    name = "subject.py"
    older = Source(source.files | {name: source.files[name].replace(b', "library"', b"")})
    refused = pytest.raises(SubjectUnusable, match="JDK's class library, and this compiler cannot load one")
    with Conversation(jit.installed(older.hash, lambda: older), workload) as subject, refused:
        subject.measure("Tally")


@only_sqlite
def test_what_is_no_jdk_is_refused(command, tmp_path):
    classes = compile_java(TALLY)
    (tmp_path / "damaged/lib").mkdir(parents=True)
    (tmp_path / "damaged/lib/modules").write_bytes(bytes(100))
    zipfile.ZipFile(tmp_path / "empty.zip", "w").close()
    for jdk, cause in ("absent", "no lib/modules"), ("damaged", "jimage"), ("empty.zip", "no java.base"):
        exit_code, _, error = command("corpus", "add", "one", classes, "--jdk", tmp_path / jdk)
        assert exit_code == 2 and cause in error
