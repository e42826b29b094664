"""Run in the release's own tree: imports each line of its input, and prints the CPU seconds that it took."""

import sys
import time

from lab.service import imports  # type: ignore[attr-defined]
from lab.store.database import migrate, transaction
from lab.web.app import create_app

migrate()
create_app()
for number, report in enumerate(sys.stdin.buffer):
    request, start = imports.ImportRequest(subject="other", rev=str(number)), time.process_time()
    with transaction() as session:
        imports.store(session, request, "report.json", report)
    print(time.process_time() - start, flush=True)
