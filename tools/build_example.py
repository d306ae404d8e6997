"""Rebuild the bundled example.

    python -m tools.build_example EXPRESSION_PARQUET TCGA_COAD_CLINICAL_FOLDER

`assets/CREDITS.md` says which packages the two inputs come from.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from engine.prepare.example import FOLDER

MONTH = 365.25 / 12
RIGHT_SIDE = ("Cecum", "Ascending Colon", "Hepatic Flexure", "Transverse Colon")


def _biotab(folder: Path, name: str) -> pd.DataFrame:
    table = pd.read_csv(folder / f"clinical_{name}_coad.txt", sep="\t", skiprows=[1, 2], dtype=str)
    return table.replace(r"^\[.*\]$", np.nan, regex=True).set_index("bcr_patient_barcode")


def _follow_up(folder: Path) -> pd.DataFrame:
    """Death on the latest death day, else alive at the latest contact; relapse on the first dated event."""
    visits = pd.concat([_biotab(folder, "patient"), _biotab(folder, "follow_up_v1.0")])
    latest = visits[["death_days_to", "last_contact_days_to"]].astype(float).groupby(level=0).max()
    end = latest["death_days_to"].fillna(latest["last_contact_days_to"])
    died = latest["death_days_to"].notna() | visits["vital_status"].eq("Dead").groupby(level=0).any()
    events = pd.concat([_biotab(folder, "nte"), _biotab(folder, "follow_up_v1.0_nte")])
    relapse = events["new_tumor_event_dx_days_to"].astype(float).groupby(level=0).min().reindex(end.index)
    table = pd.DataFrame(
        {
            "OS_months": end / MONTH,
            "OS_event": died,
            "RFS_months": relapse.fillna(end) / MONTH,
            "RFS_event": relapse.notna(),
        }
    ).astype(float)
    for endpoint in ("OS", "RFS"):
        table.loc[~table[f"{endpoint}_months"].ge(0), [f"{endpoint}_months", f"{endpoint}_event"]] = np.nan
    return table


def _clinical(folder: Path) -> pd.DataFrame:
    patients, drugs = _biotab(folder, "patient"), _biotab(folder, "drug")
    msi = pd.read_csv(folder / "coad_subtype_2012.txt", sep="\t", index_col=0)["MSI_status"]
    site = patients["anatomic_neoplasm_subdivision"]
    treated = drugs.index[drugs["pharmaceutical_therapy_type"] == "Chemotherapy"].unique()
    stage = patients["ajcc_pathologic_tumor_stage"].str.extract(r"Stage (IV|I+)", expand=False)
    facts = {
        "stage": pd.Series(pd.Categorical(stage, ["I", "II", "III", "IV"], ordered=True), patients.index),
        "T": patients["ajcc_tumor_pathologic_pt"].str.extract(r"(T\d)", expand=False),
        "N": patients["ajcc_nodes_pathologic_pn"].str.extract(r"(N\d)", expand=False),
        "M": patients["ajcc_metastasis_pathologic_pm"].str.extract(r"(M\d)", expand=False),
        "age": patients["age_at_initial_pathologic_diagnosis"].astype(float),
        "sex": patients["gender"].str.lower(),
        "site": site.str.capitalize(),
        "side": site.isin(RIGHT_SIDE).map({True: "right", False: "left"}).where(site.notna()),
        "MSI": msi[msi.str.startswith("MS")],
        "chemotherapy": pd.Series("yes", index=treated),
    }
    return pd.DataFrame(facts).reindex(patients.index).join(_follow_up(folder))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("expression", type=Path)
    parser.add_argument("clinical", type=Path)
    options = parser.parse_args()

    rsem, clinical = pd.read_parquet(options.expression), _clinical(options.clinical)
    rsem = rsem.set_index("gene")
    rsem = rsem.loc[:, rsem.columns.str[:12].isin(clinical.index)]
    patients = rsem.columns.str[:12]
    samples = clinical.loc[patients].set_axis(rsem.columns.rename("sample"))
    samples.insert(0, "patient", patients)
    samples["batch"] = np.where(rsem.isna().any(), "Batch 2", "Batch 1")
    samples.to_parquet(FOLDER / "samples.parquet")

    # One column of hundredths, gene after gene, compresses best; -1 is a missing value.
    hundredths = (100 * np.log2(rsem.clip(lower=0) + 1)).round().fillna(-1).to_numpy(np.int16)
    pd.DataFrame({"log2_hundredths": hundredths.ravel()}).to_parquet(
        FOLDER / "expression.parquet",
        compression="zstd",
        compression_level=15,
        use_dictionary=False,
        column_encoding="BYTE_STREAM_SPLIT",
    )
    rsem.index.to_frame(index=False, name="entrez").to_parquet(FOLDER / "genes.parquet", compression="zstd")

    columns = {
        "pharmaceutical_therapy_drug_name": "drug",
        "pharmaceutical_therapy_type": "kind",
        "pharmaceutical_tx_started_days_to": "start_days",
    }
    drugs = _biotab(options.clinical, "drug")[list(columns)].rename(columns=columns).rename_axis("patient")
    drugs = drugs[drugs.index.isin(patients)].astype({"start_days": float})
    drugs.reset_index().to_parquet(FOLDER / "treatments.parquet")


if __name__ == "__main__":
    main()
