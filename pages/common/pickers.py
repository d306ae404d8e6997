"""Widgets that several pages share."""

from collections.abc import Callable, Mapping, MutableMapping, Sequence
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.cohort import ENDPOINTS, Cohort
from engine.compare.gene_sets import BUNDLED, DOWNLOADED, PANEL, GeneSets, as_model, file_of, from_model, read_gmt
from engine.grouping import MOST_LEVELS, Grouping, as_grouping, is_continuous
from engine.prepare.endpoints import require_endpoint
from engine.resources import is_present

from .binding import bound
from .cache import attempt, remember
from .files import take_files
from .state import choices, choose_grouping, groupings, project
from .subtypes import ensure_subtypes
from .text import show_refusal, text

KEEP: Mapping[str, Any] = {"persist_state": "session"}
"""Pass as `**KEEP` to a keyed widget, so that it keeps its value across pages."""


def settings(label: str = "Settings") -> DeltaGenerator:
    return st.expander(label, icon=":material/tune:")


def pick_view(views: Sequence[str], *, key: str) -> str:
    """Tabs of which only the chosen one is computed."""
    if st.session_state.get(f"{key} view", views[0]) not in views:
        del st.session_state[f"{key} view"]
    return st.segmented_control(
        "View",
        views,
        default=views[0],
        required=True,
        key=f"{key} view",
        label_visibility="collapsed",
        **KEEP,
    )


def pick_stored(
    label: str,
    options: Sequence[str],
    store: MutableMapping[str, Any],
    name: str,
    *,
    default: str | None = None,
    shown: Callable[[str], str] = str,
    then: Callable[[], object] = lambda: None,
    **widget: Any,
) -> str:
    """A menu whose value lives in `store[name]`, where code may set it too. `then` follows a change."""

    def keep(choice: str) -> None:
        store[name] = choice
        then()

    value = store[name] if store.get(name) in options else default or options[0]
    return st.selectbox(label, options, format_func=shown, **bound(name, value, keep), **widget)


def pick_several(
    label: str,
    options: Sequence[str],
    store: MutableMapping[str, Any],
    name: str,
    *,
    default: Sequence[str],
    **widget: Any,
) -> list[str]:
    """As `pick_stored`, for any number of the options."""
    value = [option for option in dict.fromkeys(store.get(name, default)) if option in options]
    return st.multiselect(label, options, **bound(name, value, lambda chosen: store.update({name: chosen})), **widget)


def grouping_names(cohort: Cohort) -> list[str]:
    """Saved groupings, then the clinical columns that can split the cohort."""
    columns = [
        name
        for name in cohort.clinical_columns
        if is_continuous(cohort.samples[name]) or cohort.samples[name].nunique() <= MOST_LEVELS
    ]
    return list(dict.fromkeys([*groupings(), *columns]))


def named_grouping(cohort: Cohort, name: str) -> Grouping:
    return groupings().get(name) or remember(as_grouping, cohort, name)


def pick_grouping(cohort: Cohort, *, label: str = "Compare", width: int = 320) -> Grouping:
    """The grouping in force. A cohort that has none yet gets its default subtypes first."""
    ensure_subtypes()
    names = grouping_names(cohort)
    if not names:
        show_refusal(
            "There is nothing to split these samples by yet. Call subtypes on the Classification page, "
            "find clusters under Clusters and risk, or add a clinical sheet on the Upload page."
        )
        st.stop()
    hint = "Subtypes, saved groups and clinical columns. The choice holds on every page."
    name = pick_stored(label, names, choices(), "grouping", help=hint, width=width)
    choose_grouping(name)
    return named_grouping(cohort, name)


def pick_endpoint(cohort: Cohort, *, names: Mapping[str, str] | None = None) -> str:
    """One of the cohort's endpoints, or of `names` (endpoint to its words)."""
    offered = names or {endpoint: ENDPOINTS[endpoint] for endpoint in cohort.endpoints}
    if not offered:
        remember(require_endpoint, cohort, "OS")  # says what the sheet lacks, and ends the page
    return pick_stored(
        "Endpoint", list(offered), choices(), "endpoint", shown=lambda e: offered[e].capitalize(), width=260
    )


def pick_columns(
    cohort: Cohort, label: str, *, name: str, without: Sequence[str] = (), default: Sequence[str] = ()
) -> list[str]:
    """Clinical columns, saved with the project under `name`."""
    options = [column for column in cohort.clinical_columns if column not in without]
    return pick_several(label, options, choices(), name, default=default, placeholder="Nothing", width=460)


def pick_gene_sets(*, default: str = PANEL, key: str) -> GeneSets | str:
    """A bundled or downloadable collection, or one that the visitor adds."""
    with st.container(horizontal=True, vertical_alignment="bottom", width="content"):
        place = st.container(width="content")
        with st.popover("Add your own", icon=":material/add:"):
            for file in take_files("A GMT file", key="gene sets", several=False):
                if sets := attempt(read_gmt, file):
                    project().models[sets.name] = as_model(sets)
                    choices()[f"{key} sets"] = sets.name
        own = {name: model for name, model in project().models.items() if model.kind == "gene sets"}
        with place:
            name = pick_stored(
                "Gene sets",
                list(dict.fromkeys([*BUNDLED, *DOWNLOADED, *own])),
                choices(),
                f"{key} sets",
                default=default,
                shown=lambda name: (
                    name + " (needs a download)" * (name in DOWNLOADED and not is_present(file_of(name)))
                ),
                width=200,
            )
    return remember(from_model, own[name]) if name in own else name


def pick_gene(cohort: Cohort, *, key: str, label: str = "Gene") -> int:
    """The row of `cohort.values` for a gene that the user types."""
    from engine.prepare.genes import find_gene

    remember(Cohort.require_values, cohort, "Choosing a gene")
    start = "CDX2" if "CDX2" in cohort.symbols else cohort.symbols[0]
    hint = text("A symbol, an Entrez or Ensembl id, or a row name of your matrix.")
    typed = st.text_input(label, start, key=key, help=hint, width=260, **KEEP)
    return remember(find_gene, cohort, typed.strip() or start)
