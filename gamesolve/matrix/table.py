"""Read a payoff matrix from a table that has row labels, column labels, both or neither."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from gamesolve.arrays import Floats
from gamesolve.errors import InputError
from gamesolve.files import PathLike
from gamesolve.matrix.payoffs import WHOLE_FLOATS
from gamesolve.matrix.solution import MatrixSolution
from gamesolve.tables import Table, read_table

Labels = Literal["both", "rows", "columns", "none"]

_READINGS = {
    "both": "with labels in the first row and column",
    "rows": "with labels in the first column only",
    "columns": "with labels in the first row only",
    "none": "without labels",
}
_ADVICE = "say which sides have labels with --labels both, rows, columns or none"
_MARGIN = re.compile(r"(\w+ )?(total|sum|all|mean|average|min|max)\w*\W*", re.IGNORECASE)
# Cells that were meant as payoffs, even if they are not valid ones.
_NUMBER_LIKE = re.compile(r"[+−-]?([\d.,]+(e[+-]?\d+)?%?|\d+/\d+|inf(inity)?|∞|nan)|#.*[!?]|#n/a", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class PayoffTable:
    """Payoffs and the names of the strategies. A side without labels is numbered from 1."""

    payoffs: NDArray[Any]
    rows: list[str]
    columns: list[str]
    labels: Labels

    def describe(self) -> str:
        """How the table was read."""
        return f"{len(self.rows)} by {len(self.columns)} game, {_READINGS[self.labels]}; the row player maximises"

    def strategies(self, solution: MatrixSolution[Any]) -> dict[str, list[Any]]:
        """The columns of a table with one line for each pure strategy."""
        return {
            "player": ["row"] * len(self.rows) + ["column"] * len(self.columns),
            "strategy": self.rows + self.columns,
            "probability": _plain([*solution.row, *solution.column]),
        }

    def record(self, solution: MatrixSolution[Any]) -> dict[str, Any]:
        """The solution and the labels, ready for JSON."""
        value, lower, upper = _plain([solution.value, solution.lower, solution.upper])
        strategies = {"row": _plain(solution.row), "column": _plain(solution.column)}
        names = {"row_labels": self.rows, "column_labels": self.columns, "labels": self.labels}
        return {"value": value, "lower": lower, "upper": upper, **strategies, **names}


def read_payoffs(source: PathLike, *, labels: Labels | None = None, exact: bool = False, **options: Any) -> PayoffTable:
    """Read a game. `exact` keeps 0.1 and 1/3 as the fractions written; `options` go to `read_table`."""
    if labels is not None and labels not in _READINGS:
        raise InputError(f"labels must be one of {', '.join(_READINGS)}, not {labels!r}")
    table = read_table(source, header=False, **options)
    places = _index_first(table) if table.headed else table.filled()
    if not (len(table) and places):
        raise InputError(f"{table.name} holds no payoffs")
    top = [table.names[place] if table.headed else table.cell(0, place) for place in places]
    side = table.text(places[0])
    guessed = labels is None
    labels = labels or _find_labels(table, places, top, side)
    has_rows, has_columns = labels in ("both", "rows"), labels in ("both", "columns")
    if has_columns and not table.headed:
        table, side = table.select(slice(1, None)), side[1:]
    if has_rows:
        # R writes no corner cell, so its header is one short.
        places, top = places[1:], top[:-1] if top[0] and not top[-1] else top[1:]
    if not (len(table) and places):
        raise InputError(f"{table.name} holds labels but no payoffs")
    payoffs = table.numbers(places)
    for row, column in np.argwhere(np.isnan(payoffs))[:1]:
        cell = table.cell(row, places[column])
        raise table.error(row, places[column], f"{cell!r} is not a payoff" if cell else "the payoff is missing")
    if guessed and has_rows:
        _refuse_margin(table, "row", side[-1], payoffs)
    if guessed and has_columns:
        _refuse_margin(table, "column", top[-1], payoffs.T)
    return PayoffTable(
        _as_written(table, places, payoffs) if exact or np.abs(payoffs).max() >= WHOLE_FLOATS else payoffs,
        _names(side if has_rows else [""] * len(table)),
        _names(top if has_columns else [""] * len(places)),
        labels,
    )


def _index_first(table: Table) -> list[int]:
    """The columns of a Parquet file, with the index that pandas stores last moved to the front."""
    index = _stored_index(table)
    return index + [place for place in range(len(table.names)) if place not in index]


def _stored_index(table: Table) -> list[int]:
    with suppress(ValueError, KeyError, TypeError):
        names = json.loads((table.origin.metadata or {})[b"pandas"])["index_columns"]
        return [table.names.index(name) for name in names if name in table.names]
    return []


def _find_labels(table: Table, places: list[int], top: list[str], side: list[str]) -> Labels:
    """Words are labels, and so are both edges at an empty corner. Numbers are payoffs, unless they look like labels."""
    if table.headed:
        if _stored_index(table) or _are_words(side):
            return "both"
        _refuse_counting(table, "column", side, table.parse(places[1:]).values, named=False)
        return "columns"
    corner, across, down = top[0], top[1:], side[1:]
    if not corner and across and down:
        return "both"
    if corner and not _is_word(corner):
        has_rows = has_columns = False
    else:
        has_rows, has_columns = _are_words(down), _are_words(across)
        if not (has_rows or has_columns):
            if down and across:
                raise table.error(0, places[0], f"{corner[:60]!r} is not a number; if it heads labels, {_ADVICE}")
            has_rows, has_columns = not down, not across
    # A few cells tell whether the payoffs are whole numbers.
    sample = table.select(slice(1, 9)).parse(places[1:9]).values
    if not has_columns and down:
        _refuse_counting(table, "row", top[has_rows:], sample, named=has_rows)
    if not has_rows and across:
        _refuse_counting(table, "column", side[has_columns:], sample, named=has_columns)
    if not (has_rows or has_columns) and (_are_words(across) or _are_words(down)):
        raise table.error(0, places[0], f"the corner is a number, but words stand beside or below it; {_ADVICE}")
    return ("both" if has_columns else "rows") if has_rows else ("columns" if has_columns else "none")


def _is_word(cell: str) -> bool:
    return bool(cell) and not _NUMBER_LIKE.fullmatch(re.sub(r"[\s'’]", "", cell))


def _are_words(cells: list[str]) -> bool:
    """Whether most are words. With fewer, a word is more likely a mistyped payoff."""
    words = sum(map(_is_word, cells[:1000]))
    return words > 0 and (2 * words > len(cells[:1000]) or words == sum(map(bool, cells[:1000])))


def _refuse_counting(table: Table, edge: str, cells: list[str], payoffs: Floats, *, named: bool) -> None:
    """Raise if an edge of numbers rises as labels do. `named` says that a word heads it."""
    try:
        numbers = np.array(cells, dtype=np.float64)
    except ValueError:
        return
    steps = np.diff(numbers) if np.isfinite(numbers).all() else numbers[:0]
    if not (len(steps) and steps[0] > 0 and np.allclose(steps, steps[0], atol=0)):
        return
    counts = steps[0] == 1 and numbers[0] in (0, 1)
    unlike_payoffs = bool((payoffs % 1 > 0).any())
    if len(numbers) >= 4 or (named and len(numbers) == 3) or (counts and unlike_payoffs):
        shown = ", ".join(cells[:4]) + (", ..." if len(cells) > 4 else "")
        raise InputError(f"{table.name}: the first {edge} ({shown}) could be labels or payoffs; {_ADVICE}")


def _refuse_margin(table: Table, edge: str, label: str, payoffs: Floats) -> None:
    """Raise if the last row is named as a summary of the others."""
    if len(payoffs) > 2 and _MARGIN.fullmatch(label):
        summaries = (summary(payoffs[:-1], axis=0) for summary in (np.sum, np.mean, np.min, np.max))
        if any(np.allclose(summary, payoffs[-1], rtol=0.01, atol=0) for summary in summaries):
            fault = f"the last {edge}, {label!r}, sums up the others; remove it or, if it is a strategy, {_ADVICE}"
            raise InputError(f"{table.name}: {fault}")


def _as_written(table: Table, places: list[int], payoffs: Floats) -> NDArray[Any]:
    columns = (map(_written, table.text(place), values) for place, values in zip(places, payoffs.T, strict=True))
    return np.array([list(column) for column in columns], dtype=object).T


def _written(cell: str, value: float) -> Fraction | Decimal:
    """The number in a cell that was read as `value`, with all its digits."""
    plain = re.sub(r"[\s'’%]", "", cell).replace("−", "-")
    for spelling in (plain.replace(",", ""), plain.replace(".", "").replace(",", ".")):
        with suppress(ValueError, ArithmeticError):
            number = Fraction(spelling) if "/" in spelling else Decimal(spelling)
            if float(number) == value:
                return number
    return Decimal(f"{value:.15g}")


def _plain(numbers: Iterable[float | Fraction]) -> list[float | str]:
    return [str(number) if isinstance(number, Fraction) else float(number) for number in numbers]


def _names(labels: list[str]) -> list[str]:
    return [label or str(number) for number, label in enumerate(labels, 1)]
