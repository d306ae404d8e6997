"""The product as a biologist meets it, in Chromium."""

import io
import os
import re
import time
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from playwright.sync_api import expect
from pptx import Presentation

import engine
from engine.result import p_text
from tools.dashboard import MATRIX_BOX, PROJECT_BOX, SHEET_BOX

pytestmark = pytest.mark.xdist_group("browser")
expect.set_options(timeout=60_000)
AWKWARD = ["<b>x</b><img src=x>", "=1+1", "**y** [a](b) :red[c] $d$", 'Zoë "Q"', "肿瘤"]


def settle(page):
    page.wait_for_timeout(400)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    expect(page.get_by_test_id("stException")).to_have_count(0)


def press(page, name):
    settle(page)
    page.get_by_role("button", name=name).locator("visible=true").first.click()
    settle(page)


def go(page, title):
    settle(page)
    page.get_by_test_id("stSidebarNav").get_by_text(title, exact=True).click()
    expect(page.get_by_role("heading", name=title, exact=True)).to_be_visible()
    settle(page)


def view(page, name):
    page.get_by_test_id("stButtonGroup").get_by_text(name, exact=True).click()
    settle(page)


def choose(page, label, option):
    page.get_by_role("combobox", name=label).first.click()
    page.get_by_role("option", name=option, exact=True).click()
    settle(page)


def as_upload(name, content):
    content = content.encode() if isinstance(content, str) else content
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def drop(page, box, name, content):
    settle(page)
    page.locator(box).set_input_files(as_upload(name, content))


def download(page, name):
    with page.expect_download() as coming:
        page.get_by_role("button", name=name).locator("visible=true").first.click()
    return coming.value.path().read_bytes()


def sees(page, words):
    expect(page.get_by_test_id("stMain").get_by_text(words).first).to_be_visible()


def click_on(page, point):
    """Plotly takes a click only where it has seen the pointer arrive."""
    settle(page)
    point.scroll_into_view_if_needed()
    box = point.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=3)
    page.wait_for_timeout(200)
    page.mouse.down()
    page.mouse.up()


def resume(page, home, is_current):
    """Reload and resume, once the background save has caught up."""
    key = next(c["value"] for c in page.context.cookies() if c["name"] == "subtype_explorer_browser")
    for _ in range(300):
        saves = sorted(Path(home).glob(f"autosave/{key}/*.subtypes"), key=os.path.getmtime)
        if saves and is_current(engine.open_project(saves[-1])):
            break
        page.wait_for_timeout(200)
    page.reload()
    press(page, "Resume your work")


def open_example(page):
    press(page, "Open the example")
    sees(page, "samples have a subtype")
    settle(page)


def test_gse17536_from_text_files_to_survival(app, real_frames):
    matrix, sheet = real_frames("colorectal/GSE17536")
    cohort = engine.load_cohort(matrix, clinical=sheet)
    calls = engine.classify(cohort)
    drop(app, MATRIX_BOX, "GSE17536.tsv", matrix.to_csv(sep="\t"))
    sees(app, "GSE17536 is ready, with 177 tumours")
    drop(app, SHEET_BOX, "patients.csv", sheet.to_csv())
    sees(app, "Matched 177 of 177 samples")
    for name, content, message in [
        ("empty.csv", b"", "is empty"),
        ("photo.csv", np.random.default_rng(0).bytes(9999), "not a table"),
        ("sheet.csv", sheet.to_csv(), "clinical sheet."),
    ]:
        drop(app, MATRIX_BOX, name, content)
        expect(app.get_by_test_id("stAlert")).to_contain_text(message)
        sees(app, "GSE17536 is ready, with 177 tumours")
    press(app, "See the subtypes")
    sees(app, calls.headline)
    app.get_by_role("link", name="See their survival").click()
    sees(app, f"log-rank {p_text(engine.compare_survival(cohort, calls).logrank_p)}")
    expect(app.locator(".js-plotly-plot").first).to_contain_text("At risk")


