"""schemathesis, against a dashboard that this test starts on loopback."""

import socket
import subprocess
import sys

import pytest

from lab.service.ops import accounts
from tests.servers import running

CONFIGURATION = """
# A request can fit the schema and still be refused, as a diff that does not apply is.
[checks.positive_data_acceptance]
expected-statuses = ["2xx", "404", "422"]

# Names that exist, so that requests get past the look-up.
[[operations]]
include-path-regex = "tolerances"
parameters = { "path.name" = "programs", "path.metric" = "code_size" }

[[operations]]
include-path-regex = "alerts/|/case$|/explanation$|/breakdown$|/kit$"
parameters = { "path.alert_id" = 1, "path.job_id" = 1, "path.run_id" = 1 }
"""
REVOKING = "DELETE /api/tokens/{token_id}"


# PostgreSQL is the stricter about what a query may hold.
@pytest.mark.parametrize("lab_environment", ["postgresql"], indirect=True)
@pytest.mark.slow
def test_the_api_keeps_to_its_document(scripted_lab, tmp_path):
    scripted_lab.compare(flags=["-XX:-ProfileExceptionHandlers"])
    _, secret = scripted_lab.call(
        lambda session: accounts.issue_token(session, accounts.admin(session), "test")
    )
    (tmp_path / "schemathesis.toml").write_text(CONFIGURATION)

    def check(*options):
        document = f"http://127.0.0.1:{listener.getsockname()[1]}/api/openapi.json"
        command = [sys.executable, "-m", "schemathesis.cli", "run", document, *options]
        command += ["--seed=1", "--max-examples=3", "--wait-for-schema=120", "--request-timeout=120"]
        command += ["--suppress-health-check=all", f"--header=Authorization: Bearer {secret}"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    gunicorn = [sys.executable, "-m", "gunicorn", "--config=python:lab.web.gunicorn_config"]
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        running([*gunicorn, f"--bind=fd://{listener.fileno()}"], pass_fds=[listener.fileno()]),
    ):
        # It would revoke its own token, and test nothing but refusals from there on.
        check(f"--exclude-name={REVOKING}")
        assert scripted_lab.call(accounts.owner_of_token, secret)
        check(f"--include-name={REVOKING}", "--phases=fuzzing", "--exclude-checks=positive_data_acceptance")
