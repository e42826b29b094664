"""A lab whose compiler is the scripted one, in a git repository of its own."""

import json
import os
import shutil
import subprocess
import zipfile
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from unittest import mock

import pytest

from lab.service.catalog import corpora, patches, subjects
from lab.service.jobs import reports, submission
from lab.service.measure.stages import timing
from lab.service.ops import startup
from lab.service.ops.worker import work_once
from lab.store.database import engine, migrate, transaction
from lab.store.models import Job, JobKind, Priority
from lab.subjects.kinds import jit
from lab.subjects.source import tree
from tests.scripted.rules import rules_of_the_service

COMPILER = Path(__file__).parent / "compiler"
PROGRAMS = {
    "p/Main.class": {"main()V": 30, "guarded(I)I": 50, "loop([I)V": 80},
    "p/Main.expected": "hello\n",
    "p/Util.class": {"small()V": 2, "large()V": 400},
}
CASES = 7  # Five methods, one loop entry and one program.
OFFERS = [jit.NATIVE, jit.INTERPRETED]

only_sqlite = pytest.mark.parametrize("lab_environment", ["sqlite"], indirect=True)
only_postgresql = pytest.mark.parametrize("lab_environment", ["postgresql"], indirect=True)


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


@pytest.fixture(scope="session")
def installed_compiler(tmp_path_factory):
    """The real one with its bytecode, as a lab's cache holds it."""
    source = tree.Source.installed()
    jit.install(source, root := tmp_path_factory.mktemp("installed") / source.hash)
    return root


@pytest.fixture
def real_checkout(checkout, installed_compiler, tmp_path):
    """The real compiler as it is on disk, committed, so that a test does not depend on what has been."""
    shutil.copytree(installed_compiler, tmp_path / "home/cache" / installed_compiler.name)
    shutil.rmtree(checkout.root / "lab")
    tree.Source.installed().write(checkout.root)
    checkout.commit("Take the real compiler")
    return checkout


class ScriptedLab:
    """Works in this process. tests/workers and tests/cli use real Celery workers."""

    def submit(self, **request):
        with transaction() as session:
            return submission.submit(session, submission.JobRequest(**request)).id

    def submit_like_a_night(self, flags, history=None):
        """At a schedule's priority, against the same compiler with no flags."""
        subject_id, kind = subjects.open_kind("jit")
        head = kind.resolve("HEAD")
        drafts = kind.with_flags(head, flags), head
        with transaction() as session:
            patch, baseline = (patches.store(session, subject_id, draft) for draft in drafts)
            job = Job(
                kind=JobKind.TRIAL,
                title="",
                patch=patch,
                baseline=baseline,
                priority=Priority.SCHEDULE,
                history=history,
            )
            return submission.measure(session, job, [corpora.latest(session, corpora.BUNDLED)]).id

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
def quick_pairs(monkeypatch):
    """All pairs of a shard share two processes. Fresh ones would make up the same times, and take seconds."""
    judge, stopwatch_of, running = timing.Timing.judge, timing.stopwatch_of, ExitStack()

    def kept(*arguments):
        stopwatch = stopwatch_of(*arguments)
        running.enter_context(stopwatch.keeping_its_subjects())
        return stopwatch

    def judge_quickly(stage, attempt):
        with running, mock.patch.object(timing, "stopwatch_of", kept):
            return judge(stage, attempt)

    monkeypatch.setattr(timing.Timing, "judge", judge_quickly)


@pytest.fixture(scope="session")
def model_lab(request, tmp_path_factory):
    """Gives the home and the database of a lab with the scripted corpus. To copy it beats a first start."""

    @cache
    def make(is_embedded):
        home = tmp_path_factory.mktemp("model")
        url = f"sqlite:///{home}/lab.sqlite"
        if not is_embedded:
            url = request.getfixturevalue("postgres").new_database()
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("LAB_HOME", str(home))
            patch.setenv("LAB_DATABASE_URL", url)
            patch.setattr(tree, "INSTALLED", COMPILER)
            patch.setattr(corpora, "BUNDLED_JAR", write_jar(home / "programs.jar", PROGRAMS))
            migrate()
            ScriptedLab().call(corpora.add_bundled)
            engine().dispose()
        return home, url

    return make


@pytest.fixture
def migrated_lab(lab_environment, model_lab, request):
    """Its home."""
    url = lab_environment["LAB_DATABASE_URL"]
    model, model_url = model_lab(is_embedded := url.startswith("sqlite"))
    if not is_embedded:
        request.getfixturevalue("postgres").copy(model_url, url)
    return shutil.copytree(model, Path(lab_environment["LAB_HOME"]), dirs_exist_ok=True)


@pytest.fixture
def scripted_lab(migrated_lab, checkout, monkeypatch):
    monkeypatch.setattr(tree, "INSTALLED", COMPILER)
    # A process that makes its bytecode would cost more than that saves.
    monkeypatch.setattr(jit, "install", lambda source, root, _earlier: source.write(root))
    monkeypatch.setattr(corpora, "BUNDLED_JAR", migrated_lab / "programs.jar")
    database = engine()
    with rules_of_the_service(database):
        startup.prepare()
        yield ScriptedLab()
    database.dispose()
