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
    (tmp_path / "token").write_text("hunter2", encoding="utf-16")
    with pytest.raises(LabError, match=r"LAB_TOKEN_FILE: .* is not UTF-8"):
        settings()
    (tmp_path / "token").write_bytes(b"\xef\xbb\xbfhunter2\r\n")
    assert settings().token == "hunter2"
    assert "hunter2" not in repr(settings())


@pytest.mark.parametrize(
    ("variable", "value"),
    [("LAB_CASE_SECONDS", "soon"), ("LAB_LEASE_SECONDS", "inf"), ("LAB_HOME", "~no-such-user/lab")],
)
def test_a_bad_value_names_its_variable(monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    with pytest.raises(LabError, match=variable):
        settings()
