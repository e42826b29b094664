from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from lab.errors import NotFound
from lab.store.database import check_release, engine, get, lock, migrate, transaction
from lab.store.models import Alert, Base


@pytest.fixture(autouse=True)
def _migrated(lab_environment):
    migrate()


def test_the_migration_builds_what_the_models_declare():
    migrate()
    with engine().connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []
        assert check_release(connection), "the last file's name starts with the last revision"


def test_any_text_and_any_zone_can_be_stored():
    noon = datetime(2030, 6, 1, 12, tzinfo=ZoneInfo("Asia/Tokyo"))
    with transaction() as session:
        session.add(Alert(headline="a\0b\ud800é", set_at=noon))
    with transaction() as session:
        alert = get(session, Alert, 1)
        assert (alert.headline, alert.set_at) == ("a\\0b\\ud800é", noon)
        with pytest.raises(NotFound, match="There is no alert"):
            get(session, Alert, 10**30)


def test_a_lock_loses_no_update():
    def append(_):
        with transaction() as session:
            lock(session, Alert, 1).note += "x"

    with transaction() as session:
        session.add(Alert(headline=""))
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(append, range(20)))
    with transaction() as session:
        assert get(session, Alert, 1).note == "x" * 20
