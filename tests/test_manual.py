"""The manual's links lead somewhere, its commands exist, and it names every setting."""

import re
import shlex
from pathlib import Path

from typer.main import get_command

from lab.cli import application
from lab.settings import Settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```.*?^```", flags=re.DOTALL | re.MULTILINE)
COMMAND = re.compile(r"^(?:\$ (?:\w+=\S+ )*| *|.*bin/)lab ([^|\n]+)", flags=re.MULTILINE)


def prose(page):
    return BLOCK.sub("", page.read_text())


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


def unknown_options(line):
    words = shlex.split(line.partition(" -- ")[0], comments=True)
    command = get_command(application(words[0]))
    while hasattr(command, "commands"):
        command = command.commands[words.pop(0)]
    known = {name for parameter in command.params for name in parameter.opts}
    return {word.partition("=")[0] for word in words if word.startswith("--")} - known


def test_every_command_that_is_shown_exists_with_its_options():
    scripts = [block for page in PAGES for block in BLOCK.findall(page.read_text())]
    scripts += [file.read_text() for file in ROOT.glob("examples/github/*.yml")]
    lines = COMMAND.findall("\n".join(scripts))
    assert len(lines) > 30
    assert [line for line in lines if unknown_options(line)] == []
