"""docker-compose.yml without a Docker engine.

Docker Compose itself parses the file. Then each service's own command, environment and health check run as
local processes, with a folder for each volume and a free port for each port. No image is built.
"""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest

from lab.settings import Settings
from tests.needs import require
from tests.servers import free_port, postgres_program, redis_program, running, unprivileged_folder, wait_until

ROOT = Path(__file__).parents[2]


def parsed(**variables):
    program = require(shutil.which("docker-compose"), "docker-compose is not installed")
    version = subprocess.check_output([program, "version", "--short"], text=True)
    require(not version.startswith("1."), "docker-compose is older than version 2")
    command = [program, "--env-file", os.devnull, "config", "--format=json"]
    return json.loads(subprocess.check_output(command, cwd=ROOT, env=os.environ | variables))["services"]


@pytest.fixture(scope="module")
def services():
    return parsed()


class LocalCompose:
    def __init__(self, services, folder, checkout, stack):
        self.services, self.folder, self.checkout, self.stack = services, folder, checkout, stack
        self.ports = {port: str(free_port()) for port in ("5432", "6379", "8000")}
        self.logs = {}
        self.met = {}

    def up(self, name):
        service = self.services[name]
        for other, need in service.get("depends_on", {}).items():
            if other not in self.met:
                self.up(other)
            assert self.met[other] == need["condition"]
        if name == "postgres":
            self._act_as_the_postgres_image()
        elif service.get("restart", "no") == "no":
            self.logs[name] = subprocess.check_output(**self._process(name, service["command"]), text=True)
            self.met[name] = "service_completed_successfully"
        else:
            process = self._process(name, service["command"])
            self.stack.enter_context(running(process.pop("args"), **process))
        if check := service.get("healthcheck"):
            kind, *words = check["test"]
            process = self._process(name, ["sh", "-c", *words] if kind == "CMD-SHELL" else words)
            wait_until(lambda: subprocess.run(**process, capture_output=True).returncode == 0, name, pause=2)
            self.met[name] = "service_healthy"

    def _process(self, name, command):
        programs = [
            Path(sys.executable).parent,
            Path(postgres_program("pg_isready")).parent,
            os.environ["PATH"],
        ]
        variables = self.services[name].get("environment", {})
        return {
            "args": [self._local(name, word) for word in command],
            "env": {"PATH": os.pathsep.join(map(str, programs))}
            | {k: self._local(name, v) for k, v in variables.items()},
            "cwd": self._container(name),
        }

    def _container(self, name):
        """A folder that stands for the service's root, with links to what it mounts and to nothing else."""
        root = self.folder / name
        if not root.exists():
            (root / "opt").mkdir(parents=True)
            (root / "opt/scripts").symlink_to(ROOT / "scripts")
            for mount in self.services[name].get("volumes", []):
                source = (
                    self.checkout
                    if mount["source"] == str(ROOT)
                    else self.folder / "volumes" / mount["source"]
                )
                source.mkdir(parents=True, exist_ok=True)
                target = root / mount["target"].lstrip("/")
                target.parent.mkdir(parents=True, exist_ok=True)
                target.symlink_to(source)
        return root

    def _local(self, name, text):
        text = re.sub(
            r"\b(postgres|redis|localhost|0\.0\.0\.0):(?=\d)", "127.0.0.1:", text.replace("$$", "$")
        )
        text = re.sub(r"\b(5432|6379|8000)\b", lambda port: self.ports[port[1]], text)
        return re.sub(r"(?:^|(?<= ))(?=/\w)", str(self._container(name)), text)

    def _act_as_the_postgres_image(self):
        """As its documentation says: a user with that password, and a database of the user's name."""
        variables = self._process("postgres", [])["env"]
        user, port = variables["POSTGRES_USER"], self.ports["5432"]
        folder, owner = self.stack.enter_context(unprivileged_folder())
        shutil.copy(variables["POSTGRES_PASSWORD_FILE"], folder / "password")
        place = {"user": owner, "cwd": folder, "stdout": subprocess.DEVNULL}
        cluster = [
            f"--username={user}",
            "--pwfile=password",
            "--auth=scram-sha-256",
            "--encoding=UTF8",
            "--no-locale",
        ]
        subprocess.run([postgres_program("initdb"), "-D", "data", "--no-sync", *cluster], check=True, **place)
        server = postgres_program("postgres")
        create = f"CREATE DATABASE {user}".encode()
        subprocess.run([server, "--single", "-D", "data", "postgres"], input=create, check=True, **place)
        options = [
            f"--port={port}",
            "--listen_addresses=127.0.0.1",
            "--unix_socket_directories=",
            "--fsync=off",
        ]
        self.stack.enter_context(running([server, "-D", "data", *options], stop=signal.SIGQUIT, **place))


