"""Which human gene a row name stands for."""

import re
from collections.abc import Iterable
from datetime import date, timedelta
from functools import cache

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..errors import InputError
from ..resources import ASSETS
from ..result import listed

_ENSEMBL = re.compile(r"ENSG\d{11}")
_WRAPPED_ENTREZ = re.compile(r"(?:.*\||GENEID[.:]|X|.* \()(\d+)\)?|(\d+)\.0")
_MONTHS = {"MAR": 3, "SEP": 9, "SEPT": 9, "DEC": 12}
_DATED_GENES = {
    **{(3, day): f"MARCHF{day}" for day in range(3, 12)},
    **{(9, day): f"SEPTIN{day}" for day in (*range(1, 13), 14)},
    **{(9, 15): "SELENOF", (12, 1): "DELEC1", (3, 1): "", (3, 2): ""},
}
"""By month and day, the gene that Excel turned into that date. 1 and 2 March could each be two genes."""


@cache
def _genes() -> pd.DataFrame:
    return pd.read_parquet(ASSETS / "genes.parquet")


@cache
def _names() -> tuple[dict[str, int], frozenset[str]]:
    """Every name in capitals with its row of the gene table, and those that are no longer official."""
    table = pd.read_parquet(ASSETS / "gene_names.parquet")
    return dict(zip(table["name"].tolist(), table["gene"].tolist(), strict=True)), frozenset(
        table["name"][table["old"]].tolist()
    )


def annotate(ids: Iterable[object], *, together: bool = True) -> pd.DataFrame:
    """Row for row, the current `symbol` and `entrez` of symbols, Entrez and Ensembl ids, or U133 probes.

    In a list that belongs `together`, an old symbol does not stand for a gene that is also there by its official one.
    """
    known, old = _names()
    names = [str(name).strip().upper() for name in pd.Index(ids).tolist()]
    if _are_brainarray(names):
        names = [name.removesuffix("_AT") for name in names]
    numbers_are_ids = sum(map(str.isdigit, names)) > len(names) / 20
    names = [name if numbers_are_ids or not name.isdigit() else excel_gene(name) or name for name in names]
    rows = np.array([known[name] if name in known else _respelt(name, known) for name in names], dtype=int)
    outdated = np.array([name in old for name in names], dtype=bool)
    rows[together & outdated & np.isin(rows, rows[~outdated])] = -1
    return _genes()[["symbol", "entrez"]].reindex(rows).reset_index(drop=True)


def _are_brainarray(names: list[str]) -> bool:
    """Brainarray writes Entrez ids as 7157_at, which only the absence of Affymetrix's own forms tells apart."""
    return len(names) > 500 and sum(bool(re.fullmatch(r"\d{1,5}_AT", name)) for name in names) > len(names) / 2


def _respelt(name: str, known: dict[str, int]) -> int:
    """The gene of a name with a version, a second id or R's or Excel's changes; -1 if there is none."""
    if name.startswith("CG") and name[2:10].isdigit():
        return -1
    if found := _ENSEMBL.search(name):
        return -1 if name.endswith("_PAR_Y") else known.get(found[0], -1)
    if (found := _WRAPPED_ENTREZ.fullmatch(name)) and (entrez := found[1] or found[2]) in known:
        return known[entrez]
    if re.fullmatch(r"\dE\+0\d", name):
        return known.get(f"{float(name):.0f}", -1)
    guesses = [excel_gene(name), name.replace(".", "-"), re.split(r" ?///|\|", name)[0], name.removeprefix("'")]
    guesses += [name[1:]] * bool(re.fullmatch(r"X\d+_.*AT", name))
    return next((known[guess] for guess in guesses if guess in known), -1)


def excel_gene(name: str) -> str | None:
    """The gene behind a date such as 2-Sep: empty if it could be two genes, and None if it is no such date."""
    name = name.upper()
    if re.fullmatch(r"[34]\d{4}", name):
        serial = date(1899, 12, 30) + timedelta(days=int(name))
        days = [(serial.month, serial.day)]
    elif found := re.fullmatch(r"(\d\d?)[-. ]+([A-Z]{3,4})(?:-\d{2,4})?|([A-Z]{3})[- ](\d\d?)", name):
        days = [(_MONTHS.get(found[2] or found[3], 0), int(found[1] or found[4]))]
    elif found := re.fullmatch(r"(\d{4})-(\d\d)-(\d\d)(?:[ T]00:00:00)?", name):
        year, month, day = map(int, found.groups())
        days = [(month, year - 2000 if day == 1 and year <= 2015 else day)]  # SEPT2 may become September 2002
    elif found := re.fullmatch(r"(\d\d?)[/.](\d\d?)[/.]\d{2,4}", name):
        days = [(int(found[1]), int(found[2])), (int(found[2]), int(found[1]))]
    else:
        return None
    genes = {_DATED_GENES[day] for day in days if day in _DATED_GENES}
    return None if not genes else genes.pop() if len(genes) == 1 else ""


def usual_levels(entrez: pd.Series) -> np.ndarray:
    """Each gene's mean log2 expression in the example, which tells abundances from ratios in any tissue."""
    return entrez.map(_genes().set_index("entrez")["level"].dropna()).to_numpy(float, na_value=np.nan)


def find_gene(cohort: Cohort, name: str) -> int:
    """The row of `cohort.values` for a gene's name or id, or for an uploaded row name."""
    exact = np.flatnonzero(cohort.values.index.str.upper() == name.strip().upper())
    if len(exact) == 1:
        return int(exact[0])
    symbol, entrez = annotate([name]).iloc[0]
    if entrez in cohort.gene_rows.index:
        return int(cohort.gene_rows[entrez])
    if len(exact):
        return int(exact[0])
    if pd.notna(symbol):
        raise InputError(f"{cohort.name} does not measure {symbol}.")
    alike = cohort.symbols[cohort.symbols.str.upper().str.startswith(name.strip().upper()[:3])].unique().sort_values()
    raise InputError(f"There is no gene called {name}." + (f" There are {listed(alike)}." if len(alike) else ""))
