"""Solve a game through a subgame that grows by the rows and columns that would gain against it."""

from collections.abc import Callable, Iterator

import numpy as np

from gamesolve.arrays import Floats, Ints
from gamesolve.matrix.play import Matrix, Play, assess, spread, subgame

LEAST_BATCH = 16
# A round costs at least as much as this many payoffs.
ROUND_COST = 2_000


def generate(
    payoffs: Matrix, start: Play, sizes: tuple[int, int], solve: Callable[[Matrix], Play], budget: float
) -> Iterator[Play]:
    """Yield each round's play, from the best replies to `start` on, until `budget` payoffs have been in subgames."""
    height, width = payoffs.shape
    rows, columns = _best(start.row_gains, sizes[0]), _best(start.column_gains, sizes[1])
    while (budget := budget - max(len(rows) * len(columns), ROUND_COST)) >= 0:
        inner = solve(subgame(payoffs, rows, columns))
        play = assess(payoffs, spread(inner.row, rows, height), spread(inner.column, columns, width))
        yield play
        size = len(rows) + len(columns)
        rows, columns = _grown(rows, play.row_gains), _grown(columns, play.column_gains)
        if len(rows) + len(columns) == size:
            return


def _best(gains: Floats, count: int) -> Ints:
    return np.arange(len(gains)) if count >= len(gains) else np.sort(np.argpartition(-gains, count)[:count])


def _grown(members: Ints, gains: Floats) -> Ints:
    better = np.flatnonzero(gains > gains[members].max())
    return np.union1d(members, better[_best(gains[better], LEAST_BATCH + len(members) // 2)])
