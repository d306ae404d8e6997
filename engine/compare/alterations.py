"""What mutation and copy-number layers say about each sample."""

import numpy as np
import pandas as pd

from ..cohort import Cohort, Layer

PATHWAYS = {
    "WNT": ("APC", "CTNNB1", "RNF43", "AXIN2", "AMER1", "TCF7L2"),
    "RAS-MAPK": ("KRAS", "NRAS", "BRAF", "ERBB2", "ERBB3", "MAP2K1"),
    "PI3K": ("PIK3CA", "PIK3R1", "PTEN", "AKT1"),
    "TGF-beta": ("SMAD2", "SMAD3", "SMAD4", "TGFBR1", "TGFBR2", "ACVR2A", "ACVR1B"),
    "p53": ("TP53", "ATM"),
}
HYPERMUTATED_EXOME = 450
"""Non-silent variants: about 12 a megabase."""
HYPERMUTATED_FOLD = 4
"""Where only some genes were read, this many times the cohort's median."""
_YES_NO = pd.CategoricalDtype(["No", "Yes"])


def yes_no(flags: pd.Series) -> pd.Series:
    return flags.astype(float).map({0.0: "No", 1.0: "Yes"}).astype(_YES_NO)


def sample_summaries(layer: Layer) -> pd.DataFrame:
    """By sample: mutation load, hypermutation and altered pathways, or the number of copy-number events."""
    values = layer.values
    if layer.kind == "copy number":
        level = 0.5 if (values.fillna(0) % 1 == 0).all(axis=None) else 0.3
        gains, losses = (values > level).sum(), (values < -level).sum()
        return pd.DataFrame({"Copy-number events": gains + losses, "Gains": gains, "Losses": losses}, dtype=float)
    if layer.kind != "mutation":
        return pd.DataFrame(index=values.columns)
    load = values.sum() if layer.sample_totals is None else layer.sample_totals.reindex(values.columns)
    table = pd.DataFrame({"Mutation load": load.astype(float)})
    if len(values) >= 100:
        exome = layer.sample_totals is not None and len(values) > 5000
        table["Hypermutated"] = yes_no(
            load >= (HYPERMUTATED_EXOME if exome else HYPERMUTATED_FOLD * max(load.median(), 3))
        )
    for name, genes in PATHWAYS.items():
        if len(own := values[values.index.isin(genes)]) > 1:
            table[f"{name} pathway altered"] = yes_no(own.max())
    return table


def frequently_mutated(layer: Layer, most: int = 20) -> pd.DataFrame:
    """The genes altered most often, known drivers first, with samples sorted into a staircase."""
    values = layer.values
    drivers = values.index.isin([gene for genes in PATHWAYS.values() for gene in genes]) & (values.mean(axis=1) >= 0.03)
    top = values.loc[(values.mean(axis=1) + drivers).nlargest(most).index]
    top = top.loc[top.mean(axis=1).sort_values(ascending=False, kind="stable").index]
    return top.iloc[:, np.lexsort(-top.fillna(-1).to_numpy()[::-1])]


def layers_of(cohort: Cohort, *kinds: str) -> list[str]:
    return [name for name, layer in cohort.layers.items() if layer.kind in kinds and layer.values.size]
