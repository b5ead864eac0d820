"""Reports and inline excerpts in headless Chromium."""

import csv
import os
import re
import shutil

import mido
import pandas as pd
import pytest
from lxml import etree

import musicrules
from musicrules.learn import Rule, RuleSet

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


@pytest.fixture(params=[1280, 375], ids=["desktop", "phone"])
def visit(browser, request):
    """Open a file; an error, a dialog, any other request or too wide a page fails the test."""
    size, faults, requests = {"width": request.param, "height": 700}, [], []
    page = browser.new_page(viewport=size, has_touch=request.param < 600)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: requests.append(request.url))
    page.add_init_script(NOTE_STARTS)

    opened = []

    def open_file(path):
        page.goto(path.as_uri())
        opened.append(path.as_uri())
        return page

    yield open_file
    assert faults == []
    assert [url for url in requests if not url.startswith(("data:", "blob:"))] == opened
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    page.close()


def test_a_marked_note_shows_and_plays(visit, performed, leap_rules, tmp_path):
    page = visit(musicrules.write_report(leap_rules, performed(), tmp_path / "report.html"))
    note = page.locator(".hits .marked[data-id='k9'][data-pass='2']")
    assert note.locator(".notehead").bounding_box()["width"] > 3
    assert note.locator(".ring").is_visible()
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


def test_inline_excerpts_play_one_at_a_time(visit, tunes, tmp_path):
    cells = "".join(musicrules.excerpt(tunes.iloc[row])._repr_html_() for row in (0, 1))
    (tmp_path / "cells.html").write_text(f"<meta charset='utf-8'>{cells}", "utf-8")
    buttons = visit(tmp_path / "cells.html").locator("button")
    buttons.first.click()
    buttons.last.click()
    assert buttons.all_inner_texts() == ["Play", "Stop"]


@pytest.fixture
def amounts_page(visit, downbeat_rules, three_works, tmp_path):
    second = three_works.assign(performer="Bo", piece=three_works["piece"] + "2", velocity=70)
    table = pd.concat([three_works, second])
    return visit(musicrules.write_report(downbeat_rules, table, tmp_path / "r.html", examples=0))


def saved(page, button, folder):
    with page.expect_download() as download:
        button.click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def test_a_link_leads_to_its_finding_below_a_menu_that_stays(amounts_page):
    page = amounts_page
    assert page.locator(".leading .verdict").bounding_box()["y"] < 700
    page.locator(".leading a").click()
    assert page.url.endswith("#finding-1") and page.evaluate("scrollY") > 0
    menu, finding = (page.locator(name).bounding_box() for name in ("nav", "#finding-1"))
    assert menu["y"] == 0 and menu["height"] <= finding["y"] < 100
    assert page.evaluate("[...document.links].every((link) => document.querySelector(link.hash))")


def test_a_term_is_explained_in_place_and_keeps_the_keyboards_place(amounts_page):
    page, box = amounts_page, amounts_page.locator("#explanation")
    term = page.locator(".leading .term", has_text="Solid")
    page.locator(".leading a").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert "comes back" in box.inner_text()
    assert 0 < box.bounding_box()["y"] - term.bounding_box()["y"] < 40
    page.keyboard.press("Escape")
    assert not box.is_visible() and page.evaluate("document.activeElement.textContent") == "Solid"
    term.tap() if page.viewport_size["width"] < 600 else term.click()
    assert box.is_visible()


def test_covered_rows_are_listed_filtered_and_saved(amounts_page, tmp_path):
    page = amounts_page
    page.get_by_text("List the 300 notes").click()
    page.get_by_text("300 of 300 rows; the first 100").wait_for()
    page.get_by_text("Show more").click()
    assert page.locator(".list tbody tr").count() == 200
    page.locator(".list select").select_option("against it")
    assert page.locator(".count").inner_text() == "100 of 300 rows."
    page.locator(".list select").select_option("all")
    page.get_by_label("Filter").fill("=1+1 ann 7")
    with saved(page, page.get_by_text("Save CSV"), tmp_path).open(encoding="utf-8-sig") as file:
        (row,) = csv.DictReader(file)
    assert (row["piece"], row["bar"], row["score_id"]) == ("'=1+1", "7", "n24")
    assert (row["articulation_ratio"], row["for_or_against"]) == ("0.5", "for")


def test_a_pianists_curve_is_picked_out_and_saved(amounts_page, tmp_path):
    page, curves = amounts_page, amounts_page.locator(".curves").first
    curves.locator("select").select_option("Bo")
    svg = etree.parse(saved(page, curves.get_by_text("Save SVG"), tmp_path))
    assert svg.xpath("//*[@stroke='#0072b2']/@data-player") == ["1"]
    assert "Bo in blue" in svg.findtext("{*}title") and "Bo in blue" in svg.findtext("{*}text")
    method = saved(page, page.get_by_text("Save as text"), tmp_path).read_text("utf-8")
    assert method.startswith("The material is 6 performances of 3 pieces")


