"""Every view of every page, on cohorts that lack something."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

import engine
from engine.prepare.layers import attach_layer
from engine.prepare.stack import stack_cohorts
from pages.common.binding import on_change
from pages.common.navigation import SECTIONS

PAGES = [page for pages in SECTIONS.values() for page in pages]


@cache
def small():
    example = engine.example_cohort()
    return engine.load_cohort(example.values.iloc[::5, :70], clinical=example.samples[:70], scale="log2", name="Small")


def changed(**columns):
    return replace(small(), samples=small().samples.assign(**columns))


def noise(low, high, prefix):
    values = np.random.default_rng(0).uniform(low, high, (300, 70))
    return engine.load_cohort(
        pd.DataFrame(values, [f"{prefix}{i:08}" for i in range(300)], small().samples.index), clinical=small().samples
    )


COHORTS = {
    "ordinary": small,
    "one sample": lambda: small().subset(small().samples.index[:1]),
    "five samples": lambda: small().subset(small().samples.index[:5]),
    "no sheet": lambda: engine.load_cohort(small().values, scale="log2"),
    "sheet alone": lambda: engine.load_cohort(clinical=small().samples),
    "no events": lambda: changed(OS_event=0.0, RFS_event=0.0),
    "no calls": lambda: replace(small(), values=small().values.apply(np.random.default_rng(0).permutation)),
    "unknown genes": lambda: noise(2, 12, "row"),
    "methylation": lambda: noise(0, 1, "cg"),
    "only normals": lambda: changed(tissue="normal"),
    "stacked": lambda: stack_cohorts(
        [replace(small().subset(small().samples.index[i::2]), name=f"Half {i}") for i in (0, 1)]
    ),
}


def says_something(app):
    return bool(len(app.main.subheader) + len(app.main.info) + len(app.main.warning) + len(app.main.markdown))


@pytest.mark.parametrize("page", PAGES)
def test_without_data_a_page_offers_the_example(open_page, page):
    assert "Open the example" in [button.label for button in open_page(page).button]


@pytest.mark.parametrize(("split", "words"), [("A gene", "by CDX2"), ("A gene set", "by Immune cells")])
def test_survival_by_a_gene_or_a_gene_set(open_page, split, words):
    app = open_page("survival", engine.example_cohort())
    next(box for box in app.selectbox if box.label == "Split by").select(split).run()
    assert words in app.main.subheader[0].value


def project_of(app):
    return app.session_state["project"]


def keep_only(app, **filters):
    project = project_of(app)
    project.settings["by cohort"][next(iter(project.cohorts))]["filters"] = filters
    return app.run()


def test_groups_found_under_a_filter_replace_no_others(open_page):
    app = open_page("subtype_network", engine.example_cohort())
    saved = project_of(app).groupings[engine.example_cohort().name]
    whole = saved["Network consensus"]
    keep_only(app, stage=["II", "III"])
    assert saved["Network consensus"] is whole
    assert len(saved["Network consensus (only stage: II and III)"].labels) < len(whole.labels)


def test_a_pin_describes_the_samples_that_it_shows(open_page):
    example = engine.example_cohort()
    app = keep_only(open_page("classification", example), stage=["II"])
    next(button for button in app.button if button.label == "Pin").click().run()
    (pin,) = project_of(app).pins
    assert pin.caption.startswith(f"{example.name}, only stage: II. ")
    assert f"of {example.samples['stage'].eq('II').sum()} samples have a subtype" in pin.caption
    assert pin.code


def test_a_caption_typed_just_before_a_move_goes_with_its_pin(open_page):
    app = open_page("report", small(), state={"report view": "Order and captions"})
    title = app.text_input[1].value
    app.text_area[1].set_value("Mine")
    app.button(key="Up 1").click().run()
    assert (project_of(app).pins[0].title, project_of(app).pins[0].caption) == (title, "Mine")


def test_a_change_reported_for_a_widget_that_is_gone_is_ignored(monkeypatch):
    kept, state = [], {}
    monkeypatch.setattr("streamlit.session_state", state)
    changed = on_change("key", "shown", kept.append)
    for now in ({}, {"key": "shown"}, {"key": "typed"}):
        state.update(now)
        changed()
    assert kept == ["typed"]
    state["key"] = "shown"
    changed()
    assert kept == ["typed", "shown"]


def test_a_sheet_with_nothing_to_split_by_gives_one_curve(open_page):
    app = open_page("survival", engine.load_cohort(clinical=small().samples[["OS_months", "OS_event"]]))
    assert app.main.subheader[0].value.startswith("Overall survival of 70 patients")


def test_a_loss_is_reported_where_it_is_lost(open_page):
    calls = engine.classify(small())
    losses = pd.DataFrame({"SMAD4": -calls.labels.eq("CMS2").astype(float), "MYC": 0.0})
    cohort = attach_layer(small(), losses, kind="copy number")
    app = open_page("biology", cohort, state={"biology view": "Mutations and copy number"})
    assert "SMAD4 lost most in CMS2" in app.main.subheader[0].value


def test_a_filter_that_no_longer_fits_its_column_is_dropped(open_page):
    app = keep_only(open_page("survival", small()), age=["61"])
    assert not app.exception
    assert "70 samples" in app.sidebar.caption[0].value


def test_combining_two_of_three_cohorts_shows_the_result(open_page):
    thirds = [replace(small().subset(small().samples.index[i::3]), name=f"Third {i}") for i in range(3)]
    app = open_page("upload", *thirds, state={"upload view": "Combine cohorts"})
    app.multiselect[0].unselect("Third 2").run()
    next(button for button in app.button if button.label == "Combine").click().run()
    assert app.multiselect[0].value == ["Third 0", "Third 1"]
    assert "Third 0 + Third 1 is ready" in app.success[0].value


@pytest.mark.parametrize("page", PAGES)
@pytest.mark.parametrize("kind", COHORTS)
def test_every_view_says_something_useful(open_page, monkeypatch, page, kind):
    monkeypatch.delenv("SUBTYPE_EXPLORER_DATA")  # as with no network
    app = open_page(page, COHORTS[kind]())
    assert says_something(app)
    for view in app.segmented_control[0].options[1:] if len(app.segmented_control) else ():
        app.segmented_control[0].set_value(view).run()
        if app.exception:
            pytest.fail(f"{view}: {app.exception[0].message} {app.exception[0].stack_trace[-3:]}")
        useful = says_something(app) or len(app.dataframe) or len(app.text_area) or len(app.metric)
        assert useful, view
