"""Shapes as linear inequalities on an arena's cells."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement
from math import comb
from typing import Any

import cvxpy as cp
import numpy as np
from scipy import sparse

from gamesolve.arrays import Floats
from gamesolve.errors import GameSolveError, InputError
from gamesolve.lp import compile_problem
from gamesolve.model.cells import group, ordered_keys
from gamesolve.model.game import Game
from gamesolve.model.grid import Grid
from gamesolve.shapes import Lattice, Shape
from gamesolve.solver.arena import Arena

MAX_CELLS = 30_000


@dataclass(frozen=True, eq=False)
class Inequalities:
    """on_values·f + on_extras·z ≤ limits, for some z. The extras z are those that CVXPY adds, as for abs or max."""

    on_values: Any
    on_extras: Any
    limits: Floats

    @classmethod
    def none(cls, cells: int) -> "Inequalities":
        return cls(sparse.csr_array((0, cells)), sparse.csr_array((0, 0)), np.empty(0))

    def __len__(self) -> int:
        return len(self.limits)

    def __getitem__(self, chosen: Any) -> "Inequalities":
        return Inequalities(self.on_values[chosen], self.on_extras[chosen], self.limits[chosen])

    def excess(self, values: Floats, extras: Floats) -> Floats:
        excess: Floats = self.on_values @ values + self.on_extras @ extras - self.limits
        return excess


def shaped_arena(game: Game, grid: Grid, *, folded: bool) -> tuple[Arena, Lattice]:
    """An arena that has every cell of its lattice, even those that never occur."""
    lattice = _lattice_of(Arena(game, grid, folded=folded).points, game.experts)
    return Arena(game, grid, folded=folded, extra_cells=lattice.forecasts), lattice


def most_points(experts: int) -> int:
    """The most points whose lattice keeps to the limit of cells."""
    return bisect_right(range(1, MAX_CELLS), MAX_CELLS, key=lambda size: comb(size + experts - 1, experts))


def _lattice_of(points: Floats, experts: int) -> Lattice:
    if len(points) > (most := most_points(experts)):
        advice = f"use grid={most - 1} or less" if most > 2 else "use fewer experts"
        raise InputError(f"a shape ties all cells together, and takes {MAX_CELLS:,} at most: {advice}")
    return Lattice(points, np.array(list(combinations_with_replacement(points.tolist(), experts))))


def inequalities_of(shapes: Sequence[Shape], lattice: Lattice, arena: Arena) -> Inequalities:
    values = cp.Variable(len(lattice.forecasts))
    rules = [rule for shape in shapes for rule in _constraints(shape, values, lattice)]
    compiled = compile_problem(cp.Problem(cp.Minimize(cp.sum(values)), rules))
    identity = sparse.eye_array(len(compiled.cost), format="csr")
    exact = slice(compiled.equalities)
    matrix = sparse.vstack([compiled.matrix, -compiled.matrix[exact], identity, -identity], format="csr")
    limits = np.concatenate([compiled.limits, -compiled.limits[exact], compiled.upper, -compiled.lower])
    matrix, limits = matrix[limits < np.inf], limits[limits < np.inf]

    own = np.zeros(len(compiled.cost), dtype=bool)
    own[compiled.columns(values)] = True
    cell, flipped = arena.locate(lattice.forecasts)
    signs = sparse.csr_array(
        (np.where(flipped, -1.0, 1.0), (np.arange(len(cell)), cell)), (len(cell), len(arena.cells))
    )
    on_values, on_extras = matrix[:, own] @ signs, matrix[:, ~own]
    limits = limits - matrix[:, own] @ flipped
    # Folding makes each inequality equal to its mirror image.
    probes = np.random.default_rng(0).random((on_values.shape[1] + on_extras.shape[1], 2))
    prints = np.column_stack([on_values @ probes[: len(arena.cells)] + on_extras @ probes[len(arena.cells) :], limits])
    kept = np.sort(group(ordered_keys(np.arctan(prints) / 4 + 0.5))[0]) if arena.folded else np.arange(len(limits))
    return Inequalities(on_values, on_extras, limits)[kept]


def _constraints(shape: Shape, values: cp.Variable, lattice: Lattice) -> list[cp.Constraint]:
    try:
        stated = shape.constraints(values, lattice)
    except GameSolveError:
        raise
    except Exception as error:
        advice = f"the shape {shape} must take the variable f and the lattice of cells"
        raise InputError(f"{advice}; it raised {type(error).__name__}: {error}") from error
    rules = list(stated) if isinstance(stated, Iterable) else [stated]
    if not all(isinstance(rule, cp.Constraint) for rule in rules):
        raise InputError(f"the shape {shape} must return CVXPY constraints")
    return rules
