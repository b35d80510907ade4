"""Zero-sum games given by a payoff matrix."""

from gamesolve.matrix.solution import MatrixSolution
from gamesolve.matrix.solve import solve_matrix

__all__ = ["MatrixSolution", "solve_matrix"]
