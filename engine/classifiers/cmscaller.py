"""The classifiers of the CMScaller package, on its published parameters."""

from typing import Any

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..model import Model
from ..resources import parsed, read_r_data
from ..stats import standardise_rows
from .forest import forest_prediction, from_r
from .method import CMS_CLASSES, TUMOURS, Method, Prediction
from .signature import eide_values, entrez_text, locate, marked_genes, take_rows
from .template import TEMPLATE_SUMMARY, match_template

METASTASIS_FILE = "Lothelab/CMScaller/R/sysdata.rda"


def _template_method(name: str, classes: tuple[str, ...], **row: Any) -> Method:
    file = f"Lothelab/CMScaller/data/templates.{name}.rda"

    @parsed(file)
    def template() -> Model:
        table = read_r_data(file)[f"templates.{name}"]
        arrays = {"entrez": entrez_text(table["probe"]), "marks": np.array(table["class"].tolist())}
        return Model(kind="template", name=name, arrays=arrays)

    def predict(cohort: Cohort) -> Prediction:
        arrays = template().arrays
        return match_template(cohort, arrays["entrez"].tolist(), arrays["marks"].tolist(), classes)

    return Method(
        summary=TEMPLATE_SUMMARY,
        tissue="colorectal",
        specimens=(*TUMOURS, "model"),
        classes=classes,
        score_kind="distance",
        confidence="1 minus the false discovery rate",
        genes=lambda: marked_genes(template()),
        predict=predict,
        files=(file,),
        **row,
    )


@parsed(METASTASIS_FILE)
def _metastasis_forest() -> Model:
    model = read_r_data(METASTASIS_FILE)["subData"]["model_mCMS"]
    arrays = from_r(model["forest"]) | {"entrez": entrez_text(model["xNames"])}
    return Model(kind="forest", name="lmCMScaller", arrays=arrays)


def _predict_metastasis(cohort: Cohort) -> Prediction:
    forest, values = _metastasis_forest().arrays, eide_values(cohort)
    signature = take_rows(values, locate(cohort, forest["entrez"]))
    if np.isnan(signature).any():
        signature = np.where(np.isnan(signature), np.nanmedian(values, axis=0), signature)
    z = np.nan_to_num(standardise_rows(signature))
    return forest_prediction(forest, z, cohort.samples.index, CMS_CLASSES)


METHODS = (
    _template_method(
        "CMS", CMS_CLASSES, key="cmscaller", title="CMScaller", citation="Eide et al. 2017", reference="CMS2"
    ),
    Method(
        key="cms-metastasis",
        title="CMS for liver metastases",
        summary="A random forest of 500 trees on genes z-scored across the cohort; a call needs half of the votes.",
        citation="Eide et al. 2021",
        tissue="colorectal",
        specimens=("liver metastasis",),
        classes=CMS_CLASSES,
        score_kind="probability",
        confidence="share of trees",
        genes=lambda: pd.DataFrame({"entrez": _metastasis_forest().arrays["entrez"]}),
        predict=_predict_metastasis,
        reference="CMS2",
        files=(METASTASIS_FILE,),
    ),
    _template_method(
        "CRIS",
        ("CRISA", "CRISB", "CRISC", "CRISD", "CRISE"),
        key="cris",
        title="CRIS",
        citation="Isella et al. 2017; templates of Eide et al. 2017",
    ),
    _template_method(
        "MSI", ("MSI", "MSS"), key="msi", title="MSI signature", citation="Eide et al. 2017", reference="MSS"
    ),
)
