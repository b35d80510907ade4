"""Solve a small game in integers, with no rounding at all."""

from dataclasses import dataclass
from fractions import Fraction
from math import lcm
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gamesolve.arrays import Ints
from gamesolve.errors import SolverError
from gamesolve.matrix.play import Play
from gamesolve.matrix.watch import Watch

# Arrays of Python's own integers or fractions.
Rationals = NDArray[Any]

as_fractions = np.frompyfunc(Fraction, 1, 1)


@dataclass(frozen=True)
class Equilibrium:
    row: Rationals
    column: Rationals
    value: Fraction


def solve_exactly(payoffs: Rationals, guess: Play, watch: Watch) -> Equilibrium:
    """Start from the supports of `guess`, and add better replies until there is none, which verifies the result."""
    denominator = lcm(*(payoff.denominator for payoff in payoffs.flat))
    whole = np.frompyfunc(int, 1, 1)(payoffs * denominator)
    rows, columns = np.flatnonzero(guess.row), np.flatnonzero(guess.column)
    while True:
        x, y = _simplex(whole[np.ix_(rows, columns)], watch)
        total = x.sum()
        if min(*x, *y) < 0 or not total == y.sum() > 0:
            raise SolverError("the exact strategies are not distributions")
        earned, conceded = whole[:, columns] @ y, x @ whole[rows]
        if earned.max() == conceded.min():
            row, column = _spread(x, rows, len(earned)), _spread(y, columns, len(conceded))
            return Equilibrium(row, column, Fraction(earned.max(), total * denominator))
        if earned[rows].max() != conceded[columns].min():
            raise SolverError("the exact strategies are not optimal")
        rows = np.union1d(rows, _better(earned, rows))
        columns = np.union1d(columns, _better(-conceded, columns))


def _better(earned: Rationals, members: Ints) -> Ints:
    """The best replies that beat all the members, and at most as many."""
    best = np.argsort(-earned, kind="stable")[: len(members)]
    return best[earned[best] > earned[members].max()]


def _spread(weights: Rationals, places: Ints, size: int) -> Rationals:
    strategy = np.full(size, Fraction(0))
    strategy[places] = weights * Fraction(1, weights.sum())
    return strategy


def _simplex(payoffs: Rationals, watch: Watch) -> tuple[Rationals, Rationals]:
    """Both players' whole weights, from: maximise Σy with Ay ≤ 1, once A is made positive.

    The tableau is kept times its last pivot, which makes every division exact.
    """
    height, width = payoffs.shape
    tableau = np.ones((height + 1, width + 1), dtype=object)
    tableau[:-1, :-1] = payoffs - payoffs.min() + 1
    tableau[-1] = [-1] * width + [0]
    # Variables are numbered with the columns first, and then the rows' slacks.
    free, basic = np.arange(width), width + np.arange(height)
    last_pivot, stalled = 1, False
    while len(improving := np.flatnonzero(tableau[-1, :-1] < 0)):
        watch.tick()
        # After a step of no length, Bland's rule prevents a cycle.
        j = improving[(free[improving] if stalled else tableau[-1, improving]).argmin()]
        i = min(np.flatnonzero(tableau[:-1, j] > 0), key=lambda i: (Fraction(tableau[i, -1], tableau[i, j]), basic[i]))
        pivot, pivot_row, pivot_column = tableau[i, j], tableau[i].copy(), tableau[:, j].copy()
        tableau = (tableau * pivot - np.outer(pivot_column, pivot_row)) // last_pivot
        tableau[i], tableau[:, j] = pivot_row, -pivot_column
        tableau[i, j] = last_pivot
        free[j], basic[i] = basic[i], free[j]
        last_pivot, stalled = pivot, pivot_row[-1] == 0
    primal, dual = np.zeros((2, width + height), dtype=object)
    primal[basic], dual[free] = tableau[:-1, -1], tableau[-1, :-1]
    return dual[width:], primal[:width]
