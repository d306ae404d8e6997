"""R's .rds and .rda files: matrices, data frames and ExpressionSets."""

import warnings
from dataclasses import replace
from typing import Any

import pandas as pd

from ..errors import InputError
from . import limits
from .files import File
from .grid import Table, table_of_frame

SIGNATURES = (b"X\n\x00", b"RDX2\n", b"RDX3\n")


def read_r_objects(file: File) -> list[Table]:
    from rdata.conversion import DEFAULT_CLASS_MAP, convert
    from rdata.parser import DEFAULT_ALTREP_MAP, parse_data

    def bounded(expand: Any) -> Any:
        def checked(state: Any) -> Any:
            limits.check_shape(file.name, int(state.value[0]), 1)  # 1:n is stored in a few bytes, whatever n
            return expand(state)

        return checked

    expanders = {name: bounded(f) if name.startswith(b"compact") else f for name, f in DEFAULT_ALTREP_MAP.items()}
    classes = {**DEFAULT_CLASS_MAP, "POSIXct": lambda seconds, _: pd.to_datetime(seconds, unit="s")}
    single = file.content.startswith(b"X")
    try:
        with warnings.catch_warnings(action="ignore"):  # of R classes that rdata keeps as plain objects
            parsed = parse_data(file.content, extension=".rds" if single else ".rda", altrep_constructor_dict=expanders)
            objects = convert(parsed, constructor_dict=classes, default_encoding="utf8")
        named = {file.name: objects} if single else {f"{file.name} ({name})": value for name, value in objects.items()}
        tables = [table for name, value in named.items() for table in _tables(name, value)]
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"{file.name} is damaged, or holds R objects that cannot be read. Save it with write.csv()."
        ) from error
    if not tables:
        raise InputError(
            f"{file.name} holds no matrix with row and column names, data frame or ExpressionSet. From a "
            "SummarizedExperiment or DESeqDataSet, save assay(x) with saveRDS()."
        )
    return tables


def _tables(name: str, value: Any) -> list[Table]:
    if isinstance(value, pd.DataFrame):
        numbered = value.index.equals(pd.RangeIndex(1, len(value) + 1))
        return [table_of_frame(name, value.reset_index(drop=True) if numbered else value)]
    if hasattr(value, "to_pandas") and value.ndim == 2:
        return [table_of_frame(name, value.to_pandas().rename_axis(index=None))]
    if hasattr(value, "assayData"):
        genes = value.featureData.data.filter(regex=r"(?i)symbol|entrez|ensembl")
        matrix = value.assayData["exprs"].to_pandas()
        matrix.index = pd.MultiIndex.from_arrays([matrix.index, *(genes[c] for c in genes)], names=["id", *genes])
        facts = value.phenoData.data.set_axis(matrix.columns.astype("str").rename("sample"))
        return [replace(table_of_frame(name, matrix), labels=matrix.index.nlevels, facts=facts if facts.size else None)]
    if isinstance(value, dict):  # a list, such as edgeR's DGEList
        return [table for key, part in value.items() for table in _tables(f"{name} ({key})", part)]
    return []
