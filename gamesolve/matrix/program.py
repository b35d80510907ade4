"""A game as one linear program: minimise v with Ay ≤ v and Σy = 1. The duals are the row player's strategy."""

from collections.abc import Iterator

import numpy as np

from gamesolve.errors import SolverError
from gamesolve.lp import Method, Program
from gamesolve.matrix.play import Matrix, Strategies

# Each player's weights sum to this, which makes HiGHS's absolute tolerances that much tighter.
TOTAL = 1e4


def solve_program(payoffs: Matrix, method: Method, deadline: float) -> Iterator[Strategies]:
    """Yield HiGHS's strategies, unless it fails or runs out of time."""
    height, width = payoffs.shape
    program = Program()
    try:
        program.add_columns(np.zeros(width), 0.0, np.inf)
        program.add_rows(payoffs, -np.inf, 0.0)
        program.add_columns(np.full(1, TOTAL), -np.inf, np.inf, -np.ones((height, 1)))
        program.add_rows(np.append(np.ones(width), 0.0)[None], TOTAL, TOTAL)
        optimum = program.solve(method=method, deadline=deadline)
    except SolverError:
        return
    yield -optimum.duals[:height], optimum.values[:width]
