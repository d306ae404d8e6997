"""A Cox model on biclusters, chosen by stepwise AIC and judged on patients who took no part in choosing it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..compare.cox import fit_cox
from ..compare.cox_model import risk_sets
from ..compare.cox_screen import stepwise_aic
from ..compare.discrimination import FOLDS, concordance, held_out_scores, linear_predictor
from ..compare.follow_up import NAMES, follow_up
from ..compare.kaplan_meier import logrank_each
from ..errors import InputError
from ..progress import Progress, silent
from ..result import Result, counted
from .biclusters import Biclusters

MOST_CANDIDATES, LEAST_EVENTS = 15, 20


@dataclass(frozen=True, eq=False, kw_only=True)
class BiclusterModel(Result):
    terms: pd.DataFrame
    """By bicluster chosen on all patients, its hazard ratio. Selection exaggerates it, so it has no p."""
    held_out_concordance: float


def _select(table: pd.DataFrame, inside: pd.DataFrame) -> list[str]:
    p = pd.Series(logrank_each(table, inside.to_numpy())[1], inside.columns)
    offered = inside[p[p < 0.05].nsmallest(MOST_CANDIDATES).index]
    x = offered.set_axis(pd.MultiIndex.from_product([offered.columns, [""]]), axis=1)
    return list(stepwise_aic(table, x, start_full=False)["terms"].iloc[-1])


def bicluster_model(
    cohort: Cohort, found: Biclusters, endpoint: str = "OS", *, progress: Progress = silent
) -> BiclusterModel:
    patients = follow_up(cohort, endpoint)
    table, inside = patients.table, found.members.loc[patients.table.index]
    if table["event"].sum() < LEAST_EVENTS:
        raise InputError(
            f"Choosing among biclusters needs {LEAST_EVENTS} events, and there are {patients.events_text()}."
        )
    rounds = iter(range(FOLDS))

    def predict(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        progress(next(rounds) / (FOLDS + 1), "Choosing biclusters without the test patients")
        return linear_predictor(
            table, inside[_select(table.iloc[train], inside.iloc[train])].to_numpy(float), train, test
        )

    score, fold = held_out_scores(table, predict)
    held_out = concordance(table.assign(stratum=table["stratum"] + fold.astype(str)), score)
    chosen = _select(table, inside)
    fit = fit_cox(risk_sets(table), inside[chosen])
    return BiclusterModel(
        terms=pd.DataFrame(
            {"samples": inside[chosen].sum().astype(int), "hazard ratio": np.exp(fit.estimates)}
        ).rename_axis("bicluster"),
        held_out_concordance=held_out,
        headline=f"On held-out patients, a model of biclusters ranks {NAMES[patients.endpoint]} with a concordance "
        f"of {held_out:.2f}, where 0.5 is guessing ({patients.events_text()}).",
        notes=(
            f"On all patients it takes {counted(len(chosen), 'bicluster')}, and there it seems to reach "
            f"{concordance(table, inside[chosen].to_numpy() @ fit.coef):.2f}. That figure and these hazard ratios "
            "are flattered by the selection.",
        ),
        method=f"Up to {MOST_CANDIDATES} biclusters with log-rank p < 0.05 were offered to a stepwise-AIC Cox model; "
        f"the whole selection was repeated in {FOLDS} folds (seed 0).",
    )