def test_an_example_is_saved_as_midi_and_as_svg_that_opens_alone(
    visit, performed, leap_rules, tmp_path
):
    page = visit(musicrules.write_report(leap_rules, performed(), tmp_path / "report.html"))
    hit = page.locator(".hits")
    hit.get_by_text("Play without the rule").click()
    assert hit.locator(".without").inner_text() == "Stop" and page.evaluate("starts.length") == 16
    now, events = 0, []
    for message in mido.MidiFile(saved(page, hit.get_by_text("Save MIDI"), tmp_path)):
        now += message.time
        events += [(message.type, round(now, 2))] * (getattr(message, "note", 0) == 62)
    assert events == [("note_on", 5.4), ("note_off", 5.55)]
    visit(saved(page, hit.get_by_text("Save SVG"), tmp_path))
    assert page.locator(".marked .notehead").bounding_box()["width"] > 3
    stroke = "(line) => getComputedStyle(line).stroke"
    assert page.locator(".staff > path").first.evaluate(stroke).startswith("rgb")
    page.set_viewport_size({"width": 1280, "height": 700})  # the drawing has its own size


def test_any_tune_is_found_and_shown_above_its_nearest(visit, tunes, metre_rules, tmp_path):
    page = visit(musicrules.write_report(metre_rules, tunes, tmp_path / "report.html", examples=0))
    view = page.locator("#nearest")
    view.get_by_label("Search").fill("three")
    view.get_by_text("1 found.").wait_for()
    assert view.locator("b").all_inner_texts()[:2] == ["Three", "One #1"]  # the same notes
    view.locator(".play").first.click()
    frequencies = [frequency for _, frequency in page.evaluate("starts")[:3]]
    assert frequencies == pytest.approx([392, 493.88, 587.33], abs=0.01)  # C, E and G, moved to G
    visit(saved(page, view.get_by_text("Save SVG").first, tmp_path))
    assert page.locator("ellipse").count() == 16
    assert page.locator("use").bounding_box()["height"] > 20
    page.set_viewport_size({"width": 1280, "height": 700})


def test_microtones_are_saved_as_pitch_bends(visit, tmp_path):
    (tmp_path / "a.abc").write_text("X:1\nM:4/4\nL:1/4\nK:C\nCD_/EF|C4|\n")
    table = musicrules.feature_table(tmp_path / "a.abc", jobs=1).assign(label="rast")
    page = visit(musicrules.write_report(RuleSet([Rule("rast", ())]), table, tmp_path / "r.html"))
    bend, pitches = 0, []
    for message in mido.MidiFile(saved(page, page.get_by_text("Save MIDI"), tmp_path)):
        bend = message.pitch / 4096 if message.type == "pitchwheel" else bend
        pitches += [message.note + bend] if message.type == "note_on" else []
    assert pitches == [60, 62, 63.5, 65, 60]


def test_a_list_is_opened_filtered_and_saved_by_keyboard_alone(amounts_page):
    page = amounts_page
    page.locator(".places summary").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.get_by_text("300 of 300 rows").wait_for()
    page.keyboard.press("Tab")
    page.keyboard.type("gigue")
    assert page.locator(".count").inner_text() == "100 of 300 rows."
    with page.expect_download() as download:
        for key in ("Tab", "Tab", "Enter"):
            page.keyboard.press(key)
    assert download.value.suggested_filename == "finding-1.csv"


def test_print_fits_a4_and_has_the_statistics(visit, tunes, metre_rules, tmp_path):
    page = visit(musicrules.write_report(metre_rules, tunes, tmp_path / "report.html"))
    plot = saved(page, page.locator(".plot").first.get_by_text("Save SVG"), tmp_path)
    assert etree.parse(plot).getroot().tag.endswith("svg")
    count = "window.opened = document.querySelectorAll('[open]').length"
    page.evaluate(f"addEventListener('beforeprint', () => {count})")
    pdf = page.pdf(prefer_css_page_size=True)
    size = re.search(rb"MediaBox \[0 0 ([\d.]+) ([\d.]+)", pdf).groups()
    assert [*map(float, size)] == pytest.approx([595, 842], abs=1)
    assert page.evaluate("opened") == 2
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 672, "height": 1000})  # A4 within the margins
    last = page.locator("#table-2 td").last.bounding_box()
    assert last["x"] + last["width"] <= 672
    assert not page.locator("nav").is_visible() and not page.locator(".play").first.is_visible()


def test_nothing_found_is_the_heading(visit, tunes, tmp_path):
    page = visit(musicrules.write_report(RuleSet([]), tunes, tmp_path / "report.html"))
    assert page.locator("h1").inner_text() == "Nothing was found"
    assert page.locator("#outcome").is_visible() and not page.locator("#findings").count()


@pytest.mark.parametrize("music", ["notes", "amounts", "tunes", "nothing"])
def test_axe_finds_nothing_serious(music, visit, request, tmp_path):
    axe = pytest.importorskip("axe_playwright_python.sync_playwright").Axe()
    given = request.getfixturevalue
    if music == "amounts":
        page = given("amounts_page")
    else:
        rules = {"notes": given("leap_rules"), "tunes": given("metre_rules")}.get(
            music, RuleSet([])
        )
        table = given("performed")() if music == "notes" else given("tunes")
        page = visit(musicrules.write_report(rules, table, tmp_path / "report.html", examples=1))
    page.evaluate("document.querySelectorAll('details').forEach((part) => part.open = true)")
    page.locator(".shown figure" if music == "nothing" else ".list td").first.wait_for()
    found = axe.run(page).response["violations"]
    assert [each["id"] for each in found if each["impact"] in ("serious", "critical")] == []
