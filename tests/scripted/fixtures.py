"""A lab whose compiler is the scripted one, in a git repository of its own."""

import json
import os
import shutil
import subprocess
import zipfile
from dataclasses import dataclass
from pathlib import Path

import pytest

from lab.service import corpora, jobs, reports, startup
from lab.service.work import work_once
from lab.store.database import engine, transaction
from lab.subjects import source

COMPILER = Path(__file__).parent / "compiler"
PROGRAMS = {
    "p/Main.class": {"main()V": 30, "guarded(I)I": 50, "loop([I)V": 80},
    "p/Main.expected": "hello\n",
    "p/Util.class": {"small()V": 2, "large()V": 400},
}
CASES = 7  # Five methods, one loop entry and one program.

only_sqlite = pytest.mark.parametrize("lab_environment", ["sqlite"], indirect=True)


def write_jar(path, entries):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as jar:
        for name, content in entries.items():
            jar.writestr(name, json.dumps(content) if isinstance(content, dict) else content)
    return path


@dataclass(frozen=True)
class Checkout:
    root: Path

    @classmethod
    def scripted(cls, root):
        shutil.copytree(COMPILER, root / "lab/compiler", ignore=shutil.ignore_patterns("__pycache__"))
        (root / "README.md").write_text("A compiler.\n")
        checkout = cls(root)
        checkout.git("init", "--quiet", "--initial-branch=main")
        checkout.commit("Write a compiler")
        return checkout

    def git(self, *arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        alone = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull}
        return subprocess.check_output(["git", *identity, *arguments], cwd=self.root, env=alone, text=True)

    def edit(self, old, new, file="tuning.py"):
        path = self.root / "lab/compiler" / file
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def diff(self, old, new, file="tuning.py"):
        """That edit as a diff. The checkout is left as it was."""
        self.edit(old, new, file)
        diff = self.git("diff")
        self.git("checkout", "--quiet", ".")
        return diff

    def commit(self, message):
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD").strip()


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    checkout = Checkout.scripted(tmp_path / "checkout")
    monkeypatch.setenv("LAB_REPOSITORY", str(checkout.root))
    return checkout


@pytest.fixture
def real_checkout(checkout):
    """The real compiler as it is on disk, committed, so that a test does not depend on what has been."""
    shutil.rmtree(checkout.root / "lab")
    source.Source.installed().write(checkout.root)
    checkout.commit("Take the real compiler")
    return checkout


class ScriptedLab:
    """Works in this process. tests/workers and tests/cli use real Celery workers."""

    def submit(self, **request):
        with transaction() as session:
            return jobs.submit(session, jobs.JobRequest(**request)).id

    def work(self):
        """Do every shard, and return how many there were."""
        return sum(iter(lambda: work_once("test"), False))

    def report(self, job_id):
        with transaction() as session:
            return reports.report(session, job_id)

    def compare(self, **request):
        job_id = self.submit(**request)
        self.work()
        return self.report(job_id)

    def call(self, function, *arguments, **options):
        """Call a service function in a transaction of its own."""
        with transaction() as session:
            return function(session, *arguments, **options)


@pytest.fixture
def scripted_lab(lab_environment, checkout, tmp_path, monkeypatch):
    monkeypatch.setattr(source, "INSTALLED", COMPILER)
    monkeypatch.setattr(corpora, "BUNDLED_JAR", write_jar(tmp_path / "programs.jar", PROGRAMS))
    startup.prepare()
    database = engine()
    yield ScriptedLab()
    database.dispose()
