"""The lab that LAB_URL and LAB_TOKEN name, through its API."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

import httpx

from lab.errors import LabError
from lab.service.catalog.builds import BuildInfo, BuildRequest
from lab.service.catalog.corpora import CorpusRequest
from lab.service.catalog.repositories import RepositoryInfo, RepositoryRequest
from lab.service.jobs.imports import ImportRequest
from lab.service.jobs.reports import CorpusInfo, Report
from lab.service.jobs.submission import JobRequest
from lab.service.nightly.bisections import BisectRequest
from lab.service.results.shrinks import ShrinkReport, ShrinkRequest
from lab.subjects.corpus import files as any_files
from lab.subjects.corpus import library, programs
from lab.subjects.corpus.classpath import Element, read_element, read_file

# A job outlasts a restart of the dashboard, so waiting for one should too.
PATIENCE_SECONDS = 120
RETRY_SECONDS = 1


class Unreachable(LabError):
    pass


class RemoteLab:
    def __init__(self, url: str, token: str) -> None:
        if not url.startswith(("http://", "https://")):
            raise LabError(f"LAB_URL must start with http:// or https://, and is {url!r}.")
        if not (token.isascii() and token.strip().isprintable()):
            raise LabError("LAB_TOKEN has characters that no token has. Copy it again from the dashboard.")
        self.url = url.strip().rstrip("/")
        self._client = httpx.Client(
            headers={"Authorization": f"Bearer {token.strip()}"},
            limits=httpx.Limits(max_keepalive_connections=0),  # The dashboard may close one at any moment.
        )

    def submit(self, request: JobRequest) -> int:
        return Report.model_validate(
            self._call("POST", "jobs", json=request.model_dump(mode="json", exclude_defaults=True))
        ).job

    def bisect(self, request: BisectRequest) -> int:
        return Report.model_validate(self._call("POST", "bisections", json=request.model_dump())).job

    def report(self, job_id: int) -> Report:
        return Report.model_validate(self._poll(f"jobs/{job_id}"))

    def cancel(self, job_id: int) -> None:
        self._call("POST", f"jobs/{job_id}/cancel")

    def add_corpus(self, request: CorpusRequest, *, nightly: bool) -> CorpusInfo:
        files = [
            *_parts("classes", request.classes, request),
            *_parts("classpath", request.classpath, request),
        ]
        if request.profile:
            files.append(("profile", (request.profile.name, read_file(request.profile))))
        if request.jdk:
            files.append(("library", (f"jdk{library.SUFFIX}", library.read(request.jdk))))
        fields = {
            "name": request.name,
            "mains": " ".join(commands := programs.of_commands(request.mains)),
            "arguments": "\n".join(programs.command(main, its) for main, its in commands.items() if its),
            "osr": request.osr,
            "files": request.files,
            "nightly": nightly,
        }
        return CorpusInfo.model_validate(self._call("POST", "corpora", data=fields, files=files))

    def kit(self, run_id: int, case: str) -> bytes:
        return bytes(self._call("GET", f"runs/{run_id}/kit", params={"case": case}))

    def shrink(self, job_id: int, wanted: ShrinkRequest) -> ShrinkReport:
        return ShrinkReport(**self._call("POST", f"jobs/{job_id}/shrink", json=wanted.model_dump()))

    def shrink_report(self, job_id: int, wanted: ShrinkRequest) -> ShrinkReport:
        return ShrinkReport(**self._poll(f"jobs/{job_id}/shrink", **wanted.model_dump(exclude_none=True)))

    def cancel_shrink(self, job_id: int, wanted: ShrinkRequest) -> ShrinkReport:
        return ShrinkReport(**self._call("POST", f"jobs/{job_id}/shrink/cancel", json=wanted.model_dump()))

    def shrunk_kit(self, job_id: int, wanted: ShrinkRequest) -> bytes:
        return bytes(self._poll(f"jobs/{job_id}/shrink/kit", **wanted.model_dump(exclude_none=True)))

    def builds(self) -> list[BuildInfo]:
        return [*map(BuildInfo.model_validate, self._call("GET", "builds"))]

    def register_build(self, request: BuildRequest) -> None:
        self._call("POST", "builds", json=request.model_dump())

    def remove_build(self, subject: str, name: str) -> None:
        self._call("DELETE", f"builds/{quote(subject, safe='')}/{quote(name, safe='')}")

    def repositories(self) -> list[RepositoryInfo]:
        return [*map(RepositoryInfo.model_validate, self._call("GET", "repositories"))]

    def register_repository(self, request: RepositoryRequest) -> None:
        self._call("POST", "repositories", json=request.model_dump())

    def remove_repository(self, name: str) -> None:
        self._call("DELETE", f"repositories/{quote(name, safe='')}")

    def import_results(self, request: ImportRequest, file_name: str, data: bytes) -> tuple[Report, bool]:
        fields = request.model_dump(exclude_none=True)
        answer = self._call("POST", "imports", data=fields, files={"file": (file_name, data)})
        return Report.model_validate(answer), answer["new"]

    def _poll(self, path: str, **query: str) -> Any:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                return self._call("GET", path, params=query)
            except Unreachable:
                if time.monotonic() > deadline:
                    raise
                time.sleep(RETRY_SECONDS)

    def _call(self, method: str, path: str, **content: Any) -> Any:
        timeout = httpx.Timeout(30 if method == "GET" else 600, connect=10)
        try:
            response = self._client.request(method, f"{self.url}/api/{path}", timeout=timeout, **content)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise Unreachable(f"Cannot reach the lab at {self.url}: {error}.") from None
        status = f"{response.status_code} {response.reason_phrase}"
        if response.is_server_error:
            raise Unreachable(f"The lab at {self.url} answered {status}.")
        if response.status_code == httpx.codes.NO_CONTENT:
            return None
        if response.is_success and response.headers.get("Content-Type") == "application/zip":
            return response.content
        if response.headers.get("Content-Type") != "application/json":
            raise LabError(f"LAB_URL: {self.url} answered {status}, and not as a lab does.")
        answer = response.json()
        if not response.is_success:
            raise LabError(answer.get("message", status))
        return answer


def _parts(field: str, paths: Sequence[Path], of: CorpusRequest) -> list[tuple[str, tuple[str, bytes]]]:
    def read(path: Path) -> Element:
        is_any = of.files and field == "classes"
        return any_files.read(path)[0] if is_any else read_element(path, with_resources=bool(of.jdk))

    return [(field, (it.name.removesuffix(it.suffix) + it.suffix, it.data)) for it in map(read, paths)]
