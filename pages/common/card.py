"""All that is known of one sample."""

import pandas as pd
import streamlit as st

from engine.classifiers.accounts import ACCOUNTS
from engine.classifiers.classify import headline
from engine.classifiers.cms import explain
from engine.cohort import Cohort
from engine.figures.classification import gene_pulls, one_sample_scores
from engine.grouping import Grouping

from .cache import outcome
from .display import show_figure
from .state import cohort_in_force, groupings
from .text import show_notes, text

MOST_FACTS = 24


def show_sample_card(cohort: Cohort, grouping: Grouping, sample: str) -> None:
    """The sample's group and scores, the genes behind a CMS call, its other labels and its clinical facts."""
    label = grouping.labels.get(sample)
    row = grouping.table.loc[sample] if sample in grouping.table.index else pd.Series()
    with st.container(border=True):
        nickname = f" ({ACCOUNTS[label].nickname})" if label in ACCOUNTS else ""
        st.markdown("#### " + text(f"{sample}: {'no call' if pd.isna(label) else label}{nickname}"))
        if pd.notna(row.get("reason")):
            st.markdown(text(row["reason"]))
        if sample in grouping.scores.index and pd.notna(row.get("nearest")):
            left, right = st.columns(2)
            with left:
                show_figure(
                    one_sample_scores(grouping, sample),
                    name=f"Scores of {sample}",
                    source=grouping,
                    caption=headline(grouping, pd.Index([sample])),
                )
            if grouping.provenance.get("method") == "cms":
                with right:
                    _show_pulls(sample, row["nearest"])
        facts = {name: other.labels.get(sample) for name, other in groupings().items() if name != grouping.name}
        facts |= cohort.samples.loc[sample].dropna().head(MOST_FACTS).to_dict()
        shown = (f"{k}: {v:.4g}" if isinstance(v, float) else f"{k}: {v}" for k, v in facts.items() if pd.notna(v))
        show_notes(filter(None, [" · ".join(shown)]))


def _show_pulls(sample: str, nearest: str) -> None:
    """Explain the call within the very cohort that it was made in, whatever filter is in force."""
    whole = cohort_in_force()
    source = next(part for part in whole.sources or (whole,) if sample in part.samples.index)
    pulls = outcome(explain, source.tumours, sample).value
    if pulls is not None:
        show_figure(gene_pulls(pulls, nearest), name=f"Genes behind the call of {sample}", data=pulls, source=pulls)
