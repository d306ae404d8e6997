"""Tables with a row for each gene in each sample."""

from dataclasses import replace

from ..errors import InputError
from ..read import limits
from ..read.grid import Table, is_number, table_of_frame
from ..result import listed
from .headings import names_patients, names_samples, says, words
from .layout import GENE_HEADING

_MOST_COLUMNS = 8
_VALUES = ("^(raw |read |expected )?counts?$|^reads$", r"tpm|[fr]pkm|cpm|value|expr\w*")


def widened(table: Table) -> Table:
    """A long table as genes by samples, from its counts if it has them. Others pass as they are."""
    header, top = table.header, table.top
    if not 3 <= len(header) <= _MOST_COLUMNS or not top:
        return table
    genes = [i for i, name in enumerate(header) if GENE_HEADING.fullmatch(words(name))]
    samples = [i for i, name in enumerate(header) if names_samples(name) or names_patients(name) or name == "variable"]
    samples.sort(key=lambda i: not names_samples(header[i]))
    numbers = [i for i in range(1, len(header)) if i not in genes + samples and any(is_number(r[i]) for r in top)]
    if not (genes and samples and numbers) or "variant classification" in map(words, header):
        return table
    gene, sample = genes[0], samples[0]
    top = [row for row in top if row[gene][:1].isalnum() and row[gene] != "NA"]  # control probes have no gene
    if not top or min(len({row[i] for row in top}) for i in (gene, sample)) > len(top) / 2:
        return table
    named = [i for pattern in _VALUES for i in numbers if says(pattern, words(header[i]))]
    if not named and len(numbers) > 1:
        raise InputError(
            f"{table.name} has a row for each gene and sample, and numbers under "
            f"{listed(header[i] for i in numbers)}. Give the heading value to those that are expression."
        )
    value = (named or numbers)[0]
    cells = table.to_frame()
    cells = cells[[header[i] for i in (gene, sample, value)]].set_axis(["gene", "sample", "value"], axis=1)
    cells["copy"] = cells.groupby(["gene", "sample"]).cumcount()
    rows, columns = cells[["gene", "copy"]].drop_duplicates(), cells["sample"].unique()
    limits.check_shape(table.name, len(rows), len(columns))
    if len(cells) < len(rows) * len(columns) / 2:
        raise InputError(f"{table.name} has a row for each gene and sample, but most samples lack most of its genes.")
    wide = cells.pivot(index=["gene", "copy"], columns="sample", values="value").droplevel("copy")[columns]
    note = f"The table has a row for each gene and sample. The values were taken from {header[value]}."
    return replace(table_of_frame(table.name, wide), labels=1, notes=(note,))
