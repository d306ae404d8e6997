"""GCT 1.2 and 1.3."""

import io
import re
from dataclasses import replace

import pandas as pd

from ..errors import InputError
from . import limits
from .grid import Table, padded
from .text import read_text, split


def is_gct(content: bytes) -> bool:
    return re.match(rb"#1\.[23][\s,;]", content) is not None


def read_gct(name: str, content: bytes) -> Table:
    stream = io.BytesIO(content)
    stream.readline()
    sizes = [int(size) for size in re.findall(rb"\d{1,12}", stream.readline(1000))]
    if len(sizes) < 2:
        raise InputError(f"The second line of {name} should give the numbers of rows and columns of a GCT file.")
    rows, samples, described, fields = sizes[:4] if len(sizes) >= 4 else (*sizes[:2], 1, 0)
    limits.check_shape(name, rows, samples)
    start = stream.tell()
    table = replace(read_text(name, content, start=start), labels=described + 1)
    if table.rows < rows + fields or sum(map(bool, table.header[described + 1 :])) < samples:
        raise InputError(
            f"{name} declares {rows:,} rows of {samples:,} samples, but holds only {max(table.rows - fields, 0):,} "
            f"rows of {max(len(table.header) - described - 1, 0):,}. It is cut off: download it again."
        )
    if not fields:
        return table
    lines = [stream.readline().decode(errors="replace") for _ in range(fields + 1)]
    cells = [padded(row, len(table.header)) for row in split(lines[1:], "\t")]
    names = pd.Index(table.header[described + 1 :], name="sample")
    facts = pd.DataFrame({row[0]: row[described + 1 :] for row in cells}, names, dtype="str").replace("-666", "")
    values = read_text(name, lines[0].encode() + content[stream.tell() :])
    return replace(values, labels=table.labels, facts=facts)