@pytest.fixture(scope="module")
def files():
    example = engine.example_cohort()
    return {
        MATRIX_BOX: ("matrix.csv", example.values.iloc[:, :200].to_csv()),
        SHEET_BOX: ("sheet.csv", example.samples.to_csv()),
    }


def test_a_sheet_dropped_while_the_matrix_is_being_read(app, files):
    drop(app, MATRIX_BOX, *files[MATRIX_BOX])
    app.locator(SHEET_BOX).set_input_files(as_upload(*files[SHEET_BOX]))
    sees(app, "Matched 200 of 200")
    sees(app, "matrix is ready")


@pytest.mark.parametrize(("slow", "quick"), [(MATRIX_BOX, SHEET_BOX), (SHEET_BOX, MATRIX_BOX)], ids=["matrix", "sheet"])
def test_a_slow_upload_outlasts_a_quick_one(app, files, slow, quick):
    held = []
    app.route("**/upload_file/**", lambda route: route.continue_() if held else held.append(route))
    with app.expect_request("**/upload_file/**"):
        drop(app, slow, *files[slow])
    drop(app, quick, *files[quick])
    sees(app, "is ready")
    settle(app)
    held[0].continue_()
    sees(app, "Matched 200 of 200")


def test_an_ambiguous_status_is_asked_about(app):
    sheet = pd.DataFrame(
        {"patient": range(40), "arm": ["A", "B"] * 20, "os_months": np.arange(40) + 1.5, "os_cens": [0, 1, 1, 1] * 10}
    )
    drop(app, SHEET_BOX, "trial.csv", sheet.to_csv(index=False))
    press(app, "Answer")
    choose(app, "Which values mean that the event happened?", "0")
    app.keyboard.press("Tab")
    press(app, "Apply")
    sees(app, "10 events in 40 samples")
    resume(app, os.environ["SUBTYPE_EXPLORER_HOME"], lambda saved: any(c.endpoints for c in saved.cohorts.values()))
    drop(app, SHEET_BOX, "ages.csv", sheet[["patient"]].assign(age=60).to_csv(index=False))
    sees(app, "Matched 40 of 40")
    sees(app, "10 events in 40 samples")
    expect(app.get_by_role("button", name="Change")).to_have_count(2)


def test_a_page_can_be_the_first_address_and_visitors_are_kept_apart(browser, serve):
    with serve() as url, browser.new_context(base_url=url) as first, browser.new_context(base_url=url) as second:
        page = first.new_page()
        page.goto("/survival")
        press(page, "Open the example")
        sees(page, "No clear difference in overall survival by CMS")
        expect(page.get_by_test_id("stSidebarNav")).to_contain_text("Discover")
        page.wait_for_timeout(2000)
        other = second.new_page()
        other.goto("/survival")
        sees(other, "This page needs")
        settle(other)
        expect(other.get_by_text("Resume your work")).to_have_count(0)


def second_cohort(page, files):
    go(page, "Upload")
    for box, file in files.items():
        drop(page, box, *file)
        sees(page, "matrix is ready")
    sees(page, "Matched 200 of 200")


def test_settings_in_a_closed_popover_stay_with_their_cohort(app, files):
    open_example(app)
    second_cohort(app, files)
    go(app, "Survival")
    press(app, "Settings")
    app.get_by_text("Guinney's rules").click()
    sees(app, "followed for under a month")
    settle(app)
    app.keyboard.press("Escape")
    choose(app, "Cohort", "TCGA colon example")
    view(app, "Cox model")
    view(app, "Curves")
    sees(app, engine.compare_survival(example := engine.example_cohort(), engine.classify(example)).notes[0])


def test_a_corrected_sheet_replaces_its_earlier_self_after_a_reload(app, files):
    second_cohort(app, files)
    corrected = engine.example_cohort().samples[:200].copy()
    corrected.loc[corrected.index[:20], ["OS_months", "OS_event"]] = np.nan
    resume(app, os.environ["SUBTYPE_EXPLORER_HOME"], lambda saved: saved.cohorts["matrix"].endpoints)
    sees(app, "Matched 200 of 200")
    drop(app, SHEET_BOX, "sheet.csv", corrected.to_csv())
    sees(app, f"{corrected['OS_event'].sum():.0f} events in {corrected['OS_event'].count()} samples")
    expect(app.get_by_text("Two sheets disagree")).to_have_count(0)


