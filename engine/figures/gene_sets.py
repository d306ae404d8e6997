"""The heat map of groups by gene sets."""

import numpy as np
import plotly.graph_objects as go

from ..compare.enrichment import SetTests
from .charts import matrix

MOST_SETS = 32


def set_heatmap(tests: SetTests, samples: int) -> go.Figure:
    """Of a large collection, each group's most significant sets, grouped by where they are highest."""
    table = tests.table
    signed, adjusted = (
        table.pivot(index="gene set", columns="group", values=name).loc[
            table["gene set"].unique(), table["group"].unique()
        ]
        for name in ("signed", "fdr")
    )
    if len(signed) > MOST_SETS:
        signed = signed.loc[signed.rank(ascending=False).min(axis=1).nsmallest(MOST_SETS).index]
        signed = signed.iloc[np.lexsort((-signed.max(axis=1), signed.fillna(0).to_numpy().argmax(axis=1)))]
    marks = adjusted.loc[signed.index].map(lambda q: "•" if q < 0.05 else "")
    title = f"Gene sets high (red) or low (blue) in each group; • is FDR < 5% (n = {samples:,})"
    return matrix(signed, title=title, legend="±log10 p", limit=10, marks=marks, xaxis_side="top", margin_t=80)
