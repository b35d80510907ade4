"""Grids chosen by what they cost, and the refusal of those that cost too much."""

from bisect import bisect_right

import numpy as np

from gamesolve.arrays import Floats
from gamesolve.errors import InputError
from gamesolve.model.family import Family
from gamesolve.model.grid import Grid, arc, as_range, distinct, nearest, with_mirror, within

# In the rough seconds of `Family.effort`. A solve takes some tens of responses.
MAX_EFFORT = 60.0
MAX_POINTS = 2001
MAX_CONTINUOUS_EXPERTS = 10


def effort(family: Family, grid: Grid) -> float:
    return family.effort(len(grid.points), max(len(grid.priors_within(as_range(family.prior, "prior"))), 1))


def affordable(family: Family, budget: float, most: int = MAX_POINTS) -> int:
    """The most points, as forecasts and as priors, whose response keeps to the budget. It may be 0."""
    return bisect_right(range(1, most + 1), budget, key=lambda points: family.effort(points, points))


def check_size(family: Family, grid: Grid) -> None:
    if not family.finite and (len(grid.points) > MAX_POINTS or effort(family, grid) > MAX_EFFORT):
        limit = affordable(family, MAX_EFFORT) - 1
        raise InputError(f"{grid} is too large for {family!r}: the limit is grid={limit}, with as many priors")


def covering(family: Family, count: int) -> Grid:
    """A grid of about `count` points, closer together at the edges, that holds the ends of every range."""
    ranges = [as_range(getattr(own, name), name) for own in family.members for name in ("prior", "forecasts")]
    points = distinct(arc((0.0, 1.0), 3), arc(as_range(family.forecasts, "forecasts"), count | 1), ranges)
    priors = distinct(points, arc(as_range(family.prior, "prior"), count | 1))
    return Grid(with_mirror(points), with_mirror(priors)) if family.mirrored else Grid(points, priors)


def thinned(family: Family, grid: Grid, count: int) -> Grid:
    """A part of the grid, with about `count` points and twice as many priors."""
    target = covering(family, count)
    priors = covering(family, 2 * count).priors
    allowed = grid.priors_within(as_range(family.prior, "prior"))
    mirrored = grid.mirrored and family.mirrored
    return Grid(_near(grid.points, target.points, mirrored), _near(allowed, priors, mirrored))


def _near(points: Floats, wanted: Floats, mirrored: bool) -> Floats:
    if len(points) <= len(wanted):
        return points
    chosen = nearest(points, wanted)
    return distinct(chosen, nearest(points, within(1 - chosen, (points[0], points[-1]))) if mirrored else np.empty(0))


def check_continuous(family: Family) -> None:
    if family.experts > MAX_CONTINUOUS_EXPERTS:
        advice = f"pass a grid, such as grid={max(min(affordable(family, 1.0) - 1, 20), 2)}"
        raise InputError(
            f"the continuous game of more than {MAX_CONTINUOUS_EXPERTS} experts would not finish: {advice}"
        )
