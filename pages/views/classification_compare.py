"""Several methods side by side."""

import streamlit as st

from engine.classifiers.table import METHODS, needs_download
from engine.cohort import Cohort
from engine.compare import agreement
from engine.compare.margins import hazards_by_margin, stored_calls
from engine.figures import charts
from engine.figures.theme import plain
from engine.grouping import Grouping
from pages import common as ui
from pages.views import classification_method


def _pick_others(cohort: Cohort, calls: Grouping) -> list[Grouping]:
    own, stored = calls.provenance["method"], ui.remember(stored_calls, ui.cohort_in_force())
    keys = [
        key
        for key in classification_method.offered_methods(METHODS[own].tissue if own in METHODS else "")
        if key != own
    ]
    alike = [
        key
        for key in keys
        if key in METHODS and METHODS[key].classes == calls.levels and "primary tumour" in METHODS[key].specimens
    ]
    columns = [name for name in ui.grouping_names(cohort) if name not in ui.saved_calls() and name not in keys]
    chosen = st.multiselect(
        "Compare with",
        [*keys, *columns],
        [name for name in stored if name in columns] or [key for key in alike if not needs_download(METHODS[key])][:3],
        format_func=classification_method.method_label,
        key=f"compare {cohort.name} {own}",
        help="Other classifiers, or labels from your sheet.",
        **ui.KEEP,
    )
    others = {}
    for key in chosen:
        if key in columns:
            others[key] = stored.get(key) or ui.named_grouping(cohort, key)
        elif (call := classification_method.run(key)).error:
            ui.show_refusal(call.error)
        elif call.value.provenance.get("withheld"):
            ui.show_refusal(call.value.notes[0])
        elif call.value.name != calls.name:
            others[call.value.name] = call.value
            ui.save_grouping(call.value, choose=False)
    return list(others.values())


def show_comparison(cohort: Cohort, calls: Grouping) -> None:
    groupings = [calls, *_pick_others(cohort, calls)]
    if len(groupings) < 2:
        st.info("Choose another method above, to see where it agrees with this one.")
        return
    found = ui.remember(agreement.compare_methods, cohort, groupings)
    ui.show_result(found)
    ui.show_table(found.pairs, name="Agreement between methods", source=found)
    view = ui.pick_view(
        ["Where they differ", "Agreement by margin", "Survival by margin", "Prediction strength"], key="comparison"
    )
    scored = [grouping for grouping in groupings if "margin" in grouping.table]
    if view == "Where they differ":
        for other, column in zip(groupings[1:], st.columns(2) * len(groupings), strict=False):
            with column:
                counts = agreement.cross_table(cohort, calls, other)
                figure = charts.matrix(
                    counts,
                    title=f"Samples by both calls (n = {len(cohort):,})",
                    form="d",
                    yaxis_title=plain(calls.name),
                    xaxis_title=plain(other.name),
                )
                ui.show_figure(figure, name=f"{calls.name} against {other.name}", data=counts, source=found)
        if len(found.differences):
            ui.show_table(found.differences, name="Samples on which the methods differ", source=found)
    elif view == "Agreement by margin":
        _show_margins(cohort, scored)
    elif view == "Survival by margin":
        ratios = ui.remember(hazards_by_margin, cohort, scored, ui.pick_endpoint(cohort))
        one = ratios[ratios["method"] == st.selectbox("Of the method", ratios["method"].unique(), width=320)]
        title = f"Hazard ratio against {one['reference'].iloc[0]}, keeping only the surest calls (n ≤ {len(cohort):,})"
        figure = charts.lines(
            one,
            "share classified",
            "hazard_ratio",
            "level",
            title=title,
            rule=1,
            xaxis_tickformat=".0%",
            xaxis_autorange="reversed",
            yaxis_title="Hazard ratio",
        )
        ui.show_figure(figure, name="Hazard ratio by margin", data=one, source=ratios)
        ui.show_table(ratios, name="Hazard ratios by margin")
    else:
        from engine.discover.prediction_strength import prediction_strengths

        st.markdown(
            "Of the pairs of tumours that cluster together afresh, the share that each method also keeps together. "
            "From 0.8 is robust."
        )
        ui.show_table(ui.remember(prediction_strengths, cohort, groupings), name="Prediction strength")


def _show_margins(cohort: Cohort, scored: list[Grouping]) -> None:
    st.caption("A sample's margin is the lead of its best class over its second. Larger margins should agree more.")
    curve = ui.remember(agreement.concordance_by_margin, cohort, scored)
    left, right = st.columns(2)
    with left:
        title = f"Agreement among the surest calls (n ≤ {len(cohort):,})"
        figure = charts.lines(
            curve,
            "share classified",
            "agreement",
            "methods",
            title=title,
            height=560,
            xaxis_tickformat=".0%",
            yaxis_tickformat=".0%",
            xaxis_autorange="reversed",
        )
        ui.show_figure(figure, name="Agreement by margin", data=curve)
    with right:
        if (roc := ui.attempt(agreement.margin_roc, cohort, scored)) is not None:
            ui.show_figure(
                charts.roc_curves(roc, "method", title=f"Does a margin foretell agreement? (n = {roc['n'].iloc[0]:,})"),
                name="Margin ROC",
                data=roc,
            )
