"""Every page of a lab on PostgreSQL that has a year of nightlies over 55,000 methods."""

from pathlib import Path
from statistics import median
from urllib.parse import urlencode

from flask import Flask
from sqlalchemy import func, select, text

from benchmarks import nightlies
from benchmarks.harness import empty_lab, row, timed
from lab.analysis.series import recent_detection
from lab.service.nightly import schedules
from lab.service.ops import accounts
from lab.service.results import differences
from lab.store.database import engine, migrate, transaction
from lab.store.models import Job
from lab.store.recent import recent
from lab.web.app import RECENT_BYTES, create_app
from tests.servers import postgres_server

REQUESTS = 5
# These serve files, or need a secret, or a program that a worker has run.
NOT_PAGES = (
    "/api/",
    "/static/",
    "/bootstrap/",
    "/plotly/",
    "/swagger-ui/",
    "/welcome/",
    "/metrics",
    "/jobs/<int:job_id>/diff",
    "/jobs/<int:job_id>/baseline-diff",
    "/jobs/<int:job_id>/compiled",
)


def every_page(scratch: Path) -> None:
    with (
        postgres_server() as server,
        empty_lab(scratch, database_url=server.new_database(), timing_seconds=0, checks="none"),
    ):
        migrate()
        year = nightlies.Year()
        year.fill()
        with transaction() as session:
            schedules.add_to_nightly(session, nightlies.NAME)
            session.execute(text("ANALYZE"))
        measure(year.watched)
        engine().dispose()


def measure(case: str) -> None:
    with transaction() as session:
        size = session.scalars(select(func.pg_database_size(func.current_database()))).one()
        admin = accounts.admin(session)
        secret = accounts.begin_sign_in(session, admin)
    app = create_app()
    for template in app.jinja_env.list_templates():
        app.jinja_env.get_template(template)
    browser = app.test_client()
    with browser.session_transaction() as cookie:
        cookie["sign_in"] = secret
    times, cold = {}, {}
    print(*(f"{each:>10}" for each in ("ms", "first", "CPU ms", "first", "KB")))
    for address in addresses(app, case):
        recent.reset(RECENT_BYTES)
        recent_detection.cache_clear()
        taken, used = [], []
        for _ in range(REQUESTS):
            with timed() as seconds:
                page = browser.get(address, follow_redirects=True)
            assert page.status_code == 200, (address, page.status)
            taken.append(1000 * seconds.wall)
            used.append(1000 * seconds.cpu)
        times[address], cold[address] = median(taken), taken[0]
        figures = (
            f"{each:10.0f}"
            for each in (median(taken), taken[0], median(used), used[0], len(page.data) / 1000)
        )
        print(*figures, address[:70], flush=True)
    pages = [address for address in times if not address.endswith("changes.csv")]  # It holds every change.
    slowest = max(pages, key=times.__getitem__)
    row(f"The slowest of {len(pages)} pages", times[slowest], "ms", most=100, beside=slowest)
    slowest = max(pages, key=cold.__getitem__)
    print(f"  With nothing unpacked yet: {cold[slowest]:.0f} ms, {slowest}")
    row("The database", size / 1e9, "GB", most=2)


def addresses(app: Flask, case: str) -> list[str]:
    """Each route, and the other views of the job that changed the most methods."""
    job = nightlies.SWEEPING_JOB
    with transaction() as session:
        [comparison] = session.get_one(Job, job).comparisons
        [worst] = differences.of(comparison, size=1).items
    values = {"job_id": job, "run_id": comparison.candidate_id, "schedule_id": 1}
    values |= {"name": nightlies.NAME, "corpus": nightlies.NAME}
    special = {
        "results.case": f"/jobs/{job}/case?{urlencode({'name': case})}",
        "shrinks.show": f"/jobs/{job}/shrink?{urlencode({'name': worst.case})}",
        "history.export": f"/history/{nightlies.HISTORY}/{nightlies.NAME}.csv",
        "cases.of_history": f"/history/{nightlies.HISTORY}/{nightlies.NAME}/cases",
        "search.index": "/search?q=buffer",
    }
    routes = [
        special.get(rule.endpoint) or rule.build(values, append_unknown=False)[1]
        for rule in app.url_map.iter_rules()
        if "GET" in rule.methods and not rule.rule.startswith(NOT_PAGES)
    ]
    views = ("page=500", "metric=code_size", "search=buffer", "order=case", "order=change&reverse")
    lists = ("search=buffer", "order=code_size&reverse")
    return [
        *routes,
        f"/jobs/{job + 1}",
        *(f"/jobs/{job}?{view}" for view in views),
        *(f"/jobs/{job}/cases?{view}" for view in lists),
    ]
