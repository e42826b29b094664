"""Labs of real processes on loopback, with the scripted compiler, for faults to happen to."""

import itertools
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import pytest
from sqlalchemy import func, select

from lab.cli.remote import RemoteLab
from lab.service.catalog import corpora
from lab.service.jobs import submission
from lab.service.measure import fleet
from lab.service.ops import accounts
from lab.store import database, results
from lab.store.models import Alert, Job
from lab.subjects.source import tree
from tests.processes import arguments, descendants, is_gone
from tests.scripted.fixtures import COMPILER, PROGRAMS, Checkout, ScriptedLab, write_jar
from tests.servers import free_port, postgres_server, redis_server, wait_until

LEASE_SECONDS = 4
# Enough for several shards.
CORPUS = PROGRAMS | {"p/Large.class": {f"m{number}()V": 2500 + number for number in range(5)}}
CASES = 11
CELERY = [sys.executable, "-m", "celery", "--app=workers"]
BEAT = [*CELERY, "beat", "--loglevel=INFO"]

call = ScriptedLab().call


class Member:
    """One of a lab's programs, with a process group, a folder and a log of its own."""

    def __init__(self, name, command, folder, variables):
        self.name, self.command, self.folder, self.variables = name, command, folder, variables
        folder.mkdir()
        self.start()

    def start(self):
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                self.command,
                cwd=self.folder,
                env=os.environ | {"TMPDIR": str(self.folder)} | self.variables,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def compilers(self):
        family = descendants(self.process.pid)
        return [pid for pid in family if arguments(pid)[1:] == ["-P", "-m", "lab.compiler.subject"]]

    def signal_all(self, number):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def kill(self):
        """`kill -9` of its main process alone. All that it started must then end by itself."""
        family = descendants(self.process.pid)
        self.process.kill()
        self.process.wait()
        wait_until(lambda: all(map(is_gone, family)), f"what {self.name} started to end", seconds=60)

    def close(self):
        self.signal_all(signal.SIGKILL)
        self.process.wait()


class Lab:
    """Jobs go in and out through the dashboard's API, as those of `lab compare` do."""

    def __init__(self, folder, stack, variables):
        self.folder, self.stack, self.members = folder, stack, []
        self.port, self.numbers = free_port(), itertools.count()
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        for name in [name for name in os.environ if name.startswith("LAB_")]:  # A benchmark has the shell's.
            patch.delenv(name)
        checkout = Checkout.scripted(folder / "checkout")
        common = {"HOME": folder / "home", "REPOSITORY": checkout.root, "TIMING_SECONDS": 0, "CHECKS": "none"}
        for name, value in (common | {"LEASE_SECONDS": LEASE_SECONDS} | variables).items():
            patch.setenv(f"LAB_{name}", str(value))
        patch.setattr(tree, "INSTALLED", COMPILER)
        database.migrate()
        stack.callback(database.engine().dispose)
        call(corpora.add, corpora.CorpusRequest("faults", [write_jar(folder / "faults.jar", CORPUS)]))
        _, token = call(lambda session: accounts.issue_token(session, accounts.admin(session), "faults"))
        self.api = RemoteLab(f"http://127.0.0.1:{self.port}", token)

    def run(self, name, command, **variables):
        member = Member(name, command, self.folder / f"{name}-{next(self.numbers)}", variables)
        self.stack.callback(member.close)
        self.members.append(member)
        return member

    def wait_until_up(self):
        wait_until(lambda: self.api._call("GET", "health"), "the dashboard", ignoring=[Exception], pause=0.25)
        wait_until(lambda: len(call(fleet.live_workers)) == len(self.workers), "the workers", pause=0.25)

    def submit(self, *flags):
        """A regression, of which neither side has been measured before."""
        both = ["-XX:Misbehave=pause,*", f"-XX:Misbehave=never,{next(self.numbers)}"]
        flags = [*both, "-XX:-ProfileExceptionHandlers", *flags]
        return self.api.submit(submission.JobRequest(corpora=["faults"], flags=flags, base_flags=both))

    def has_ended(self, job):
        return ScriptedLab().report(job).ended

    @contextmanager
    def halfway(self, job):
        """Yield a worker that is in the middle of the job, and stays there because its compiler is paused."""

        def pause_one():
            for worker in self.workers:
                for compiler in worker.compilers():
                    os.kill(compiler, signal.SIGSTOP)
                    time.sleep(0.05)
                    if Path(f"/proc/{compiler}/cwd/pausing").exists():  # Or it may be between two shards.
                        return worker, compiler
                    os.kill(compiler, signal.SIGCONT)
            return None

        wait_until(lambda: ScriptedLab().report(job).progress.done, "some progress")
        worker, compiler = wait_until(pause_one, "a compiler", ignoring=[ProcessLookupError])
        assert not self.has_ended(job)
        yield worker
        with suppress(ProcessLookupError):
            os.kill(compiler, signal.SIGCONT)

    def outcome(self, job):
        """Wait for a job, and return all about it that no fault may change."""
        self.wait_for(job)
        report = self.api.report(job)
        [comparison] = call(lambda session: session.get(Job, job).comparisons)
        alerts = call(lambda session: session.scalar(select(func.count(Alert.id)).filter_by(job_id=job)))
        return {
            "verdict": (report.status, report.verdict, report.headline, report.error),
            "alerts": alerts,
            "counts": (report.cases, report.progress.done),
            "totals": {name: each for name, each in report.metrics.items() if each.kind == "exact"},
            "changes": report.changes,
            "cases": [_exact(run) for run in (comparison.base_id, comparison.candidate_id)],
        }

    def wait_for(self, job):
        wait_until(lambda: self.api.report(job).ended, f"job {job}", pause=0.25)


def _exact(run_id):
    return {
        case: replace(result, metrics=result.metrics | {"compile_time": 0})
        for case, result in call(results.load, run_id).items()
    }


@contextmanager
def team_lab(folder):
    """PostgreSQL, Redis, the dashboard, beat, and two workers that each have their own LAB_HOME."""
    with ExitStack() as stack:
        postgres, redis = stack.enter_context(postgres_server()), stack.enter_context(redis_server())
        lab = Lab(folder, stack, {"DATABASE_URL": postgres.new_database(), "BROKER_URL": redis.url})
        lab.postgres, lab.redis = postgres, redis
        gunicorn = [sys.executable, "-m", "gunicorn", "--config=python:lab.web.gunicorn_config"]
        lab.dashboard = lab.run("dashboard", [*gunicorn, f"--bind=127.0.0.1:{lab.port}"])
        lab.run("beat", BEAT)
        worker = [*CELERY, "worker", "--concurrency=2", "--loglevel=INFO"]
        lab.workers = [
            lab.run(name, [*worker, f"--hostname={name}"], LAB_HOME="home") for name in ("w@one", "w@two")
        ]
        lab.wait_until_up()
        yield lab


@contextmanager
def served_lab(folder):
    with ExitStack() as stack:
        lab = Lab(folder, stack, {})
        serve = [sys.executable, "-m", "lab.cli", "serve", "--no-demo", "--workers=4", f"--port={lab.port}"]
        lab.workers = [lab.run("serve", serve)]
        stack.callback(lab.workers[0].kill)
        lab.wait_until_up()
        yield lab
