"""Real PostgreSQL and Redis servers on loopback, which last as long as a `with` block."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from collections.abc import Callable
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psycopg
import redis
from psycopg import sql

from tests.needs import require


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, what, *, ignoring=(), seconds=120, pause=0.05):
    """Poll `condition` until it returns something true, and return that."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(*ignoring):
            if result := condition():
                return result
        time.sleep(pause)
    raise TimeoutError(f"gave up waiting for {what}")


@contextmanager
def running(command, *, stop=signal.SIGTERM, **options):
    """Run `command` in the background, and end it with the signal `stop` on the way out."""
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.send_signal(stop)
            try:
                process.wait(30)
            finally:
                process.kill()


@contextmanager
def restartable(command, wait, **options):
    """Run a server, and yield `outage`: a block during which it is down, as after a crash."""
    with ExitStack() as server:

        def start():
            server.enter_context(running(command, **options))
            wait()

        @contextmanager
        def outage():
            server.close()
            yield
            start()

        start()
        yield outage


def postgres_program(name):
    """Debian keeps the server's programs off the path."""
    folders = [os.environ["PATH"], *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
    return require(shutil.which(name, path=os.pathsep.join(folders)), "PostgreSQL is not installed")


def redis_program(name):
    return require(shutil.which(name), "Redis is not installed")


@contextmanager
def unprivileged_folder():
    """Yield a scratch folder and the user who owns it. PostgreSQL refuses to run as root."""
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="lab-postgres-") as folder:
        if user:
            shutil.chown(folder, user)
        yield Path(folder), user


@dataclass(frozen=True)
class Postgres:
    port: int
    outage: Callable | None = None

    def execute(self, statement):
        with psycopg.connect(f"postgresql://lab@127.0.0.1:{self.port}/postgres", autocommit=True) as admin:
            return admin.execute(statement)

    def new_database(self):
        """Create an empty database and return its SQLAlchemy URL."""
        url = f"postgresql+psycopg://lab@127.0.0.1:{self.port}/lab_{uuid.uuid4().hex}"
        self._about("CREATE DATABASE {}", url)
        return url

    def copy(self, source_url, target_url):
        self.drop(target_url)
        self._about("CREATE DATABASE {} TEMPLATE {}", target_url, source_url)

    def drop(self, url):
        self._about("DROP DATABASE {} WITH (FORCE)", url)

    def _about(self, statement, *urls):
        self.execute(sql.SQL(statement).format(*(sql.Identifier(url.rpartition("/")[2]) for url in urls)))


@contextmanager
def postgres_server(durable=False):
    initdb, postgres = postgres_program("initdb"), postgres_program("postgres")
    server = Postgres(free_port())
    with unprivileged_folder() as (folder, user):
        place = {"user": user, "cwd": folder, "stdout": subprocess.DEVNULL}
        cluster = ["--username=lab", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"]
        subprocess.run([initdb, "-D", "data", *cluster], check=True, **place)
        options = [f"--port={server.port}", "--listen_addresses=127.0.0.1", "--unix_socket_directories="]
        command = [postgres, "-D", "data", *options, f"--fsync={durable}", "--log_min_messages=panic"]

        def wait():
            wait_until(lambda: server.execute("SELECT 1"), "PostgreSQL", ignoring=[psycopg.OperationalError])

        with restartable(command, wait, stop=signal.SIGQUIT, **place) as outage:
            yield Postgres(server.port, outage)


@dataclass(frozen=True)
class Redis:
    port: int
    outage: Callable | None = None

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def flush(self):
        with redis.Redis.from_url(self.url) as client:
            return client.flushall()


@contextmanager
def redis_server():
    server = Redis(free_port())
    command = [redis_program("redis-server"), "--bind", "127.0.0.1", "--port", str(server.port), "--save", ""]

    def wait():
        wait_until(server.flush, "Redis", ignoring=[redis.ConnectionError])

    with restartable(command, wait, stop=signal.SIGKILL, stdout=subprocess.DEVNULL) as outage:
        yield Redis(server.port, outage)
