"""Join clinical sheets into one table with a row a sample."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from ..errors import InputError
from ..project import unused_name
from ..result import counted, listed
from .cells import as_numbers, as_text
from .headings import heading, names_anything, names_patients, names_samples, words
from .matching import CLOSENESS, EXACT, match_names
from .status import event_values, status_text

ROW_NUMBER = "row number"


@dataclass(frozen=True, eq=False)
class Join:
    """How one sheet met the samples."""

    column: str
    """The sheet's column of names."""
    matches: pd.DataFrame
    """By sample, its `match` in that column and `how` it was found."""
    notes: tuple[str, ...] = ()


def join_sheets(
    samples: pd.DataFrame | None, sheets: Sequence[pd.DataFrame], id_columns: Sequence[str] = ()
) -> tuple[pd.DataFrame, list[Join]]:
    """Add the sheets' columns to `samples`; without samples, the sheet that names most of them leads.

    A sheet may be linked through another, as cBioPortal's patient file is through its sample file.
    """
    waiting = [_tidy(sheet) for sheet in sheets]
    if absent := [name for name in id_columns if not any(name in sheet for sheet in waiting)]:
        raise InputError(f"No clinical sheet has a column {listed(absent)} to take the sample names from.")
    table = _own_samples(waiting, id_columns) if samples is None else samples
    joins = []
    while waiting:
        offers = [_best_join(table, sheet, id_columns) for sheet in waiting]
        position = max(range(len(waiting)), key=lambda i: (offers[i][0] > 0, offers[i][1], -i))
        closeness, _, join = offers[position]
        sheet = waiting.pop(position)
        if not closeness:
            raise _no_match(table, sheet, join.column)
        table, join = _joined(table, sheet, join)
        joins.append(join)
    return table, joins


def with_row_names(sheet: pd.DataFrame) -> pd.DataFrame:
    """The table with its row names, if it has any, as a first column, and distinct trimmed headings."""
    names: dict[str, None] = {}
    for name, column in sheet.items():
        names[unused_name(" ".join(str(name).split()) or _unheaded(column), names)] = None
    table = sheet.set_axis(list(names), axis=1).reset_index(drop=True)
    if sheet.index.name is None and pd.api.types.is_integer_dtype(sheet.index):
        return table
    label = unused_name(str(sheet.index.name or "sample"), names)
    return pd.concat([pd.DataFrame({label: sheet.index.get_level_values(0)}), table], axis=1)


def _unheaded(column: pd.Series) -> str:
    """R and pandas write their row numbers without a heading, as they do names."""
    numbers = as_numbers(column)
    return ROW_NUMBER if numbers.between(0, 10 * len(column)).all() and numbers.is_unique else "sample"


def _tidy(sheet: pd.DataFrame) -> pd.DataFrame:
    tidy = with_row_names(sheet)
    for name in tidy.select_dtypes(exclude=["integer", "floating", "category"]):
        tidy[name] = as_text(tidy[name])
    # TCGA's tables repeat the header in other words, and then give its CDE_ID.
    codes = tidy.head(2).astype("str").apply(lambda column: column.str.startswith("CDE_ID")).any(axis=1)
    tidy = tidy.iloc[int(codes.to_numpy().argmax()) + 1 :] if codes.any() else tidy
    tidy = tidy.dropna(how="all").reset_index(drop=True)
    if tidy.empty:
        raise InputError("The clinical sheet has no rows. It needs a header, then a row for each sample or patient.")
    return tidy


def _id_column(sheet: pd.DataFrame, id_columns: Sequence[str]) -> str | None:
    """The column that names the rows, judged from the sheet alone."""
    chosen = [name for name in id_columns if name in sheet]
    varied = [name for name in sheet if sheet[name].nunique() > sheet[name].count() / 20]
    named = [name for name in varied if names_samples(name)] + [name for name in varied if names_patients(name)]
    first = sheet.iloc[:, 0]
    about = heading(str(first.name))
    distinct = first.nunique() >= 0.9 * len(sheet) and not (about.endpoint or about.says_time)
    usable = distinct and (as_numbers(first).isna().any() or as_numbers(first).is_monotonic_increasing)
    return next(iter(chosen + named), str(first.name) if usable else None)