def form_sent(browser, url, **fields):
    token = re.search(r'name="csrf_token"[^>]* value="([^"]+)"', browser.get(url).text)[1]
    return browser.post(url, data={"csrf_token": token, **fields}).text


def test_only_the_dashboard_is_published_and_only_it_has_its_secret(services):
    published = [(name, port["host_ip"]) for name, each in services.items() for port in each.get("ports", [])]
    assert published == [("web", "127.0.0.1")]
    mounts = [(name, mount) for name, each in services.items() for mount in each.get("volumes", [])]
    assert {name for name, mount in mounts if mount["source"] == "web-secrets"} == {"secrets", "web"}
    assert {name for name, mount in mounts if not mount.get("read_only")} == {"secrets", "postgres"}


def test_every_setting_is_passed_on():
    fixed = {"home", "database_url", "broker_url", "repository", "secret_key"}
    of_clients = {"token"}
    names = [f"LAB_{name.upper()}" for name in Settings.model_fields.keys() - fixed - of_clients]
    readers = {"FORWARDED_ALLOW_IPS": {"web"}, "LAB_ANONYMOUS_READING": {"web"}, "LAB_NOTIFY_URLS": {"beat"}}
    wanted = {name: {"migrate", "web", "worker", "beat"} for name in names} | readers
    services = parsed(**dict.fromkeys(wanted, "chosen"))
    for name, expected in wanted.items():
        given = {
            it for it, service in services.items() if service.get("environment", {}).get(name) == "chosen"
        }
        assert given == expected, name


def test_the_services_start_and_measure_a_job(services, real_checkout, small_jar, tmp_path):
    redis_program("redis-server")
    require(shutil.which("curl"), "curl is not installed")
    with ExitStack() as stack:
        compose = LocalCompose(services, tmp_path, real_checkout.root, stack)
        # Here Redis shares the machine's network, so it is kept to loopback.
        services["redis"]["command"] += ["--bind", "127.0.0.1"]
        compose.up("web")
        secrets = {path: path.read_text() for path in tmp_path.glob("volumes/*-secrets/*")}
        compose.up("secrets")
        assert secrets == {path: path.read_text() for path in secrets}

        link = re.search(r"http://\S+", compose.logs["migrate"])[0]
        browser = stack.enter_context(httpx.Client(base_url=link.partition("/welcome")[0], timeout=120))
        form_sent(browser, link, password="correct horse")
        copied = dict(re.findall(r"export (\w+)=([^\s<]+)", form_sent(browser, "/tokens", name="test")))
        browser.headers["Authorization"] = f"Bearer {copied['LAB_TOKEN']}"
        demo = browser.get("/api/jobs?history=demo").json()["items"]
        assert {browser.post(f"/api/jobs/{job['id']}/cancel").json()["status"] for job in demo} == {
            "cancelled"
        }

        compose.up("beat")
        compose.up("worker")
        assert set(compose.met) == set(services) - {"beat"}

        def lab(*arguments):
            environment = os.environ | copied | {"LAB_REPOSITORY": str(real_checkout.root)}
            command = [sys.executable, "-m", "lab.cli", *arguments]
            return subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, timeout=600)

        assert lab("corpus", "add", "mine", small_jar).returncode == 0
        compared = lab("compare", "--corpus=mine", "--flag=-XX:-ProfileExceptionHandlers")
        assert (compared.returncode, "pruning rate" in compared.stdout) == (1, True)
        wait_until(lambda: browser.get("/api/status").json()["last_beat"], "a beat")