def test_a_figure_is_offered_for_saving_once_it_is_drawn(app):
    held = []
    app.route("**/PlotlyChart*.js", lambda route: held.append(route))
    open_example(app)
    expect(app.get_by_role("button", name="Pin").first).to_be_visible()
    expect(app.get_by_role("button", name=re.compile("SVG|PNG"))).to_have_count(0)
    held[0].continue_()
    assert download(app, "SVG").startswith(b"<svg")
    assert download(app, "PNG").startswith(b"\x89PNG")


def test_clicks_and_lassos_on_figures(app):
    open_example(app)
    go(app, "Mixed samples")
    click_on(app, app.locator(".scatterlayer .point").first)
    expect(app.get_by_role("heading", name=re.compile(r"TCGA-.*: CMS1"))).to_be_visible()
    app.get_by_text("Lasso", exact=True).click()
    settle(app)
    box = app.locator(".nsewdrag").first.bounding_box()
    for step, (x, y) in enumerate([(0.55, 0.02), (0.99, 0.02), (0.99, 0.9), (0.55, 0.9), (0.55, 0.05)]):
        app.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=4)
        if not step:
            app.mouse.down()
    app.mouse.up()
    press(app, "Save as a grouping")
    go(app, "Survival")
    choose(app, "Compare", "My selection")
    sees(app, "by My selection")
    go(app, "Subtype network")
    click_on(app, app.locator(".scatterlayer .trace").last.locator(".point").first)
    sees(app, re.compile(r"Schlicker Type 1.1: \d+ samples"))
    go(app, "Biclusters")
    sees(app, "not independent cohorts")
    click_on(app, app.locator(".scatterlayer .point").first)
    expect(app.get_by_role("dialog")).to_contain_text("high and")


def test_pins_exports_and_a_restart_without_a_network(browser, serve, tmp_path):
    offline = {
        "SUBTYPE_EXPLORER_DATA": "",
        "SUBTYPE_EXPLORER_CACHE": str(tmp_path / "cache"),
        "SUBTYPE_EXPLORER_HOME": str(tmp_path),
    }
    with browser.new_context(viewport={"width": 1440, "height": 1600}) as context:
        page, outside = context.new_page(), []
        page.set_default_timeout(60_000)
        context.route(
            re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: (outside.append(route.request.url), route.abort())
        )
        with serve(**offline) as url:
            page.goto(url)
            open_example(page)
            calls = page.get_by_role("heading", name="samples have a subtype").inner_text()
            press(page, "Pin")
            go(page, "Survival")
            choose(page, "Endpoint", "Relapse-free survival")
            press(page, "Settings")
            page.get_by_role("spinbutton").fill("36")
            page.keyboard.press("Enter")
            settle(page)
            page.get_by_text("Censors: later events").click()
            page.keyboard.press("Escape")
            settle(page)
            test = page.get_by_role("heading", name="log-rank").inner_text()
            press(page, "Pin")
            go(page, "Report")
            sees(page, "1 of 2")
            view(page, "Export")
            expect(page.get_by_role("button", name="Slides (PowerPoint)")).to_be_enabled()
            settle(page)
            (tmp_path / "report.html").write_bytes(download(page, "Interactive report"))
            slides = Presentation(io.BytesIO(download(page, "Slides"))).slides
            assert sum(shape.shape_type == 13 for slide in slides for shape in slide.shapes) == 2
            assert len(openpyxl.load_workbook(io.BytesIO(download(page, "Tables"))).sheetnames) == 3
            view(page, "Save or open a project")
            saved = download(page, "Save project")

        page.goto((tmp_path / "report.html").as_uri())
        expect(page.locator(".js-plotly-plot .main-svg .cartesianlayer .subplot.xy")).to_have_count(2)
        expect(page.get_by_text(test)).to_be_visible()

        with serve(**offline) as url:
            page.goto(f"{url}/report")
            drop(page, PROJECT_BOX, "broken.subtypes", saved[:99999])
            sees(page, "it is damaged")
            drop(page, PROJECT_BOX, "project.subtypes", saved)
            expect(page.get_by_test_id("stSidebar")).to_contain_text("436 samples")
            go(page, "Classification")
            sees(page, calls)
            go(page, "Survival")
            sees(page, test)
            resume(page, tmp_path, lambda saved: len(saved.pins) == 2)
            sees(page, test)
            go(page, "Report")
            view(page, "Save or open a project")
            press(page, "Erase autosaved work")
            assert not list(tmp_path.rglob("*.subtypes"))
        assert not outside