def _own_samples(sheets: list[pd.DataFrame], id_columns: Sequence[str]) -> pd.DataFrame:
    """Sample names where there is no matrix. A lone sheet without any has its rows numbered."""
    named = [(sheet, column) for sheet in sheets if (column := _id_column(sheet, id_columns))]
    if not named:
        column = unused_name("sample", sheets[0].columns)
        sheets[0].insert(0, column, [f"Row {row + 1}" for row in range(len(sheets[0]))])
        named = [(sheets[0], column)]
    sheet, column = max(named, key=lambda pair: (names_samples(pair[1]), pair[0][pair[1]].nunique()))
    return pd.DataFrame(index=pd.Index(as_text(sheet[column]).dropna().unique(), dtype="str", name="sample"))


def _best_join(table: pd.DataFrame, sheet: pd.DataFrame, id_columns: Sequence[str]) -> tuple[float, bool, Join]:
    """How well the sheet's best column matches, whether it names the samples themselves, and the join."""
    likeliest = _id_column(sheet, id_columns) or str(sheet.columns[0])
    columns = [likeliest]
    if likeliest not in id_columns:
        columns = [name for name in (likeliest, *sheet.columns.drop(likeliest)) if _may_name(sheet, name, likeliest)]
        columns = _without_rival_numbers(table.index, sheet, columns)
    links = [name for name in table if names_patients(name) or names_samples(name) or name == "title"]
    best = (0.0, False, Join(likeliest, pd.DataFrame()))
    for link in (None, *links):
        keys = table.index.to_series() if link is None else as_text(table[link]).dropna()
        for column in columns:
            ids = as_text(sheet[column]).dropna().unique()
            if link and (len(ids) < len(sheet) / 20 or not (column == likeliest or words(column) == words(link))):
                continue
            found = match_names(keys, ids)
            matches = found.reindex(keys).set_axis(keys.index).dropna()
            closeness = sum(CLOSENESS[how] for how in matches["how"]) * (0.45 if link else 1)
            if closeness > best[0]:
                how = matches["how"] if link is None else f"through {link}"
                best = (closeness, link is None, Join(column, matches.assign(how=how)))
            if closeness == len(table):
                return best
    return best


def _may_name(sheet: pd.DataFrame, name: str, likeliest: str) -> bool:
    """Ages and times can equal sample names that are numbers, so those need a heading or a place that says so."""
    cells = sheet[name].dropna()
    if names_samples(name) or names_patients(name) or as_numbers(cells.head(20)).isna().any():
        return True
    signs = (name == likeliest, names_anything(name), cells.nunique() >= 0.9 * len(cells))
    return words(name).endswith(" id") or (sum(signs) > 1 and words(name) != "age")


def _without_rival_numbers(names: pd.Index, sheet: pd.DataFrame, columns: list[str]) -> list[str]:
    """Numbered samples also match row numbers and other numberings, each to other rows. At most one is kept."""
    numbered = [name for name in columns if as_numbers(sheet[name].dropna().head(20)).notna().all()]
    if len(numbered) < 2:
        return columns
    found = {name: len(match_names(names, as_text(sheet[name]).dropna())) for name in numbered}
    rivals = [name for name in numbered if found[name] > max(found.values()) / 2]
    best = [name for name in rivals if names_samples(name) and words(name) != "id"] or rivals
    if len({tuple(as_numbers(sheet[name]).fillna(-1)) for name in best}) > 1:
        raise InputError(
            f"The samples are numbered, and the sheet's columns {listed(best)} each hold those numbers, in different "
            "rows. Give the heading Sample to the one that names them, and to no other."
        )
    return [name for name in columns if name not in rivals or name == best[0]]


def _no_match(table: pd.DataFrame, sheet: pd.DataFrame, column: str) -> InputError:
    theirs = listed(as_text(sheet[column]).dropna().head(2)) or "nothing"
    return InputError(
        f"None of the {counted(len(table), 'sample')} appears in the clinical sheet. The samples have names like "
        f"{listed(table.index[:2])}; the sheet's column {column} has {theirs}. Give the sheet a column that holds "
        "the samples' names."
    )


