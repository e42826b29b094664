"""`lab jit dump --html`, in a real browser."""

import pytest
from playwright.sync_api import expect

from lab.cli.dump_page import Shown, render
from lab.compiler.driver.pipeline import PHASES
from lab.service.catalog.corpora import BUNDLED_JAR

HOSTILE = "</script><img src=x onerror=alert(1)>{{ 7 * 7 }}"


@pytest.fixture
def page(chromium):
    page, faults, requests = chromium.new_page(), [], []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: requests.append(request.url))
    yield page
    assert (faults, requests[1:]) == ([], [])


def test_a_click_follows_a_node_through_every_phase(page, jit, tmp_path):
    assert jit("dump", BUNDLED_JAR, "--method", "*Sorting.*sort*", "--html", tmp_path / "page.html")[0] == 0
    page.goto((tmp_path / "page.html").as_uri())
    main = page.locator("main:visible")
    store = main.locator('[data-phase=AFTER_PARSING] .node:has(b:text-is("StoreI"))').last
    store.click()
    chosen = [main.locator(f"[data-phase={phase}] .chosen b").all_text_contents() for phase in PHASES]
    ideal = [*PHASES].index("MATCHING")
    assert chosen == [["StoreI"]] * ideal + [["storeI"]] * (len(PHASES) - ideal)
    expect(main.locator("g.block.chosen")).to_have_count(1)
    store.click()
    expect(main.locator(".chosen")).to_have_count(0)

    main.locator('[data-phase=FINAL_CODE] .node:has(b:text-is("jmpCon"))').first.click()
    assert main.locator("[data-phase=BEFORE_MACRO_EXPANSION] .chosen b").all_text_contents() == ["CmpI", "If"]

    expect(main.locator("g.block")).to_have_count(main.locator("[data-phase=FINAL_CODE] .block").count())
    main.locator('g.block[data-block="2"]').click()
    expect(main.locator("[data-phase=FINAL_CODE] .chosen")).to_contain_text("B2:")

    page.get_by_label("Case").select_option(index=1)
    main.get_by_text("Disassembly").click()
    expect(main.locator("pre")).to_contain_text("mergesort")


def test_names_stay_text(page, tmp_path):
    phases = {"AFTER_PARSING": f'1 Address === [[ ]] {HOSTILE} !jvms: {HOSTILE}\n"{HOSTILE}\n'}
    shown = Shown(HOSTILE, phases, {"AFTER_PARSING": {1: [1]}}, HOSTILE, {"edges": [], "estimates": [1.0]})
    (tmp_path / "page.html").write_text(render([shown], {"other": HOSTILE}, [HOSTILE]), "utf-8")
    page.goto((tmp_path / "page.html").as_uri())
    expect(page.locator("img")).to_have_count(0)
    expect(page).to_have_title(HOSTILE)
    expect(page.locator(".node")).to_contain_text(HOSTILE)
    page.get_by_label("Case").select_option("other")
    expect(page.locator("main:visible")).to_have_text(f"The compiler bailed out: {HOSTILE}")


def test_bad_requests_are_refused(jit, tmp_path):
    for arguments, message in [
        (["--method", "*", "--html", tmp_path / "a.html"], "at most 50 cases"),
        (["--method", "*.swap*", "--html", tmp_path / "absent/a.html"], "cannot write"),
        (["--method", "*.swap*", "--html", tmp_path / "a.html", "--phase", "MATCHING"], "not both"),
    ]:
        code, _, err = jit("dump", BUNDLED_JAR, *arguments)
        assert code == 2
        assert message in err
    assert not list(tmp_path.iterdir())
