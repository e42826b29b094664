"""Histories and diffs on which the obvious answer is wrong."""

import pytest

from lab.errors import LabError
from lab.service.catalog import corpora, repositories
from lab.service.nightly import bisections, nights, schedules
from lab.service.triage import alerts
from lab.subjects.source.git import Repository
from lab.subjects.source.uncommitted import uncommitted_diff
from tests.from_git.conftest import CONFIG, Tiny, register
from tests.scripted.fixtures import only_sqlite

pytestmark = only_sqlite
TINY = {"subject": "tiny", "corpora": ["sums"]}


def bisected(lab, good, bad="HEAD"):
    job = lab.call(bisections.submit, bisections.BisectRequest(**TINY, good=good, bad=bad)).id
    lab.work()
    nights.follow_up()
    lab.work()
    return lab.report(job).bisection


def test_a_commit_that_is_reverted_after_the_next_bad_one_is_not_named(scripted_lab, tiny):
    tiny.write("Pad", first=100)
    culprit = tiny.write("Pad again", second=100)
    tiny.write("Take the first back", first=None)
    assert bisected(scripted_lab, "HEAD~3").culprits == [culprit]


def test_the_revert_of_a_change_without_lines_is_seen(scripted_lab, tiny):
    tiny.edit('echo "Making cc"', "[ ! -e marker ] || echo 100 > padding/marker.txt", "make.sh")
    good = tiny.commit("Heed a marker")
    (tiny.root / "marker").touch()
    tiny.commit("Mark")
    for number in range(5):
        tiny.write("Say nothing", **{f"quiet{number}": 0})
    (tiny.root / "marker").unlink()
    tiny.commit("Take the mark back")
    culprit = tiny.write("Pad", more=100)
    assert bisected(scripted_lab, good).culprits == [culprit]


@pytest.mark.parametrize("broken", ["fork", "tip"])
@pytest.mark.slow
def test_a_merge_is_not_blamed_because_an_end_of_its_branch_does_not_build(scripted_lab, tiny, broken):
    good = tiny.write("Say nothing", quiet=0)
    tiny.write("The fork", broken="(" if broken == "fork" else 0)
    tiny.git("switch", "--quiet", "--create", "topic")
    tiny.write("Begin", broken=0, begun=0)
    culprit = tiny.write("Pad", more=100)
    tiny.write("The tip", last="(" if broken == "tip" else 0)
    tiny.git("switch", "--quiet", "develop")
    tiny.write("Go on", broken=0, other=0)
    tiny.git("merge", "--quiet", "--no-commit", "topic")
    tiny.write("Merge", last=0)
    assert bisected(scripted_lab, good).culprits == [culprit]


def test_a_branch_is_bisected_from_where_it_left_the_baseline(scripted_lab, tiny):
    tiny.git("branch", "idle")
    tiny.git("switch", "--quiet", "--create", "topic")
    culprit = tiny.write("Pad", more=100)
    tiny.write("Say nothing", quiet=0)
    tiny.git("switch", "--quiet", "develop")
    tiny.write("Gain a little", gain=-10)
    assert bisected(scripted_lab, "develop", "topic").culprits == [culprit]
    tiny.git("switch", "--quiet", "idle")
    tiny.write("Say nothing", quiet=0)
    found = bisected(scripted_lab, "develop", "idle")
    assert (found.culprits, "has the loss already" in found.cause) == ([], True)


def test_a_job_whose_repository_was_removed_is_refused_a_bisection(scripted_lab, tiny):
    tiny.write("Pad", more=100)
    job = scripted_lab.compare(**TINY).job
    scripted_lab.call(repositories.remove, "tiny")
    with pytest.raises(LabError, match="has been removed"):
        scripted_lab.call(bisections.request, job)


def test_the_functions_of_a_file_that_comes_back_are_compared_with_their_last_good_sizes(scripted_lab, tiny):
    def night():
        job = scripted_lab.call(schedules.run_now, 2).id
        scripted_lab.work()
        return scripted_lab.report(job)

    scripted_lab.call(schedules.save, schedules.ScheduleRequest(name="tiny", cron="0 2 * * *", **TINY))
    night()
    tiny.edit("NF != 2", "NF != 2 || NR == 2")
    tiny.commit("Refuse a second function")
    night()
    tiny.edit("NF != 2 || NR == 2", "NF != 2")
    tiny.edit('" padding "', '" padding * NR "')
    tiny.commit("Take it again, at twice the size")
    back = night()
    worse = [row.case for row in back.changes if row.verdict == "regression" and row.metric == "code_size"]
    assert (worse, back.cases.only_candidate) == (["answer in deep/a.tiny"], 0)
    assert scripted_lab.call(alerts.unresolved)[0].job_id == back.job


def test_diffs_without_prefixes_or_carriage_returns_give_the_files_that_were_meant(scripted_lab, tiny):
    (tiny.root / "notes").write_bytes(b"one\r\ntwo\r\n")
    tiny.edit("cat padding/*.txt", "cat padding/*.txt new/*.txt", "make.sh")
    tiny.edit('echo "Making cc"', "[ $(wc -c < notes) = 10 ]", "make.sh")
    tiny.commit("Read more")
    crlf = "diff --git notes notes\n--- notes\n+++ notes\n@@ -1,2 +1,2 @@\n one\n-two\n+six\n"
    new = "diff --git new/n.txt new/n.txt\nnew file mode 100644\n"
    new += "--- /dev/null\n+++ new/n.txt\n@@ -0,0 +1 @@\n+99\n"
    assert [scripted_lab.compare(**TINY, diff=it).verdict for it in (new, crlf + new)] == ["regression"] * 2


def test_a_new_file_in_a_submodule_is_not_passed_over(tiny, tmp_path):
    (inner := Tiny(tmp_path / "inner")).root.mkdir()
    inner.git("init", "--quiet")
    inner.commit("Begin")
    tiny.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", "../inner", "lib")
    commit = tiny.commit("Add a library")
    (tiny.root / "lib/new").write_text("1\n")
    with pytest.raises(LabError, match="lib/new is new in a submodule"):
        uncommitted_diff(Repository(tiny.root), commit, ".")


def test_a_branch_called_trunk_is_not_the_default_where_the_remote_names_another(scripted_lab, tiny):
    fork = tiny.write("Say nothing", quiet=0)
    tiny.git("switch", "--quiet", "--create", "trunk")
    tiny.write("Pad", more=100)
    tiny.write("Say nothing again", still=0)
    tiny.git("switch", "--quiet", "develop")
    register(scripted_lab, f"file://{tiny.root}")
    assert scripted_lab.compare(**TINY, rev="trunk").baseline == f"tiny/{fork[:10]}"


def test_a_build_that_is_killed_is_tried_again(scripted_lab, tiny, caplog):
    register(scripted_lab, tiny.root, CONFIG.replace("./make.sh", "kill -9 $$"))
    tiny.write("Pad", more=100)
    assert not scripted_lab.compare(**TINY).ended
    assert "the machine failed: the build was killed" in caplog.text


def test_a_corpus_has_the_files_behind_its_links(scripted_lab, tmp_path):
    (tmp_path / "real").mkdir()
    (tmp_path / "real/h.h").touch()
    (folder := tmp_path / "linked").mkdir()
    (folder / "include").symlink_to("../real")
    (tmp_path / "real/back").symlink_to(folder)
    corpus = scripted_lab.call(corpora.add, corpora.CorpusRequest("linked", [folder], files=True))
    assert corpus.case_count == 1
