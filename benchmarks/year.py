"""Every page of a lab on PostgreSQL that has a year of nightlies over 55,000 methods."""

from pathlib import Path
from statistics import median
from urllib.parse import urlencode

from flask import Flask
from sqlalchemy import func, select, text

from benchmarks import nightlies
from benchmarks.harness import empty_lab, row, timed
from lab.service.nightly import schedules
from lab.service.ops import accounts
from lab.store.database import engine, migrate, transaction
from lab.web.app import create_app
from tests.servers import postgres_server

REQUESTS = 5
# These serve files, or need a secret.
NOT_PAGES = (
    "/api/",
    "/static/",
    "/bootstrap/",
    "/plotly/",
    "/welcome/",
    "/metrics",
    "/jobs/<int:job_id>/diff",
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
    browser = app.test_client()
    with browser.session_transaction() as cookie:
        cookie["sign_in"] = secret
    times = {}
    for address in addresses(app, case):
        taken = []
        for _ in range(REQUESTS):
            with timed() as seconds:
                page = browser.get(address, follow_redirects=True)
            assert page.status_code == 200, (address, page.status)
            taken.append(1000 * seconds.wall)
        times[address] = median(taken)
        print(f"  {median(taken):5.0f} ms {len(page.data) / 1000:7,.0f} KB  {address[:70]}", flush=True)
    pages = [address for address in times if not address.endswith("changes.csv")]  # It holds every change.
    slowest = max(pages, key=times.__getitem__)
    row(f"The slowest of {len(pages)} pages", times[slowest], "ms", most=300, beside=slowest)
    row("The database", size / 1e9, "GB", most=2)


def addresses(app: Flask, case: str) -> list[str]:
    """Each route, and the other views of the job that changed the most methods."""
    job = nightlies.SWEEPING_JOB
    values = {"job_id": job, "schedule_id": 1, "name": nightlies.NAME, "corpus": nightlies.NAME}
    special = {
        "results.case": f"/jobs/{job}/case?{urlencode({'name': case})}",
        "history.export": f"/history/{nightlies.HISTORY}/{nightlies.NAME}.csv",
    }
    routes = [
        special.get(rule.endpoint) or rule.build(values, append_unknown=False)[1]
        for rule in app.url_map.iter_rules()
        if "GET" in rule.methods and not rule.rule.startswith(NOT_PAGES)
    ]
    views = ("page=500", "metric=code_size", "search=buffer", "order=case", "order=change&reverse")
    return [*routes, f"/jobs/{job + 1}", *(f"/jobs/{job}?{view}" for view in views)]
