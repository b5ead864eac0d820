"""Reports and inline excerpts in headless Chromium."""

import os
import shutil

import pytest

import musicrules

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
NOTE_STARTS = """
window.starts = [];
const start = OscillatorNode.prototype.start;
OscillatorNode.prototype.start = function (at) {
  starts.push([at, this.frequency.value]);
  start.call(this, at);
};
"""


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or pytest.skip("chromium is not on PATH")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        # Playwright passes --no-sandbox unless told otherwise.
        yield playwright.chromium.launch(
            executable_path=chromium, args=FLAGS, chromium_sandbox=not is_root
        )


@pytest.fixture
def visit(browser):
    """Open a file at a phone's width; an error, a dialog or any other request fails the test."""
    page, faults, requests = browser.new_page(viewport={"width": 375, "height": 700}), [], []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: requests.append(request.url))
    page.add_init_script(NOTE_STARTS)

    def open_file(path):
        page.goto(path.as_uri())
        return page

    yield open_file
    assert faults == []
    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    page.close()


def test_a_marked_note_shows_and_plays(visit, performed, leap_rules, tmp_path):
    page = visit(musicrules.write_report(leap_rules, performed(), tmp_path / "report.html"))
    note = page.locator(".hits .marked[data-id='k9'][data-pass='2']")
    assert note.locator(".notehead").bounding_box()["width"] > 3
    assert note.locator(".ring").is_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    button = page.locator(".hits .play")
    button.click()
    page.locator(".hits .sounding").first.wait_for()  # so the audio clock is running
    (first, frequency), (second, _), *_ = page.evaluate("starts")
    assert (second - first, frequency) == pytest.approx((0.6, 261.63), abs=0.01)
    button.click()
    assert button.inner_text() == "Play"
    assert page.locator(".sounding").count() == 0


def test_a_title_that_is_a_script_shows_as_text(visit, tunes, metre_rules, tmp_path):
    page = visit(musicrules.write_report(metre_rules, tunes, tmp_path / "report.html"))
    assert page.get_by_text("<script>alert(1)</script>").first.is_visible()
    assert (
        page.evaluate("[...document.images].map((image) => image.naturalWidth > 0)") == [True] * 3
    )
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_inline_excerpts_play_one_at_a_time(visit, tunes, tmp_path):
    cells = "".join(musicrules.excerpt(tunes.iloc[row])._repr_html_() for row in (0, 1))
    (tmp_path / "cells.html").write_text(f"<meta charset='utf-8'>{cells}", "utf-8")
    buttons = visit(tmp_path / "cells.html").locator("button")
    buttons.first.click()
    buttons.last.click()
    assert buttons.all_inner_texts() == ["Play", "Stop"]
