"""Which column holds what, where the user has not said. A doubtful case is refused, never guessed."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from gamesolve.arrays import Floats
from gamesolve.errors import InputError
from gamesolve.tables import Parsed, Table
from gamesolve.tables.header import looks_numeric
from gamesolve.tables.numbers import MISSING
from gamesolve.tables.table import listed, plain_name

COMBINED = "combined"
OUTCOME_NAMES = (
    "outcome",
    "outcomes",
    "resolution",
    "obs",
    "observed",
    "happened",
    "occurred",
    "truth",
    "actual",
    "result",
)
EVENT_NAMES = ("event id", "question id", "paper id", "event", "question", "claim", "item", "race", "id")
FORECASTER_NAMES = (
    "forecaster",
    "forecaster id",
    "expert",
    "expert id",
    "user",
    "user id",
    "user name",
    "model",
    "source",
)
PROBABILITY_NAMES = ("probability", "prob", "forecast", "prediction", "p", "estimate", "value", "percent")

# These name an outcome only above a column of 0 and 1.
_VAGUE_OUTCOME_NAMES = ("y", "label", "target", "won", "resolved")
_LABEL_NAME = re.compile(
    r"|#|(.*[\W_])?id|(event|question|item|case)[\W_]*(id|no\.?|number)?|no\.?|row|index|__index.*|unnamed.*"
    r"|date|day|week|month|year|season|round",
    re.IGNORECASE,
)
_PERCENT_NAME = re.compile(r"%|per ?cent|(^|[\W_])pct($|[\W_])", re.IGNORECASE)
_TOTALS = {"total", "totals", "sum", "average", "mean", "grandtotal"}
_SAMPLE_ROWS = 2000
_ADVICE = "name the forecasters with --columns, or give --event, --forecaster and --probability for a long table"


def is_reserved(name: str) -> bool:
    """Whether a column of this name holds outcomes or earlier results."""
    return plain_name(name) in (COMBINED, *OUTCOME_NAMES)


def may_name_outcomes(name: str) -> bool:
    return is_reserved(name) or plain_name(name) in _VAGUE_OUTCOME_NAMES


def says_percent(name: str) -> bool:
    return _PERCENT_NAME.search(name) is not None


def find_outcome(table: Table, name: str | None) -> int | None:
    if name is not None:
        return table.column(name)
    if (column := table.find(*OUTCOME_NAMES)) is None and (column := table.find(*_VAGUE_OUTCOME_NAMES)) is not None:
        return None if has_fraction(table.parse([column]).values) else column
    return column


def forecast_columns(table: Table, taken: Collection[int]) -> list[int]:
    """The forecasters' columns in a wide table: all that hold numbers, but for labels and the columns `taken`."""
    sample = table.select(slice(None, None, 1 + len(table) // _SAMPLE_ROWS))
    parsed = sample.parse(range(len(table.names)))
    kinds: dict[str, list[int]] = {"label": [], "fraction": [], "binary": [], "larger": []}
    for column in table.filled():
        if column not in taken and not is_reserved(table.names[column]):
            name = table.names[column]
            own = Parsed(parsed.values[:, column], parsed.percent[:, column], parsed.bad[:, column])
            kinds[_kind(name, own) or _kind(name, table.parse([column])) or "label"].append(column)
    fractions, binary, larger = kinds["fraction"], kinds["binary"], kinds["larger"]
    if binary and len(fractions + larger) > 1:
        fault = "it holds only 0 and 1, so it may be a flag, or the outcome (say so with --outcome)"
        raise table.error(None, binary[0], f"{fault}; {_ADVICE}")
    if larger and len(fractions) > 1:
        row = int(np.nanargmax(np.abs(table.parse(larger[:1]).values - 0.5)))
        fault = f"{table.cell(row, larger[0])!r} is out of range, unless the column is in percent or holds no forecasts"
        raise table.error(row, larger[0], f"{fault}; {_ADVICE}")
    chosen = sorted(fractions + binary + larger)
    if len(chosen) < 2:
        fault = f"has fewer than two columns of probabilities among {listed(table.names)}"
        raise InputError(f"{table.name} {fault}; {_ADVICE}")
    _refuse_complements(sample, chosen)
    return chosen


def first_row_is_data(table: Table) -> bool:
    """Whether what was read as the header is a row of forecasts."""
    names = [name for name in table.names if looks_numeric(name)]
    if not table.headed or not (table.origin.separator or table.origin.workbook) or not names:
        return False
    below = table.select(slice(20)).parse(range(len(table.names))).values
    words = [bool(name) and name.lower() not in MISSING and not looks_numeric(name) for name in table.names]
    if has_fraction(below[:, words]) or (np.isfinite(below[:, words]).any() and len(names) < 2):
        return False
    if not all(map(str.isdecimal, names)):
        return True
    numbers = [int(name) for name in names]
    if max(numbers) > 100 or (numbers[0] <= 1 and (np.diff(numbers) == 1).all()):
        return False
    raise InputError(f"{table.name}: {listed(names, 5)} may be forecasts or names; add a header, or give --columns")


def refuse_totals(table: Table) -> None:
    """A last row of totals or averages is no event."""
    last = len(table) - 1
    for column in {0, len(table.names) - 1}:
        label = table.cell(last, column)
        if plain_name(label).rstrip(":") in _TOTALS and last and table.text(column).count(label) == 1:
            advice = f"delete it, or leave it out with --where '{table.names[column]}!={label}'"
            raise table.error(last, column, f"this looks like a row of totals; {advice}")


def has_fraction(values: Floats) -> bool:
    return bool(((values > 0) & (values < 1)).any())


def _kind(name: str, parsed: Parsed) -> str | None:
    """What a column holds, or None if these rows of it are empty."""
    values = parsed.values[~np.isnan(parsed.values)]
    if has_fraction(values) or parsed.percent.any() or (says_percent(name) and len(values)):
        mostly_larger = 2 * (np.abs(values - 0.5) > 0.5).sum() > len(values)
        return "larger" if mostly_larger and not says_percent(name) else "fraction"
    if not len(values) and not parsed.bad.any():
        return None
    is_counter = len(values) > 3 and values[0] <= 1 and (np.diff(values) == 1).all()
    if parsed.bad.sum() > len(values) or _LABEL_NAME.fullmatch(name) or is_counter or values.min() > 1000:
        return "label"
    return "binary" if values.min() >= 0 and values.max() <= 1 else "larger"


def _refuse_complements(table: Table, columns: Sequence[int]) -> None:
    """The chances of an event and of its opposite stand side by side in many tables."""
    values = table.select(slice(50)).parse(columns).values
    total = values[:, :-1] + values[:, 1:]
    whole = (np.abs(total - 1) < 1e-6) | (np.abs(total - 100) < 1e-4)
    opposite = (whole | np.isnan(total)).all(axis=0) & ((whole & (values[:, 1:] % 0.5 != 0)).sum(axis=0) >= 5)
    if opposite.any():
        one, other = (table.label(columns[opposite.argmax() + step]) for step in (0, 1))
        fault = f"columns {one} and {other} add up to one, like the chances of an event and of its opposite"
        raise InputError(f"{table.name}: {fault}; {_ADVICE}")
