"""Studies in tables: tidy, with a column for each level, or with a column for each expert."""

import re
import unicodedata

import numpy as np

from gamesolve.arrays import Bools, Floats
from gamesolve.errors import InputError
from gamesolve.magnitudes.study import NO_ANSWER, Rows
from gamesolve.tables import Table

_EXPERT = ("expert", "expert id", "expert name", "assessor", "judge", "forecaster")
_ITEM = ("item", "item id", "item name", "question", "question id", "variable")
_LEVEL = ("level", "quantile", "percentile", "probability")
_VALUE = ("value", "answer", "estimate", "assessment", "judgment", "judgement")
_TRUTH = ("truth", "realisation", "realization", "true value", "actual", "outcome")
_SCALES = {"uni": False, "uniform": False, "linear": False, "log": True, "logarithmic": True}
_LEVEL_NAME = re.compile(
    r"(?:q|p|x|quantile|percentile)?[ _]?(?P<number>\d{1,9}(?:[.,]\d{1,20})?|[.,]\d{1,20})"
    r" ?(?P<percent>%|st|nd|rd|th)?[ _-]?(?:quantile|percentile|ile|tile)?"
)


def table_answers(table: Table) -> Rows:
    """The answers in a table, in whichever of the three layouts its header shows."""
    if not len(table):
        raise InputError(f"{table.name} holds no answers below its header")
    item, expert, level = _needed(table, _ITEM), table.find(*_EXPERT), table.find(*_LEVEL)
    taken = {item, expert, level, table.find(*_TRUTH), table.find("scale")}
    others = [column for column in table.filled() if column not in taken]
    items = _labels(table, item)
    if level is None:
        experts = _labels(table, _needed(table, _EXPERT))
        columns, levels = _level_columns(table, others)
        return Rows(experts, items, levels, _values(table, columns, items), table.place, _log_items(table, items))
    levels = _level_cells(table, level)
    if expert is not None:
        values = _values(table, [_needed(table, _VALUE)], items)
        return Rows(_labels(table, expert), items, levels, values, table.place, _log_items(table, items))
    if len(others) < 2 or table.find(*_VALUE) is not None:
        _needed(table, _EXPERT)
    count = len(others)
    return Rows(
        [table.names[column] for column in others] * len(table),
        [name for name in items for _ in others],
        levels.repeat(count, axis=0),
        _values(table, others, items).reshape(-1, 1),
        lambda cell: table.place(cell // count, others[cell % count]),
        _log_items(table, items),
    )


def table_truths(table: Table, *, alone: bool) -> dict[str, float]:
    """The truths in a table of answers, or `alone` in a table of their own. An item's truth may be repeated."""
    column = _needed(table, _TRUTH + _VALUE) if alone else table.find(*_TRUTH)
    if column is None:
        return {}
    items, values = _labels(table, _needed(table, _ITEM)), table.numbers([column])[:, 0]
    truths: dict[str, float] = {}
    for row in np.flatnonzero(~np.isnan(values) & ~np.isin(values, NO_ANSWER)).tolist():
        if truths.setdefault(items[row], values[row]) != values[row]:
            both = f"{truths[items[row]]:.10g} and {values[row]:.10g}"
            raise table.error(row, column, f"item {items[row]!r} has two realisations, {both}")
    return truths


def _needed(table: Table, names: tuple[str, ...]) -> int:
    if (column := table.find(*names)) is None:
        wanted, found = ", ".join(map(repr, names[1:])), ", ".join(map(repr, table.names[:12]))
        raise InputError(f"{table.name} needs a column {names[0]!r} (or {wanted}), but its columns are {found}")
    return column


def _labels(table: Table, column: int) -> list[str]:
    labels = table.text(column)
    if "" in labels:
        raise table.error(labels.index(""), column, "the name is missing")
    # A slip in one row would otherwise split an item or an expert in two.
    spellings: dict[str, str] = {}
    for label in dict.fromkeys(labels):
        plain = " ".join(unicodedata.normalize("NFKC", label).casefold().rstrip(".").split())
        if (first := spellings.setdefault(plain, label)) != label:
            fault = f"{label!a} is nearly {first!a}: spell them alike, or make them differ by more"
            raise table.error(labels.index(label), column, fault)
    return labels


def _values(table: Table, columns: list[int], items: list[str]) -> Floats:
    values, percent = table.numbers(columns), table.parse(columns).percent
    in_percent = {items[row] for row in np.flatnonzero(percent.any(axis=1))}
    for row, column in np.argwhere(~percent & (np.abs(values) > 0)).tolist() if in_percent else ():
        if items[row] in in_percent:
            fault = f"other answers to item {items[row]!r} have a % sign: write it on all of them, or on none"
            raise table.error(row, columns[column], fault)
    return values


def _level_columns(table: Table, columns: list[int]) -> tuple[list[int], Floats]:
    """The columns whose names are levels, such as 5%, q05, 0.05 or median, and those levels."""
    found: dict[int, tuple[float, bool]] = {}
    for column in columns:
        name = table.names[column].lower()
        if match := _LEVEL_NAME.fullmatch("50%" if name == "median" else name):
            number = float(match["number"].replace(",", "."))
            found[column] = (number / 100, True) if match["percent"] else (number, False)
        elif re.search(r"\d|\b(low|lower|high|upper|best|min|max)\b", name.replace("_", " ")):
            raise InputError(f"{table.name}: cannot tell the level of column {name!r}: name it like '5%', or remove it")
    if not found:
        names = ", ".join(map(repr, table.names[:12]))
        raise InputError(f"{table.name} needs columns 'level' and 'value', or levels like '5%', but it has {names}")
    numbers, percent = (np.array(each) for each in zip(*found.values(), strict=True))
    levels = _as_levels(numbers, percent, table)
    if len(set(levels)) < len(levels):
        raise InputError(f"{table.name} has two columns for one level, among {[table.names[each] for each in found]}")
    return list(found), levels


def _level_cells(table: Table, column: int) -> Floats:
    numbers = table.numbers([column])
    for row in np.flatnonzero(np.isnan(numbers))[:1].tolist():
        raise table.error(row, column, "the level is missing")
    return _as_levels(numbers, table.parse([column]).percent, table)


def _as_levels(numbers: Floats, percent: Bools, table: Table) -> Floats:
    """Numbers without a % sign are percentages too, if any of them reaches 1."""
    bare = np.unique(numbers[~percent])
    if len(bare) and np.array_equal(bare, np.arange(1, len(bare) + 1)) and len(bare) < 50:
        raise InputError(f"{table.name} numbers its quantiles from 1: give their levels instead, such as 5%, 50%, 95%")
    levels = np.where(~percent & (bare >= 1).any(), numbers / 100, numbers)
    for number in numbers[(levels <= 0) | (levels >= 1)][:1]:
        raise InputError(f"{table.name} has the level {number:g}, but levels lie strictly between 0% and 100%")
    return levels.round(12)


def _log_items(table: Table, items: list[str]) -> set[str]:
    if (column := table.find("scale")) is None:
        return set()
    logged: dict[str, bool] = {}
    for row, (item, scale) in enumerate(zip(items, map(str.lower, table.text(column)), strict=True)):
        if scale and scale not in _SCALES:
            raise table.error(row, column, f"the scale must be UNI or LOG, not {scale[:40]!r}")
        if scale and logged.setdefault(item, _SCALES[scale]) != _SCALES[scale]:
            raise table.error(row, column, f"item {item!r} is on both scales, UNI and LOG")
    return {item for item, log in logged.items() if log}
