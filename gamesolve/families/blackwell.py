"""Experts who are ordered by how much they know."""

from dataclasses import dataclass

import numpy as np

from gamesolve.arrays import Floats, Ints
from gamesolve.families.parametric import Parametric
from gamesolve.families.splits import around, every_combination, split_chances
from gamesolve.families.variety import varied
from gamesolve.model.atoms import Atoms
from gamesolve.model.family import Board, Calibrated
from gamesolve.model.game import Game
from gamesolve.model.grid import Grid


@dataclass(frozen=True, repr=False)
class Blackwell(Calibrated, Parametric):
    """Two to four experts, each of whom knows all that the one before knows. The aggregator does not know the order.

    The forecasts form a martingale. The parameters are a binary tree, level by level: the prior, the two forecasts of
    the least informed expert, the two that follow each of those, and so on.
    """

    @property
    def parameters(self) -> tuple[str, ...]:
        return ("prior",) + ("forecast",) * ((2 << self.experts) - 2)

    def repair(self, settings: Floats) -> Floats:
        levels = [settings[:, :1].clip(*self.forecasts)]
        for children in self._levels(settings)[1:]:
            levels.append(around(levels[-1].repeat(2, axis=1), children))
        return np.hstack(levels)

    def atoms(self, settings: Floats) -> Atoms:
        parents, *levels = self._levels(settings)
        chances = np.ones_like(parents)
        for children in levels:
            chances = chances[..., None] * split_chances(parents, children[:, ::2], children[:, 1::2])
            chances, parents = chances.reshape(children.shape), children
        forecasts = np.stack([own.repeat(parents.shape[1] // own.shape[1], axis=1) for own in levels], axis=-1)
        return Atoms(forecasts, chances, parents)

    def effort(self, points: int, priors: int) -> float:
        return float(1e-8 * points * priors + 3e-6 * points**self.experts)

    def board(self, game: Game, grid: Grid) -> Board:
        return _TreeBoard(self, game, self.on_grid(grid))

    def _levels(self, settings: Floats) -> list[Floats]:
        return [settings[:, 2**depth - 1 : 2 ** (depth + 1) - 1] for depth in range(self.experts + 1)]


class _TreeBoard(Board):
    """Backward induction: each forecast is followed by the split of the next that is worth most."""

    def __init__(self, family: Blackwell, game: Game, grid: Grid) -> None:
        self._family, self._points, self._priors = family, grid.points.copy(), grid.priors.copy()
        self.cells = every_combination(grid.points, game.experts)
        # The last expert knows everything, so every benchmark agrees with that forecast.
        self._rival = game.benchmark.atom_loss(game.loss, grid.points, grid.points)

    def respond(self, fails: Floats, happens: Floats, count: int, floor: float, deadline: float) -> Atoms:
        points, size = self._points, len(self._points)
        worth = table = fails.reshape(-1, size) + points * (happens - fails).reshape(-1, size) - self._rival
        choices: list[Ints] = []
        for _ in range(self._family.experts - 1):
            values, splits = self._best_splits(worth, np.tile(points, len(worth) // size))
            worth, choices = values.reshape(-1, size), [splits, *choices]
        priors, firsts = self._first_splits(worth[0])
        best = self._trees(priors, firsts, choices, *np.full((2, len(priors)), -1))
        regrets = self._regrets(best, table)
        # The scheme is likely to be weak where the worst trees have one forecast changed, too.
        nodes = best.shape[1] - 1
        worst = varied(best, regrets, int(np.clip(20_000 // (nodes * size), 2, 30)), floor)
        source, node, point = np.indices((len(worst), nodes, size)).reshape(3, -1)
        changed = self._trees(priors[worst[source]], firsts[worst[source]], choices, node, point)
        allowed = (self._family.repair(changed) == changed).all(axis=1)
        others, before = self._regrets(changed[allowed], table), regrets[worst[source[allowed]]]
        settings = np.vstack([best, changed[allowed]])
        regrets = np.concatenate([regrets, np.where(np.abs(others - before) > 1e-14, others, -np.inf)])
        return self._family.build_any(settings[varied(settings, regrets, count, floor)])

    def _trees(self, priors: Floats, firsts: Ints, choices: list[Ints], node: Ints, point: Ints) -> Floats:
        """Settings that follow the best splits, except that each tree has `point` at `node`, unless that is −1."""
        levels, paths = [priors[:, None]], np.zeros((len(priors), 1), dtype=np.int64)
        for splits in [None, *choices]:
            width = 2 * paths.shape[1]
            children = firsts if splits is None else splits[paths].reshape(len(priors), width)
            children = np.where(node[:, None] == np.arange(width - 2, 2 * width - 2), point[:, None], children)
            levels.append(self._points[children])
            paths = paths.repeat(2, axis=1) * len(self._points) + children
        return np.hstack(levels)

    def _regrets(self, settings: Floats, table: Floats) -> Floats:
        if not len(settings):
            return np.empty(0)
        atoms = self._family.atoms(settings)
        places = np.moveaxis(np.searchsorted(self._points, atoms.forecasts), -1, 0)
        return atoms.average(table.reshape((len(self._points),) * len(places))[tuple(places)])

    def _first_splits(self, worth: Floats) -> tuple[Floats, Ints]:
        """Priors, each with a split of the first forecast. The best of all is among them."""
        points, priors = self._points, self._priors
        places = np.minimum(np.searchsorted(points, priors), len(points) - 1)
        on_grid = points[places] == priors
        parts = np.array_split(priors, len(priors) // 256 + 1)
        splits = np.vstack([self._best_splits(np.tile(worth, (len(part), 1)), part)[1] for part in parts])
        # Only a split that reaches beyond the priors is more than a mixture of simpler structures.
        needed = ~np.isin(splits, places[on_grid]).all(axis=1)
        simple = places[on_grid, None].repeat(2, axis=1)
        return np.concatenate([priors[on_grid], priors[needed]]), np.vstack([simple, splits[needed]])

    def _best_splits(self, rows: Floats, means: Floats) -> tuple[Floats, Ints]:
        from gamesolve.families import kernels

        values, splits = np.empty(len(rows)), np.empty((len(rows), 2), dtype=np.int64)
        kernels.best_splits(rows, self._points, means, values, splits)
        return values, splits
