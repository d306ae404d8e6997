"""Time every view of every page in Chromium, from the click until the page's script has finished."""

import tempfile
import time
from pathlib import Path

import pandas as pd
from playwright.sync_api import Locator, Page, sync_playwright

from benchmarks.case import simulated_frames
from benchmarks.cases.classifying import write_matrix
from pages.common.navigation import SECTIONS
from tools.dashboard import MATRIX_BOX, SHEET_BOX, chromium, serving

SIZES = (12, 500, 5000)
_WATCH = """() => {
  window.finished = 0;
  const app = document.querySelector("[data-testid=stApp]");
  const note = () => (window.finished = app.dataset.testScriptState === "notRunning" ? Date.now() : 0);
  (window.watcher ??= new MutationObserver(note)).observe(app, { attributeFilter: ["data-test-script-state"] });
  document.addEventListener("click", () => (window.clicked = Date.now()), { capture: true, once: true });
}"""


def timed_click(page: Page, target: Locator) -> float:
    page.evaluate(_WATCH)
    target.click()
    page.wait_for_function("window.finished && Date.now() - window.finished > 400")
    if page.get_by_test_id("stException").count():
        raise RuntimeError(page.get_by_test_id("stException").inner_text())
    return page.evaluate("window.finished - window.clicked") / 1000


def _walk(page: Page) -> dict[str, float]:
    seconds = {}
    for title in [title for pages in SECTIONS.values() for title, _ in pages.values()][1:]:
        seconds[title] = timed_click(page, page.get_by_test_id("stSidebarNav").get_by_text(title, exact=True))
        views = page.get_by_test_id("stButtonGroup").first.locator("button")
        for position, name in list(enumerate(views.all_inner_texts()))[1:]:
            seconds[f"{title}: {name}"] = timed_click(page, views.nth(position))
    return seconds


def main() -> None:
    columns = {}
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=chromium())
        page, started = browser.new_page(), time.perf_counter()
        with serving(SUBTYPE_EXPLORER_HOME=folder) as (url, _):
            page.goto(url)
            (button := page.get_by_role("button", name="Open the example")).wait_for()
            first, started = time.perf_counter() - started, time.perf_counter()
            button.click()
            page.get_by_text("samples have a subtype").wait_for()
            print(
                f"\nFirst page: {first:.1f} s after the start. The example's calls: "
                f"{time.perf_counter() - started:.1f} s after the click.\n"
            )
            page.wait_for_timeout(20_000)
            for samples in SIZES:
                counts, sheet = simulated_frames(samples)
                sheet.to_csv(Path(folder) / "sheet.csv")
                path = write_matrix(counts.astype("int32"), Path(folder) / "simulated.tsv")
                page.close()
                page = browser.new_page(viewport={"width": 1440, "height": 1200})
                page.set_default_timeout(900_000)
                page.goto(url)
                started = time.perf_counter()
                page.locator(MATRIX_BOX).set_input_files(path)
                page.get_by_text("is ready").wait_for()
                upload = time.perf_counter() - started
                page.wait_for_timeout(1000)
                page.locator(SHEET_BOX).set_input_files(Path(folder) / "sheet.csv")
                page.get_by_text("Matched").wait_for()
                page.wait_for_timeout(2000)
                columns[samples] = {"Upload a matrix": upload, **_walk(page)}
    print("| First visit to | " + " | ".join(f"{samples:,} samples" for samples in SIZES) + " |\n|---|---|---|---|")
    for name, row in pd.DataFrame(columns).iterrows():
        print(f"| {name} | " + " | ".join("" if pd.isna(seconds) else f"{seconds:.1f}" for seconds in row) + " |")


if __name__ == "__main__":
    main()
