"""Take report.png from a report: ``python docs/images/report.py REPORT.html``.

It needs Chromium and the tests' Playwright. Only the summary is shown, so the picture has no music.
"""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

if __name__ == "__main__":
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1000, "height": 1400}, offline=True)
        page.goto(Path(sys.argv[1]).resolve().as_uri())
        bottom = page.locator("#summary").evaluate("part => part.getBoundingClientRect().bottom")
        page.set_viewport_size({"width": 1000, "height": round(bottom) + 16})
        page.screenshot(path=Path(__file__).with_suffix(".png"))
