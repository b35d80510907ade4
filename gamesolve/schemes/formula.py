"""What all schemes share: the check of their input, and the rule for certain forecasts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gamesolve.arrays import Floats, as_probabilities
from gamesolve.errors import InputError

# Formulas use operators and NumPy functions only, so that any type that implements those can pass through them.
Number = Any

_BLOCK = 1 << 14  # events at a time, so that temporaries stay in the cache


def apply_formula(formula: Callable[..., Number], forecasts: Sequence[ArrayLike], experts: int | None) -> Floats:
    """Check and broadcast one array of forecasts for each expert, and evaluate a formula on them."""
    if not forecasts or experts not in (None, len(forecasts)):
        raise InputError(f"this scheme takes {experts or 'one or more'} forecasts, not {len(forecasts)}")
    for own in forecasts:
        if hasattr(own, "pass_through"):  # a symbolic number, from a proof
            return own.pass_through(formula, forecasts)  # type: ignore[no-any-return]
    arrays = [as_probabilities(own, f"forecast {number}") for number, own in enumerate(forecasts, 1)]
    try:
        shape = np.broadcast_shapes(*{array.shape for array in arrays})
    except ValueError as error:
        raise InputError(f"the forecasts' shapes do not match: {[array.shape for array in arrays]}") from error
    flat = [(array if array.shape == shape else np.broadcast_to(array, shape)).reshape(-1) for array in arrays]
    result = np.empty(len(flat[0]))
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        for start in range(0, len(result), _BLOCK):
            result[start : start + _BLOCK] = formula(*(array[start : start + _BLOCK] for array in flat))
    return result.reshape(shape)[()]


@dataclass(frozen=True, repr=False)
class Formula:
    """A scheme in closed form. `experts` is None if any number will do."""

    name: str
    formula: Callable[..., Number]
    experts: int | None = None

    def __call__(self, *forecasts: ArrayLike) -> Floats:
        return apply_formula(self.formula, forecasts, self.experts)

    def __repr__(self) -> str:
        return self.name


def logit(x: Number) -> Number:
    return np.log(x / (1 - x))


def sigmoid(z: Number) -> Number:
    return 1 / (1 + np.exp(-z))


def off_the_ends(x: Number) -> Number:
    """A number that lies strictly between 0 and 1, kept there although floats may round it to an end."""
    return np.clip(x, 5e-324, 1 - 2.0**-53) if isinstance(x, np.ndarray | float) else x


def obeying_certainty(value: Number, forecasts: Sequence[Number]) -> Number:
    """0 if some expert says 0, 1 if some expert says 1, 1/2 if both happen, and otherwise `value`."""
    never, always = forecasts[0] <= 0, forecasts[0] >= 1
    for x in forecasts[1:]:
        never, always = never | (x <= 0), always | (x >= 1)
    return np.where(never, np.where(always, 0.5, 0.0), np.where(always, 1.0, value))
