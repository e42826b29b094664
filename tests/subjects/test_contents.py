from lab.subjects.contents import content_of


def test_a_link_that_leads_to_another_folder_changes_a_build(tmp_path, monkeypatch):
    monkeypatch.setenv("LAB_HOME", str(tmp_path / "home"))
    seen = []
    for version in ("v1", "v2"):
        (tmp_path / "tools" / version).mkdir(parents=True)
    for version in ("v1", "v2", "v1"):
        (link := tmp_path / "tools/current").unlink(missing_ok=True)
        link.symlink_to(version)
        seen.append(content_of(tmp_path / "tools"))
    assert seen[0] == seen[2] != seen[1]
