"""What marks each cluster: its specific sites or genes, their expression, and the gene sets behind them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from ..cohort import Cohort
from ..compare.differential import contrasts
from ..compare.enrichment import over_representation
from ..compare.gene_sets import GeneSets, as_sets
from ..errors import InputError
from ..grouping import Grouping
from ..prepare.genes import annotate
from ..prepare.methylation_probes import are_probes, probe_genes
from ..result import Result, counted
from ..stats import fdr
from .cluster_features import feature_names, feature_noun

LEAST_BETA, LEAST_LOG2 = 0.1, 0.5
LEAST_JACCARD = 0.375
MOST_SETS = 30


@dataclass(frozen=True, eq=False, kw_only=True)
class EnrichmentMap(Result):
    sets: pd.DataFrame
    edges: pd.DataFrame
    """first, second and the Jaccard index of the genes hit."""


def specific_features(cohort: Cohort, by: Grouping, features: pd.Index, *, large: bool = True) -> pd.DataFrame:
    """By feature, where it stands out most, if clearly: cluster, direction, difference, fdr and row.

    Without `large`, a significant difference of any size will do.
    """
    rows = feature_names(cohort).get_indexer(features)
    few = Cohort(
        name=cohort.name,
        samples=cohort.samples,
        values=cohort.values.iloc[rows],
        features=cohort.features.iloc[rows],
        scale=cohort.scale,
    )
    found = contrasts(few, by)
    change, adjusted = np.nan_to_num(found.log_fc), np.array([fdr(row) for row in found.p])
    smaller = (
        -found.labels.value_counts()[found.groups].to_numpy()[:, None] * 1e-12
    )  # of two clusters, the smaller stands out
    best, each = (np.abs(change) + smaller).argmax(axis=0), np.arange(len(rows))
    up, down = ("hypermethylated", "hypomethylated") if cohort.scale == "beta" else ("high", "low")
    difference = change[best, each]
    table = pd.DataFrame(
        {
            "cluster": np.array(found.groups)[best],
            "direction": np.where(difference > 0, up, down),
            "difference": difference,
            "fdr": adjusted[best, each],
            "row": rows,
        },
        features.rename(feature_noun(cohort)),
    )
    clear = (table["fdr"] < 0.05) & (
        table["difference"].abs() > large * (LEAST_BETA if cohort.scale == "beta" else LEAST_LOG2)
    )
    return table[clear].sort_values(["cluster", "fdr"])


def genes_of(cohort: Cohort, rows: np.ndarray) -> pd.DataFrame:
    """By feature, symbol and entrez; a probe has a row for each of its genes. Probes need the manifest."""
    names = feature_names(cohort)[rows]
    if not are_probes(cohort.values.index):
        return cohort.features.iloc[rows].set_axis(names).dropna()
    symbols = probe_genes(names)
    return (
        annotate(symbols, together=False)
        .set_axis(symbols.index)
        .dropna()
        .reset_index()
        .drop_duplicates()
        .set_index(symbols.index.name or "index")
    )


def paired_expression(cohort: Cohort, markers: pd.DataFrame, expression: Cohort) -> pd.DataFrame:
    """For each specific site and its gene, the correlation of methylation with expression in the same patients."""
    theirs = expression.tumours.patients.drop_duplicates()
    partner = cohort.patients.map(pd.Series(theirs.index, theirs.to_numpy())).dropna()
    genes = genes_of(cohort, markers["row"].to_numpy())
    genes = genes[genes["entrez"].isin(expression.gene_rows.index)]
    if len(partner) < 10 or genes.empty:
        raise InputError(
            f"{expression.name} has {counted(len(partner), 'patient')} of this cohort and "
            f"{counted(len(genes), 'gene')} of these sites; too few to compare."
        )
    beta = cohort.values.iloc[markers["row"][genes.index]][partner.index].reset_index(drop=True)
    level = pd.DataFrame(
        expression.values.iloc[expression.gene_rows[genes["entrez"]]][partner].to_numpy(), columns=partner.index
    )
    varied = (level.std(axis=1) > 0).to_numpy()
    table = markers.loc[genes.index, ["cluster", "direction"]].assign(gene=genes["symbol"].to_numpy())[varied]
    return table.assign(correlation=beta[varied].corrwith(level[varied], axis=1).to_numpy()).sort_values("correlation")


def enrichment_map(cohort: Cohort, markers: pd.DataFrame, sets: GeneSets | str = "Pathways") -> EnrichmentMap:
    """Gene sets among the markers' genes, against those of all features measured, linked where their hits overlap."""
    sets = as_sets(sets)
    genes = genes_of(cohort, markers["row"].to_numpy())["entrez"].unique()
    table = over_representation(genes, genes_of(cohort, np.arange(len(cohort.values)))["entrez"], sets)
    sure, table = int((table["fdr"] < 0.05).sum()), table[table["p"] < 0.05].head(MOST_SETS)
    if table.empty:
        raise InputError(
            f"No set of {sets.name} is over-represented among the {counted(len(genes), 'gene')} of these markers."
        )
    hits = sparse.csr_array(sets.only(table.index).members(pd.Index(genes)))
    shared = (hits @ hits.T).toarray()
    jaccard = shared / (shared.diagonal() + shared.diagonal()[:, None] - shared)
    first, second = np.nonzero(np.triu(jaccard > LEAST_JACCARD, 1))
    return EnrichmentMap(
        sets=table,
        edges=pd.DataFrame({"first": first, "second": second, "jaccard": jaccard[first, second]}),
        headline=f"{counted(sure, 'gene set is', 'gene sets are')} enriched among the markers' {len(genes):,} genes "
        "(FDR < 0.05)."
        if sure
        else f"No gene set is enriched among the markers' {len(genes):,} genes once the number of sets is allowed "
        "for. The closest are shown.",
        method=f"Marker genes were tested for {sets.name} gene sets (hypergeometric), linked at a Jaccard index over "
        f"{LEAST_JACCARD}.",
    )
