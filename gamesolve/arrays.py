"""Array types, and the conversion of users' numbers."""

import numpy as np
from numpy.typing import NDArray

from gamesolve.errors import InputError

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]


def as_floats(values: object, name: str) -> Floats:
    """`values` as an array of floats, or an error that names the argument."""
    try:
        if not np.iscomplexobj(values):  # type: ignore[arg-type]
            return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must be a rectangular array of numbers: {error}") from error
    raise InputError(f"{name} must be real, not complex")


def as_probabilities(values: object, name: str) -> Floats:
    """`values` as an array of floats in [0, 1]."""
    array = as_floats(values, name)
    if array.size and not (array.min() >= 0 and array.max() <= 1):
        place = tuple(int(index) for index in np.argwhere(~((array >= 0) & (array <= 1)))[0])
        where = f" at index {place[0] if len(place) == 1 else place}" if place else ""
        raise InputError(f"{name} must lie in [0, 1], but got {array[place]}{where}")
    return array


def as_count(value: object, name: str, least: int, most: int) -> int:
    """`value` as a whole number in a range."""
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or not least <= int(value) <= most:
        raise InputError(f"{name} must be a whole number from {least} to {most}, not {value!r}")
    return int(value)


def as_number(value: object, name: str, least: float, most: float = np.inf) -> float:
    """`value` as a finite number in a range."""
    number = as_floats(value, name)
    if number.ndim or isinstance(value, bool | str) or not (np.isfinite(number) and least <= number <= most):
        span = f"of at least {least:g}" if most == np.inf else f"from {least:g} to {most:g}"
        raise InputError(f"{name} must be a finite number {span}, not {value!r}")
    return float(number)


def frozen(array: Floats) -> Floats:
    """A read-only copy."""
    copy = np.array(array, dtype=np.float64)
    copy.flags.writeable = False
    return copy