def _joined(table: pd.DataFrame, sheet: pd.DataFrame, join: Join) -> tuple[pd.DataFrame, Join]:
    ids = as_text(sheet[join.column])
    used = ids.isin(join.matches["match"])
    rows, notes = _one_row_each(sheet[used].set_axis(ids[used]))
    rows = rows.reindex(join.matches["match"]).set_axis(join.matches.index).reindex(table.index)
    if not names_patients(join.column):
        rows = rows.drop(columns=join.column)
    rows = rows.drop(columns=ROW_NUMBER, errors="ignore")
    columns = dict(table.items())
    for name, new in rows.items():
        name = str(name)
        if name in columns:
            new, old = _reconciled(columns[name], new)
            if old is not None:
                earlier = unused_name(f"earlier {name}", columns)
                columns[earlier] = old
                notes.append(f"Two sheets disagree on {name}. The later is used, and the other kept as {earlier}.")
        columns[name] = new
    ways = join.matches["how"].value_counts()
    how = "" if list(ways.index) == [EXACT] else f" ({listed(f'{n:,} {way}' for way, n in ways.items())})"
    lines = [
        f"Matched {len(join.matches):,} of {counted(len(table), 'sample')} to the sheet's column {join.column}{how}."
    ]
    if len(absent := table.index.difference(join.matches.index, sort=False)):
        lines.append(f"Not in that sheet, and kept without its facts: {listed(absent)}.")
    if len(spare := ids[~used].dropna().unique()):
        lines.append(f"In that sheet but not among the samples, and so unused: {listed(spare, 3)}.")
    if ids.isna().any():
        lines.append(f"Left out {counted(int(ids.isna().sum()), 'row')} with no {join.column}.")
    return pd.DataFrame(columns, index=table.index), Join(join.column, join.matches, (*lines, *notes))


def _reconciled(old: pd.Series, new: pd.Series) -> tuple[pd.Series, pd.Series | None]:
    """One column from two sheets' versions of it, and the earlier one if they contradict each other."""
    both = pd.concat([status_text(old), status_text(new)]).dropna().rename(new.name)
    if (latest := _latest(both)) is not None:
        return latest.reindex(old.index), None
    agree = both.str.casefold().groupby(level=0).nunique().max() <= 1
    return as_text(new).fillna(as_text(old)), None if agree or both.empty else old


def _one_row_each(rows: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Fold repeated rows, such as one a visit or a drug. Words are listed; numbers that differ are unknown."""
    if rows.index.is_unique:
        return rows, []
    folded = rows.groupby(level=0, sort=False).first()
    differs = rows.groupby(level=0, sort=False).nunique() > 1
    unknown = []
    for name in differs.columns[differs.any()]:
        cells = as_text(rows[name]).dropna()
        about = heading(name)
        if (latest := _latest(cells)) is not None:
            folded[name] = latest
        elif as_numbers(cells).notna().mean() > 0.8 or (about.endpoint and about.whole_span):
            folded[name] = folded[name].mask(differs[name])
            unknown.append(name)
        else:
            folded[name] = cells.groupby(level=0).agg(lambda group: "; ".join(sorted(set(group))))
    repeated = rows.index[rows.index.duplicated()].unique()
    notes = [f"Several rows were folded into one for {listed(repeated, 3)}."]
    if unknown:
        notes.append(f"Where one patient's rows disagree on {listed(unknown)}, that value is taken as unknown.")
    return folded, notes


def _latest(cells: pd.Series) -> pd.Series | None:
    """By id, what repeated follow-up comes to: the last contact, the first event, dead once dead."""
    about = heading(str(cells.name))
    endpoint = about.endpoint or ("OS" if about.says_status else None)
    if about.whole_span or about.spare or not (about.follow_up or endpoint) or cells.empty:
        return None
    if about.says_date and cells.map(lambda cell: re.match(r"\d{4}-\d\d-\d\d", cell)).all():
        order = cells
    elif about.says_time and not about.says_status:
        order = as_numbers(cells.reset_index(drop=True))
    elif endpoint and (meanings := event_values(cells.reset_index(drop=True), endpoint)):
        order = -status_text(cells.reset_index(drop=True)).map(meanings).astype(float)
    else:
        return None
    ranked = pd.Series(order.to_numpy()).sort_values(ascending=not about.follow_up or about.says_status, kind="stable")
    return cells.iloc[ranked.index].groupby(level=0).first()
