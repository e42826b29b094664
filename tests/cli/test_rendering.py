import pytest
from markdown_it import MarkdownIt

from lab.cli import rendering
from tests.scripted.fixtures import only_sqlite

ODD = "p/C.<init>([I)V|`x` <b>*y*</b> [a](b) \x1b[2J"


@pytest.fixture
def report(scripted_lab):
    real = scripted_lab.compare(flags=["-XX:-ProfileExceptionHandlers"], method="*.guarded")
    changes = [real.changes[0].model_copy(update={"case": ODD + "x" * 5000})] * 5000
    return real.model_copy(update={"changes": changes, "change_count": 5000, "notices": [ODD]})


@only_sqlite
def test_names_stay_text_and_a_comment_stays_short(report, capsys):
    comment = rendering.markdown(report)
    assert len(comment) < 65_536
    html = MarkdownIt().enable("table").render(comment)
    assert "<td><code>p/C.&lt;init&gt;([I)V|'x' &lt;b&gt;*y*" in html
    assert not any(tag in html for tag in ("<b>", "<em>", "<a ", "<init>"))

    rendering.print_text(report)
    text = capsys.readouterr().out
    assert "The worst 20 of 5,000 differences (one for each metric that moved in a case):" in text
    assert "[a](b) \\x1b[2J" in text


@only_sqlite
def test_a_comment_links_to_its_job_and_fits_whatever_the_report_holds(report, monkeypatch):
    monkeypatch.setenv("LAB_URL", "https://lab.example/")
    comment = rendering.markdown(report.model_copy(update={"notices": ["|" * 300] * 200}))
    assert len(comment) < 65_536
    assert comment.endswith("The rest does not fit a comment.")
    assert '<a href="https://lab.example/jobs/1">' in MarkdownIt().render(comment[:1000])
