"""`lab` commands in a process and a clone of their own, against a lab that they reach only over HTTP."""

import json
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from werkzeug.serving import make_server

from lab.cli import remote
from lab.errors import LabError
from lab.service.catalog.builds import BuildRequest
from lab.service.catalog.corpora import CorpusRequest
from lab.service.jobs.imports import ImportRequest
from lab.service.jobs.submission import JobRequest
from lab.service.ops import accounts
from lab.web.app import create_app
from tests.scripted.fixtures import Checkout, only_sqlite, write_jar
from tests.servers import free_port
from tests.subjects.imported.files import lnt2

pytestmark = only_sqlite


@pytest.fixture
def url(scripted_lab):
    server = make_server("127.0.0.1", 0, create_app())
    threading.Thread(target=server.serve_forever).start()
    yield f"http://127.0.0.1:{server.port}"
    server.shutdown()
    server.server_close()


@pytest.fixture
def token(scripted_lab):
    return scripted_lab.call(
        lambda session: accounts.issue_token(session, accounts.admin(session), "test")[1]
    )


@pytest.fixture
def clone(checkout, tmp_path):
    checkout.git("clone", "--quiet", ".", tmp_path / "clone")
    return Checkout(tmp_path / "clone")


@pytest.fixture
def lab(scripted_lab, url, token, clone, tmp_path):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("LAB_")}
    environment |= {"LAB_URL": url, "LAB_TOKEN": token, "LAB_REPOSITORY": str(clone.root)}
    environment["LAB_HOME"] = str(tmp_path / "unused")

    def run(*arguments):
        command = [sys.executable, "-m", "lab.cli", *arguments]
        with ThreadPoolExecutor() as pool:
            running = pool.submit(subprocess.run, command, env=environment, capture_output=True, text=True)
            while not running.done():
                scripted_lab.work()
                time.sleep(0.1)
        assert not (tmp_path / "unused").exists()
        return running.result()

    return run


def test_a_commit_that_was_never_pushed_and_work_on_top_of_it(lab, clone, url):
    clone.git("switch", "--quiet", "--create", "idea")
    clone.edit("EXPANSION = 4", "EXPANSION = 8")
    commit = clone.commit("Make code larger")
    done = lab("compare", "--format", "json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["title"], report["patch"]) == (1, "Make code larger", commit[:10])
    assert "its source was uploaded" in report["notices"][0]
    assert f"Using the lab at {url}" in done.stderr

    clone.edit("EXPANSION = 8", "EXPANSION = 2")
    done = lab("compare", "--worktree", "--format", "json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["verdict"], report["baseline"]) == (0, "improvement", commit[:10])


def test_a_folder_is_uploaded_as_a_corpus(lab, tmp_path):
    (tmp_path / "classes/q").mkdir(parents=True)
    (tmp_path / "classes/q/A.class").write_text(json.dumps({"a()V": 5, "b()V": 5, "c()V": 5}))
    done = lab("corpus", "add", "mine", tmp_path / "classes")
    assert (done.returncode, "3 cases" in done.stdout) == (0, True)


def test_a_revision_that_only_the_lab_knows(lab, checkout):
    checkout.commit("Newer than the clone")
    checkout.git("tag", "newer")
    done = lab("compare", "--rev", "newer", "--format", "json")
    assert json.loads(done.stdout)["title"] == "Newer than the clone"


def test_each_way_to_miss_the_lab_has_its_own_message(url, token):
    for address, secret, message in [
        (url, "lab_wrong", "unknown or has been revoked"),
        (url, "lab_…", "characters that no token has"),
        (f"{url}/jobs", token, "not as a lab does"),
        (url.removeprefix("http://"), token, "must start with http"),
        (f"http://127.0.0.1:{free_port()}", token, "Cannot reach the lab"),
        (f"{url}/", f"{token}\r\n", "There is no job 1"),
    ]:
        with pytest.raises(LabError, match=message):
            remote.RemoteLab(address, secret).cancel(1)


def test_builds_files_and_imports_reach_a_remote_lab(url, token, tmp_path):
    lab = remote.RemoteLab(url, token)
    (tmp_path / "sources").mkdir()
    (tmp_path / "sources/a.c").write_text("int a;")
    assert (
        lab.add_corpus(CorpusRequest("c", [tmp_path / "sources"], files=True), nightly=False).case_count == 1
    )
    lab.register_build(BuildRequest(subject="cc", name="1", command=[sys.executable, "--version"]))
    job = lab.submit(JobRequest(subject="cc", corpora=["c"], flags=["-O2"]))
    assert (lab.report(job).patch, [each.name for each in lab.builds()]) == ("cc/1 -O2", ["1"])
    lab.remove_build("cc", "1")
    assert lab.builds() == []

    results = ImportRequest(subject="suite", rev="1"), "r.json", lnt2({"name": "t", "score": 1})
    assert [lab.import_results(*results)[1] for _ in range(2)] == [True, False]


def test_arguments_reach_a_remote_lab(url, token, tmp_path):
    jar = write_jar(tmp_path / "m.jar", {"p/M.class": {"main()V": 1}, "N.class": {"main()V": 1}})
    request = CorpusRequest("m", [jar], mains=["N", "p.M 1,2 '<b> c' ''"])
    added = remote.RemoteLab(url, token).add_corpus(request, nightly=False)
    assert (added.programs, added.arguments) == (["N", "p/M"], {"p/M": ["1,2", "<b> c", ""]})
    assert "<code>&lt;b&gt; c</code>" in create_app().test_client().get("/corpora/m").text
