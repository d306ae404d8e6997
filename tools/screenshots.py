"""Remake the pictures in docs/images.

python -m tools.screenshots
"""

from playwright.sync_api import sync_playwright

from tools.dashboard import APP, chromium, serving


def main() -> None:
    with serving(SUBTYPE_EXPLORER_SHARED="1") as (url, _), sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium()).new_page(viewport={"width": 1366, "height": 960})
        page.goto(url)
        page.get_by_role("button", name="Open the example").click()
        page.get_by_text("samples have a subtype").wait_for()
        for title in ("Classification", "Survival", "Mixed samples", "Biology"):
            page.get_by_test_id("stSidebarNav").get_by_text(title, exact=True).click()
            if title == "Survival":
                page.get_by_role("combobox", name="Endpoint").click()
                page.get_by_role("option", name="Relapse-free survival").click()
            page.wait_for_timeout(5000)
            page.screenshot(path=APP.parent / "docs/images" / f"{title.lower().replace(' ', '-')}.png")


if __name__ == "__main__":
    main()
