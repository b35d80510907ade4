"""The limits of the one module that calls HiGHS."""

import numpy as np
import pytest

from gamesolve.errors import SolverError
from gamesolve.lp import Program


@pytest.mark.parametrize("method", ["dual", "primal"])
def test_a_pivot_limit_stops_one_solve_only(method):
    matrix = np.random.default_rng(0).random((40, 40))
    program = Program()
    program.add_columns(-np.ones(40), 0.0, np.inf)
    program.add_rows(matrix, -np.inf, 1.0)
    with pytest.raises(SolverError, match="Iteration limit"):
        program.solve(method=method, pivots=2)
    optimum = program.solve(method=method)
    assert (matrix @ optimum.values).max() == pytest.approx(1)
    assert optimum.values.sum() == pytest.approx(-optimum.duals.sum())
