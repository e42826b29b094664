import pytest

from lab.errors import LabError
from lab.settings import settings


def test_the_embedded_lab_lives_in_its_home(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LAB_HOME", "state")
    monkeypatch.setenv("LAB_DATABASE_URL", "")
    assert settings().database_url == f"sqlite:///{tmp_path}/state/lab.sqlite"


def test_a_secret_can_come_from_a_file_and_is_never_shown(monkeypatch, tmp_path):
    monkeypatch.setenv("LAB_TOKEN_FILE", str(tmp_path / "token"))
    with pytest.raises(LabError, match="LAB_TOKEN_FILE: cannot read"):
        settings()
    (tmp_path / "token").write_bytes(b"\xef\xbb\xbfhunter2\r\n")
    assert settings().token == "hunter2"
    assert "hunter2" not in repr(settings())


def test_a_bad_value_names_its_variable(monkeypatch):
    monkeypatch.setenv("LAB_CASE_SECONDS", "soon")
    with pytest.raises(LabError, match="LAB_CASE_SECONDS"):
        settings()
