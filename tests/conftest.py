import contextlib
import os
from functools import cache
from pathlib import Path

import pandas as pd
import pytest

import engine
from tools.dashboard import chromium, serving

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"


def missing(what):
    """Skip for want of data or a browser, except in CI, where all must be there."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(what)


@pytest.fixture(scope="session", autouse=True)
def _own_folders(tmp_path_factory):
    """Keep tests out of the user's folders and off the network."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SUBTYPE_EXPLORER_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("SUBTYPE_EXPLORER_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("SUBTYPE_EXPLORER_DATA", str(SHARED / "published"))
        patch.setenv("SUBTYPE_EXPLORER_OFFLINE", "1")
        patch.setenv("SUBTYPE_EXPLORER_NO_WARM_UP", "1")
        yield


@pytest.fixture(scope="session")
def shared():
    """The folder of real cohorts, published parameters and R outputs, which may not be redistributed."""
    if not SHARED.is_dir():
        missing("needs the real cohorts and reference outputs in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def real_frames(shared):
    """`real_frames("colorectal/GSE17536")` gives its matrix and its sample table."""

    @cache
    def read(name):
        folder = shared / "cohorts" / name
        sheet = pd.read_csv(folder / "samples.tsv", sep="\t", index_col=0)
        matrix = pd.read_parquet(next(folder.glob("*.parquet")))
        return matrix.set_index(matrix.columns[0]), sheet

    return read


@pytest.fixture(scope="session")
def real_cohort(real_frames):
    """`real_cohort("colorectal/GSE17536")`, loaded once."""

    @cache
    def load(name, **options):
        matrix, sheet = real_frames(name)
        return engine.load_cohort(matrix, clinical=sheet, name=Path(name).name, **options)

    return load


@pytest.fixture
def open_page():
    """`open_page("survival", cohort, groupings=[...], state={...})` runs a page through app.py in AppTest."""
    from streamlit import config
    from streamlit.testing.v1 import AppTest

    config.set_option("client.showErrorDetails", "full")

    def run(page, *cohorts, groupings=(), state=None):
        app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=180)
        project = engine.Project(cohorts={cohort.name: cohort for cohort in cohorts})
        if groupings:
            project.groupings[cohorts[0].name] = {grouping.name: grouping for grouping in groupings}
        app.session_state["project"] = project
        app.run()
        for key, value in (state or {}).items():
            app.session_state[key] = value
        app.switch_page(f"pages/{page}.py").run()
        assert not app.exception, app.exception
        return app

    return run


@pytest.fixture(scope="session")
def serve():
    """`with serve() as url:` runs the dashboard on a free loopback port. Keywords are environment variables."""

    @contextlib.contextmanager
    def start(*options, **environment):
        with serving(*options, **environment) as (url, _):
            yield url

    return start


@pytest.fixture(scope="session")
def server(serve):
    with serve() as url:
        yield url


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    path = chromium()
    if path is None:
        missing("needs Chromium on PATH, or its path in CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def app(browser, server):
    """A new visitor's Playwright page, opened on the dashboard."""
    with browser.new_context(base_url=server, viewport={"width": 1440, "height": 1600}) as context:
        context.set_default_timeout(60_000)
        page = context.new_page()
        page.goto("/")
        yield page


def pytest_addoption(parser):
    parser.addoption("--rounds", type=int, default=24, help="how many damaged copies of each file to try")


@pytest.fixture
def rounds(request):
    return request.config.getoption("--rounds")
