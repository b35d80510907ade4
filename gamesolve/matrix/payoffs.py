"""Check users' payoffs, and keep every digit of them."""

from __future__ import annotations

import sys
from collections.abc import Sequence, Sized
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from numbers import Rational
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from gamesolve.errors import InputError

LONGEST_SIDE = 50_000_000
# A sparse matrix with this share of its entries stored is handled faster as a dense one.
DENSE_SHARE = 0.25
# Floats hold every whole number below this.
WHOLE_FLOATS = 2**53
LARGEST = int(sys.float_info.max)
MOST_DECIMAL_PLACES = 400


@dataclass(frozen=True)
class Payoffs:
    """`entries` are floats, dense or sparse, or else Python's integers and fractions where floats could lose digits.

    `labels` are the row and column index of a DataFrame.
    """

    entries: Any
    labels: Sequence[Any] | None


def as_payoffs(payoffs: Any) -> Payoffs:
    if sparse.issparse(payoffs):
        return Payoffs(_sparse_entries(payoffs), None)
    pandas = sys.modules.get("pandas")
    labels = payoffs.axes if pandas and isinstance(payoffs, pandas.DataFrame) else None
    return Payoffs(_dense_entries(payoffs, labels), labels)


def _sparse_entries(payoffs: Any) -> Any:
    _check_shape(payoffs.shape)
    if payoffs.nnz >= DENSE_SHARE * payoffs.shape[0] * payoffs.shape[1]:
        return _dense_entries(payoffs.toarray(), None)
    if payoffs.dtype.kind == "c":
        raise InputError("payoffs must be real, not complex")
    entries = sparse.csr_array(payoffs, copy=True)
    entries.sum_duplicates()
    if entries.dtype.kind in "iu" and entries.nnz and _size(entries.data) >= WHOLE_FLOATS:
        return _dense_entries(entries.toarray(), None)
    entries = entries.astype(np.float64, copy=False)
    entries.eliminate_zeros()
    if not np.isfinite(entries.data).all():
        listed, first = entries.tocoo(), np.isfinite(entries.data).argmin()
        raise _bad_payoff(listed.data[first], int(listed.row[first]), int(listed.col[first]), None)
    return entries


def _dense_entries(payoffs: Any, labels: Sequence[Any] | None) -> NDArray[Any]:
    try:
        array = np.asarray(payoffs)
    except (ValueError, TypeError) as error:
        raise InputError(f"payoffs must be a rectangular array of numbers: {_unevenness(payoffs) or error}") from error
    _check_shape(array.shape)
    if np.ma.is_masked(payoffs):
        row, column = np.argwhere(payoffs.mask)[0]
        raise _bad_payoff(None, row, column, labels)
    if array.dtype.kind in "cmM":
        raise InputError(f"payoffs must be real numbers, not {array.dtype}")
    if array.dtype.kind in "biuf" and array.dtype.itemsize <= 8:
        size = _size(array)
        if not np.isfinite(size):
            row, column = np.argwhere(~np.isfinite(array))[0]
            raise _bad_payoff(array[row, column], row, column, labels)
        if size < WHOLE_FLOATS or (array.dtype.kind == "f" and not _has_integers(payoffs, labels)):
            return array.astype(np.float64, copy=False)
    cells = np.asarray(payoffs if labels is None else payoffs.astype(object), dtype=object)
    entries = np.frompyfunc(_rational, 1, 1)(cells)
    for row, column in np.argwhere(np.equal(entries, np.array(None)))[:1]:
        raise _bad_payoff(cells[row, column], row, column, labels)
    return np.asarray(entries)


def _size(array: NDArray[Any]) -> float:
    return float(np.maximum(-float(array.min()), float(array.max())))


def _has_integers(payoffs: Any, labels: Sequence[Any] | None) -> bool:
    """Whether NumPy may have rounded whole numbers to make one array of floats."""
    if labels is not None:
        return any(dtype.kind in "iu" for dtype in payoffs.dtypes)
    return isinstance(payoffs, Sequence) and any(
        isinstance(cell, int | np.integer) and abs(int(cell)) > WHOLE_FLOATS for row in payoffs for cell in row
    )


def _rational(cell: object) -> int | Fraction | None:
    """The exact value of a number in the range of floats."""
    number: int | Fraction
    if isinstance(cell, int | np.integer | np.bool_):
        number = int(cell)
    elif isinstance(cell, Rational):
        number = Fraction(int(cell.numerator), int(cell.denominator))
    elif (isinstance(cell, float | np.floating) and np.isfinite(cell)) or (
        isinstance(cell, Decimal) and cell.is_finite() and abs(cell.adjusted()) <= MOST_DECIMAL_PLACES
    ):
        number = Fraction(*cell.as_integer_ratio())
    else:
        return None
    return number if -LARGEST <= number <= LARGEST else None


def _check_shape(shape: tuple[int, ...]) -> None:
    if 0 in shape:
        raise InputError(f"payoffs are empty (shape {shape}): a game needs at least one row and one column")
    if len(shape) != 2:
        raise InputError(f"payoffs must be a matrix, such as a list of rows, but have shape {shape}")
    if max(shape) > LONGEST_SIDE:
        raise InputError(f"payoffs have shape {shape}, but the limit is {LONGEST_SIDE:,} rows or columns")


def _unevenness(rows: Any) -> str | None:
    for index, row in enumerate(rows if isinstance(rows, Sequence) else ()):
        if not isinstance(row, Sized) or getattr(row, "ndim", 1) == 0:
            return f"row {index} is {row!r}, not a list of payoffs"
        if len(row) != len(rows[0]):
            return f"row {index} has length {len(row)}, but row 0 has length {len(rows[0])}"
        for place, cell in enumerate(row if isinstance(row, Sequence) else ()):
            if isinstance(cell, list | tuple | np.ndarray):
                return f"row {index}, column {place} holds a list"
    return None


def _bad_payoff(cell: object, row: int, column: int, labels: Sequence[Any] | None) -> InputError:
    place = f"row {row}, column {column}" if labels is None else f"row {labels[0][row]}, column {labels[1][column]}"
    shown = "too large" if isinstance(cell, Rational) else repr(str(cell)) if isinstance(cell, str) else str(cell)
    return InputError(
        f"payoffs must be finite numbers, but the one at {place} is {'NaN' if shown == 'nan' else shown[:60]}"
    )
