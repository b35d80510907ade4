"""A game as one linear program: minimise v with Ay ≤ v and Σy = 1. The duals are the row player's strategy."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from gamesolve.errors import SolverError
from gamesolve.lp import Method, Program
from gamesolve.matrix.play import Matrix, Sparse, Strategies

# About one is usual. Far more means that HiGHS is cycling.
PIVOTS_PER_STRATEGY = 20
WIDEST_BAND = 400


def solve_program(payoffs: Matrix, method: Method, deadline: float, total: float = 100.0) -> Iterator[Strategies]:
    """Yield HiGHS's strategies, unless it fails or runs out of time.

    Each player's weights sum to `total`, which makes HiGHS's absolute tolerances that much tighter.
    """
    height, width = payoffs.shape
    program = Program()
    try:
        program.add_columns(np.zeros(width), 0.0, np.inf)
        program.add_rows(payoffs, -np.inf, 0.0)
        program.add_columns(np.full(1, total), -np.inf, np.inf, -np.ones((height, 1)))
        program.add_rows(np.append(np.ones(width), 0.0)[None], total, total)
        optimum = program.solve(method=method, deadline=deadline, pivots=PIVOTS_PER_STRATEGY * (height + width))
    except SolverError:
        return
    yield -optimum.duals[:height], optimum.values[:width]


def is_banded(payoffs: Sparse) -> bool:
    """Whether some order of the strategies puts all payoffs near the diagonal, which keeps HiGHS's factors sparse."""
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    graph: Sparse = sparse.block_array([[None, payoffs], [payoffs.T, None]], format="csr")
    position = reverse_cuthill_mckee(graph, symmetric_mode=True).argsort()
    starts, ends = graph.nonzero()
    return bool(np.abs(position[starts] - position[ends]).max() <= WIDEST_BAND)
