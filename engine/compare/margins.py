"""Stored calls with their margins, and how the link to survival changes as only the surest are kept (Chen 2018)."""

from collections.abc import Sequence

import pandas as pd

from ..cohort import Cohort
from ..errors import InputError
from ..grouping import Grouping
from .agreement import surest_labels
from .cox_model import cox_model

SHARES = (1.0, 0.75, 0.5, 0.25)


def stored_calls(cohort: Cohort) -> dict[str, Grouping]:
    """Groupings from each pair of columns such as 'Verhaak' and 'Verhaak margin'."""
    sheet = cohort.samples
    return {
        name: Grouping(
            name=name,
            labels=sheet[name],
            table=pd.DataFrame({"nearest": sheet[name], "margin": sheet[f"{name} margin"]}),
        )
        for name in sheet
        if f"{name} margin" in sheet and pd.api.types.is_numeric_dtype(sheet[f"{name} margin"])
    }


def hazards_by_margin(
    cohort: Cohort, groupings: Sequence[Grouping], endpoint: str = "OS", *, reference: str | None = None
) -> pd.DataFrame:
    """Rows of method, share classified and each level's hazard ratio, against one reference throughout."""
    parts, refusal = [], InputError("Choose at least one method.")
    reference = reference or next((grouping.reference for grouping in groupings if grouping.reference), None)
    for grouping in groupings:
        for share in SHARES:
            surest = Grouping(name=grouping.name, labels=surest_labels(cohort, grouping, share), levels=grouping.levels)
            try:
                model = cox_model(
                    cohort,
                    surest,
                    endpoint,
                    reference=reference if reference in grouping.levels else grouping.levels[0],
                )
                parts.append(model.terms.assign(**{"share classified": share}))
            except InputError as error:
                refusal = error
    if not parts:
        raise refusal
    columns = ["term", "share classified", "level", "reference", "n", "events", "hazard_ratio", "low", "high", "p"]
    return pd.concat(parts, ignore_index=True)[columns].rename(columns={"term": "method"})
