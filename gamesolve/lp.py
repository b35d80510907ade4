"""The only module that calls HiGHS: its options, its statuses, and the checks on what it returns."""

from __future__ import annotations

import time
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import highspy
import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from gamesolve.arrays import Floats
from gamesolve.errors import InputError, SolverError, TimeLimitError

if TYPE_CHECKING:
    import cvxpy as cp

Method = Literal["dual", "primal", "interior"]

# The thread count is left alone: HiGHS fixes it at a process's first solve, and fails on any other count later.
_OPTIONS: dict[str, bool | float | str] = {
    "output_flag": False,
    "parallel": "off",
    "presolve": "off",
    # The least that HiGHS allows. It drops smaller coefficients silently, so callers recompute what they report.
    "small_matrix_value": 1e-12,
    "primal_feasibility_tolerance": 1e-9,
    "dual_feasibility_tolerance": 1e-9,
}
_METHODS: dict[Method, dict[str, int | str]] = {
    "dual": {"solver": "simplex", "simplex_strategy": 1},
    "primal": {"solver": "simplex", "simplex_strategy": 4},
    "interior": {"solver": "ipm"},
}


class InfeasibleError(SolverError):
    """No point satisfies the constraints."""


_FAILURES: dict[highspy.HighsModelStatus, type[SolverError]] = {
    highspy.HighsModelStatus.kTimeLimit: TimeLimitError,
    highspy.HighsModelStatus.kInfeasible: InfeasibleError,
    highspy.HighsModelStatus.kIterationLimit: SolverError,
}


@dataclass(frozen=True)
class Optimum:
    """A solution. `duals` holds the rate at which the least cost grows with each row's active bound."""

    values: Floats
    duals: Floats


class Program:
    """Minimise cost·x, with bounds on x and on each row of matrix·x.

    Columns, rows and costs may change between solves, and HiGHS then restarts from its last basis.
    """

    def __init__(self) -> None:
        self._highs: Any = highspy.Highs()
        self._set(_OPTIONS)

    def add_columns(self, cost: Floats, lower: ArrayLike, upper: ArrayLike, matrix: Any = None) -> None:
        """Add variables. `matrix`, dense or sparse, holds their coefficients in the rows so far."""
        count = len(cost)
        block = sparse.csc_array((self._highs.getNumRow(), count) if matrix is None else matrix)
        self._accept(self._highs.addCols(count, cost, *_bounds(lower, upper, count), *_entries(block)))

    def add_rows(self, matrix: Any, lower: ArrayLike, upper: ArrayLike) -> None:
        """Add constraints on the variables so far."""
        block = sparse.csr_array(matrix)
        count = block.shape[0]
        self._accept(self._highs.addRows(count, *_bounds(lower, upper, count), *_entries(block)))

    def set_cost(self, cost: Floats) -> None:
        self._accept(self._highs.changeColsCost(len(cost), np.arange(len(cost), dtype=np.int32), cost))

    def solve(self, *, method: Method = "dual", deadline: float = np.inf, pivots: int = 2**31 - 1) -> Optimum:
        """Solve to optimality within `pivots` simplex steps, or raise. `deadline` is a reading of `time.monotonic`."""
        self._set({"simplex_iteration_limit": pivots})
        status = self._run(method, deadline)
        for other in _METHODS:
            # Numerical trouble usually comes from one basis or one method.
            if status != highspy.HighsModelStatus.kOptimal and status not in _FAILURES:
                self._highs.clearSolver()
                status = self._run(other, deadline)
        if status != highspy.HighsModelStatus.kOptimal:
            raise _FAILURES.get(status, SolverError)(f"HiGHS stopped: {self._highs.modelStatusToString(status)}")
        solution = self._highs.getSolution()
        optimum = Optimum(np.array(solution.col_value), np.array(solution.row_dual))
        if not (np.isfinite(optimum.values).all() and np.isfinite(optimum.duals).all()):
            raise SolverError("HiGHS returned numbers that are not finite")
        return optimum

    def _run(self, method: Method, deadline: float) -> Any:
        # HiGHS counts its limit over all the solves of one model.
        limit = self._highs.getRunTime() + max(deadline - time.monotonic(), 0.0)
        self._set({**_METHODS[method], "time_limit": limit})
        self._highs.run()
        return self._highs.getModelStatus()

    def _set(self, options: dict[str, Any]) -> None:
        for name, value in options.items():
            self._accept(self._highs.setOptionValue(name, value))

    @staticmethod
    def _accept(status: highspy.HighsStatus) -> None:
        if status == highspy.HighsStatus.kError:
            raise SolverError("HiGHS refused the linear program: a number in it is too large or not finite")


@dataclass(frozen=True)
class Compiled:
    """A CVXPY problem as arrays: minimise cost·x with matrix·x ≤ limits, the first `equalities` rows exactly."""

    cost: Floats
    matrix: Any
    limits: Floats
    equalities: int
    lower: Floats
    upper: Floats
    first_column: dict[int, int]
    first_row: dict[int, int]

    def columns(self, variable: cp.Variable) -> slice:
        return slice(self.first_column[variable.id], self.first_column[variable.id] + variable.size)

    def rows(self, constraint: cp.Constraint) -> slice:
        return slice(self.first_row[constraint.id], self.first_row[constraint.id] + constraint.size)

    def program(self) -> Program:
        program = Program()
        program.add_columns(self.cost, self.lower, self.upper)
        floors = np.where(np.arange(len(self.limits)) < self.equalities, self.limits, -np.inf)
        program.add_rows(self.matrix, floors, self.limits)
        return program


def compile_problem(problem: cp.Problem) -> Compiled:
    """The arrays that CVXPY makes of a linear program."""
    import cvxpy as cp

    if problem.is_mixed_integer() or not problem.is_lp():
        raise InputError("the constraints must be linear, or convex and piecewise linear (abs, max, norm1)")
    data, _, _ = problem.get_problem_data(cp.HIGHS, ignore_dpp=True)
    stuffed = data[cp.settings.PARAM_PROB]
    starts = np.cumsum([0, *(constraint.size for constraint in stuffed.constraints)])
    count = len(data["c"])
    lower, upper = data["lower_bounds"], data["upper_bounds"]
    return Compiled(
        data["c"],
        sparse.csr_array(data["A"]),
        data["b"],
        data["dims"].zero,
        *_bounds(-np.inf if lower is None else lower, np.inf if upper is None else upper, count),
        first_column=stuffed.var_id_to_col,
        first_row={constraint.id: int(start) for constraint, start in zip(stuffed.constraints, starts, strict=False)},
    )


def _bounds(lower: ArrayLike, upper: ArrayLike, count: int) -> tuple[Floats, Floats]:
    return np.full(count, lower, dtype=np.float64), np.full(count, upper, dtype=np.float64)


def _entries(block: Any) -> tuple[int, Any, Any, Floats]:
    return block.nnz, block.indptr[:-1].astype(np.int32), block.indices.astype(np.int32), block.data.astype(np.float64)
