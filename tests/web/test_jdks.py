"""The forms and the API offer the JDKs that the server has."""

import io

import pytest

from lab.service.catalog import builds, corpora
from lab.store.database import transaction
from lab.store.models import Role
from tests.scripted.fixtures import only_sqlite


@pytest.fixture
def asked_for(monkeypatch, app, tmp_path):
    """The JDK of each request. tests/cli/test_jdk_corpora.py sees what becomes of a real one."""
    for name in "jdk/lib/modules", "jdk/bin/java", "absent/bin/java":
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()
    with transaction() as session:
        for name, folder in ("here", tmp_path / "jdk"), ("elsewhere", tmp_path / "absent"):
            builds.register(session, builds.BuildRequest(subject="hotspot", name=name, folder=str(folder)))
    folders = []

    def add(session, request):
        folders.append(request.jdk)
        return corpora.newest_versions(session)[0]

    monkeypatch.setattr(corpora, "add", add)
    return folders


@only_sqlite
def test_a_jdk_is_chosen_by_its_name(asked_for, admin, api, visitor, tmp_path):
    def upload(jdk):
        return {"name": "mine", "classes": (io.BytesIO(b"jar"), "mine.jar"), "jdk": jdk}

    page = admin.get("/upload").text
    assert 'value="here"' in page and "elsewhere" not in page
    assert "add the everyday programs" in admin.get("/corpora").words
    admin.submit("/upload", **upload("here"))
    admin.submit("/upload/everyday", jdk="here")
    assert api.post("/api/corpora", data=upload("here")).status_code == 201
    refused = api.post("/api/corpora", data=upload(str(tmp_path / "jdk")))
    assert refused.status_code == 422 and "It has: here" in refused.text
    assert visitor(Role.SUBMITTER).submit("/upload/everyday", jdk="here", nightly="y").status_code == 403
    assert asked_for == [tmp_path / "jdk"] * 3
