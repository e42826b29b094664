"""The manual's links lead somewhere, and it names every setting."""

import re
from pathlib import Path

from lab.settings import Settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def links(page):
    targets = re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", re.sub(r"`[^`]*`", "", prose(page)))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in targets]


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = [
        f"{page.name}: {target.name}#{anchor}"
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_readme_leads_to_every_page():
    assert set(PAGES[1:]) - {target for target, _ in links(PAGES[0])} == set()


def test_every_page_that_the_source_names_exists():
    source = "".join(file.read_text() for file in ROOT.glob("lab/**/*.py"))
    named = set(re.findall(r"docs/[\w-]+\.md", source))
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []


def test_every_setting_is_listed():
    page = (ROOT / "docs/cli.md").read_text()
    assert [name for name in Settings.model_fields if f"`LAB_{name.upper()}`" not in page] == []