def test_a_shared_server_saves_nothing(browser, serve, tmp_path):
    with (
        serve(SUBTYPE_EXPLORER_SHARED="1", SUBTYPE_EXPLORER_HOME=str(tmp_path)) as url,
        browser.new_context() as context,
    ):
        page = context.new_page()
        page.goto(url)
        open_example(page)
        page.wait_for_timeout(2000)
    assert not list(tmp_path.iterdir())


# It counts only when asked: listing every object while a page runs can upset a tuple that is being built.
COUNT_COHORTS = """
import gc, pathlib, threading, time

def count(asked=pathlib.Path(__file__).with_name("asked")):
    while True:
        time.sleep(0.2)
        if asked.exists():
            held = sum(type(thing).__name__ in ("Cohort", "Project") for thing in gc.get_objects())
            asked.with_name("held").write_text(str(held))
            asked.unlink()

threading.Thread(target=count, daemon=True).start()
"""


def test_the_last_visitors_data_leave_the_servers_memory(browser, serve, files, tmp_path):
    def held():
        (tmp_path / "asked").touch()
        for _ in range(60):
            time.sleep(1)
            if not (tmp_path / "asked").exists():
                break
        return int((tmp_path / "held").read_text())

    (tmp_path / "sitecustomize.py").write_text(COUNT_COHORTS)
    with serve("--server.disconnectedSessionTTL=1", PYTHONPATH=str(tmp_path), SUBTYPE_EXPLORER_SHARED="1") as url:
        with browser.new_context() as context:
            context.set_default_timeout(60_000)
            page = context.new_page()
            page.goto(url)
            second_cohort(page, files)
            go(page, "Survival")
            assert held()
        assert not all(held() for _ in range(120))


def test_awkward_names_appear_as_typed(app):
    example = engine.example_cohort()
    names = dict(zip(example.samples.index, AWKWARD, strict=False))
    sheet = example.samples[:40].rename(index=names).assign(**{AWKWARD[2]: AWKWARD * 8})
    drop(app, MATRIX_BOX, "matrix.csv", example.values.iloc[::3, :40].rename(columns=names).to_csv())
    sees(app, "is ready")
    drop(app, SHEET_BOX, "sheet.csv", sheet.to_csv())
    sees(app, "Matched 40 of 40")
    go(app, "Classification")
    view(app, "Marker genes")
    for name in AWKWARD:
        expect(app.locator(".js-plotly-plot .xtick").filter(has_text=name)).to_have_count(1)
    view(app, "One sample")
    sees(app, f"{AWKWARD[0]}: CMS")
    go(app, "Survival")
    choose(app, "Compare", AWKWARD[2])
    assert AWKWARD[2] in app.get_by_role("heading", name="log-rank").inner_text().replace("\u2060", "")
    assert sorted(app.locator(".legendtext").all_text_contents()) == sorted(AWKWARD)
    expect(app.get_by_test_id("stMain").locator("img")).to_have_count(0)
    go(app, "Report")
    app.get_by_text("Numbers for sample names").click()
    view(app, "Export")
    expect(app.get_by_role("button", name="Slides (PowerPoint)")).to_be_enabled()
    settle(app)
    with zipfile.ZipFile(io.BytesIO(download(app, "Tables"))) as book:
        words = book.read("xl/sharedStrings.xml").decode()
    assert "Sample 40" in words
    assert "TCGA-" not in words
