"""Validate, solve, check and return."""

import math
import time
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import NDArray

from gamesolve.arrays import as_number
from gamesolve.errors import InputError, SolverError
from gamesolve.matrix.exact import Rationals, as_fractions, solve_exactly
from gamesolve.matrix.payoffs import as_payoffs
from gamesolve.matrix.play import TOLERANCE, Matrix, Play, dense
from gamesolve.matrix.search import best_play
from gamesolve.matrix.solution import MatrixSolution
from gamesolve.matrix.watch import Watch
from gamesolve.progress import progress_bar

MOST_EXACT_PAYOFFS = 40_000
# Payoffs are brought within 2 to the power of ± this, so that sums neither overflow nor vanish.
SAFE_EXPONENT = 900


@overload
def solve_matrix(
    payoffs: Any, *, exact: Literal[False] = False, time_limit: float | None = None, progress: bool | None = None
) -> MatrixSolution[float]: ...
@overload
def solve_matrix(
    payoffs: Any, *, exact: Literal[True], time_limit: float | None = None, progress: bool | None = None
) -> MatrixSolution[Fraction]: ...
def solve_matrix(
    payoffs: Any, *, exact: bool = False, time_limit: float | None = None, progress: bool | None = None
) -> MatrixSolution[Any]:
    """Solve max over x of min over y of xᵀAy, where the column player pays A[i, j] to the row player.

    `payoffs` is a list of rows, an array, a SciPy sparse matrix or a DataFrame. The result's `lower` = min xᵀA and
    `upper` = max Ay are recomputed from it. They differ by at most 1e-9 of the payoffs in play, or `SolverError`
    is raised.

    `exact` gives fractions, for up to 40,000 payoffs. `time_limit` is in seconds, and raises `TimeLimitError`.
    A long solve shows its progress on a terminal, unless `progress` says otherwise.
    """
    deadline = time.monotonic() + (np.inf if time_limit is None else as_number(time_limit, "time_limit", 0))
    game = as_payoffs(payoffs)
    height, width = game.entries.shape
    if exact and height * width > MOST_EXACT_PAYOFFS:
        raise InputError(f"exact solving takes up to {MOST_EXACT_PAYOFFS:,} payoffs, but this is {height} by {width}")
    # A method may overflow on the way; what it proposes is judged afterwards.
    with progress_bar("solving", show=progress) as bar, np.errstate(all="ignore"):
        watch = Watch(deadline, bar.update)
        solve = _solve_rationals if game.entries.dtype == object else _solve_floats
        play, (value, lower, upper) = solve(game.entries, watch)
        if exact:
            proved = solve_exactly(as_fractions(dense(game.entries)), play, watch)
            row, column = _labelled([proved.row, proved.column], game.labels)
            return MatrixSolution(proved.value, row, column, proved.value, proved.value)
    if not play.error <= TOLERANCE:
        advice = "exact solving can do better" if height * width <= MOST_EXACT_PAYOFFS else "try less extreme payoffs"
        raise SolverError(
            f"the value lies between {lower!r} and {upper!r}, but no strategies were found that close this gap to "
            f"{TOLERANCE:g} of the payoffs in play; {advice}"
        )
    row, column = _labelled([play.row, play.column], game.labels)
    return MatrixSolution(value, row, column, lower, upper)


def _solve_floats(payoffs: Matrix, watch: Watch) -> tuple[Play, list[float]]:
    """The best play, and its value and bounds in the units of `payoffs`."""
    least, most = float(payoffs.min()), float(payoffs.max())
    exponent = math.frexp(max(-least, most))[1]
    unit = 2.0 ** (exponent - min(max(exponent, -SAFE_EXPONENT), SAFE_EXPONENT))
    play = best_play(payoffs if unit == 1 else payoffs / unit, watch)
    return play, [min(max(number * unit, least), most) for number in (play.value, play.lower, play.upper)]


def _solve_rationals(payoffs: Rationals, watch: Watch) -> tuple[Play, list[float]]:
    """Floats keep the digits that matter once the value is taken off, so solve again until it is small."""
    extent = payoffs.max() - payoffs.min()
    unit = 1 if extent == 0 or 2.0**-SAFE_EXPONENT < extent < 2.0**SAFE_EXPONENT else Fraction(extent, 2**SAFE_EXPONENT)
    centre = min(max(0, payoffs.min(axis=1).max()), payoffs.max(axis=0).min())
    while True:
        play, numbers = _solve_floats(((payoffs - centre) / unit).astype(np.float64), watch)
        if abs(play.value) <= play.stake or play.error > TOLERANCE:
            return play, [float(centre + unit * Fraction(number)) for number in numbers]
        centre += unit * Fraction(numbers[0])


def _labelled(strategies: list[NDArray[Any]], labels: Sequence[Any] | None) -> list[Any]:
    for strategy in strategies:
        strategy.flags.writeable = False
    if labels is None:
        return strategies
    import pandas as pd

    return [
        pd.Series(strategy, index=index, name="probability", copy=False)
        for strategy, index in zip(strategies, labels, strict=True)
    ]
