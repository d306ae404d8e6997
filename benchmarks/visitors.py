"""Ten visitors at once, each with a cohort of their own, on a loopback server that this starts.

python -m benchmarks.visitors [MINUTES]
"""

import asyncio
import contextlib
import random
import re
import sys
import tempfile
import time
from pathlib import Path

import psutil
from playwright.async_api import Browser, Page, async_playwright

from benchmarks.case import simulated_frames
from benchmarks.cases.classifying import write_matrix
from pages.common.navigation import SECTIONS
from tools.dashboard import MATRIX_BOX, SHEET_BOX, chromium, serving

VISITORS = 10
_TITLES = [title for pages in SECTIONS.values() for title, _ in pages.values()]


async def _settle(page: Page) -> None:
    await page.wait_for_timeout(1500)
    await page.locator("[data-test-script-state=notRunning]").wait_for()


async def _visit(browser: Browser, url: str, folder: Path, number: int, until: float) -> tuple[int, list[str]]:
    """The clicks made, and each fault seen: a traceback, or another visitor's cohort."""
    chance, clicks, faults = random.Random(number), 0, []
    async with await browser.new_context(viewport={"width": 1100, "height": 800}) as context:
        context.set_default_timeout(300_000)
        page = await context.new_page()
        await page.goto(url)
        for box, name, sign in (
            (MATRIX_BOX, f"visitor-{number}.tsv", "is ready"),
            (SHEET_BOX, f"sheet-{number}.csv", "Matched"),
        ):
            await page.locator(box).set_input_files(folder / name)
            await page.get_by_text(sign).wait_for()
            await _settle(page)
        while time.monotonic() < until:
            title = chance.choice(_TITLES)
            await page.get_by_test_id("stSidebarNav").get_by_text(title, exact=True).dispatch_event("click")
            await _settle(page)
            views = page.get_by_test_id("stButtonGroup").first.locator("button")
            if title == "Mixed samples" and await (menu := page.get_by_role("combobox", name="Map")).count():
                await menu.click()
                await page.get_by_role("option", name="UMAP").click()
            elif count := await views.count():
                await views.nth(chance.randrange(count)).dispatch_event("click")
            await _settle(page)
            clicks += 2
            faults += await page.get_by_test_id("stException").all_inner_texts()
            if (seen := set(re.findall(r"visitor-(\d+)", await page.content()))) != {str(number)}:
                faults.append(f"Visitor {number} saw the cohorts {seen}")
    return clicks, faults


async def main(minutes: float) -> None:
    with tempfile.TemporaryDirectory() as name, serving(SUBTYPE_EXPLORER_HOME=name) as (url, process):
        for number in range(VISITORS):
            counts, sheet = simulated_frames(100 + 20 * number, seed=number)
            write_matrix(counts.astype("int32"), Path(name) / f"visitor-{number}.tsv")
            sheet.to_csv(Path(name) / f"sheet-{number}.csv")
        server, memory = psutil.Process(process), []

        async def watch() -> None:
            while True:
                memory.append(round(server.memory_info().rss / 1e6))
                await asyncio.sleep(60)

        async with async_playwright() as playwright:
            browser, watcher = (
                await playwright.chromium.launch(executable_path=chromium()),
                asyncio.create_task(watch()),
            )
            until = time.monotonic() + 60 * minutes
            results = await asyncio.gather(*(_visit(browser, url, Path(name), n, until) for n in range(VISITORS)))
            print(
                f"{sum(clicks for clicks, _ in results)} clicks. Faults: {[f for _, faults in results for f in faults]}"
            )
            print(f"Server memory by minute, in MB: {memory}")
            await asyncio.sleep(200)
            watcher.cancel()
            with contextlib.suppress(asyncio.CancelledError):
                await watcher
            print(f"200 s after they left: {server.memory_info().rss / 1e6:.0f} MB")


if __name__ == "__main__":
    asyncio.run(main(float(sys.argv[1]) if len(sys.argv) > 1 else 10))
