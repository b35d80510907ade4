"""Experts whose signals are independent and alike, given the outcome."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations_with_replacement
from math import comb, lgamma
from typing import ClassVar, Literal

import numpy as np

from gamesolve.arrays import Floats, Ints, as_count
from gamesolve.errors import InputError
from gamesolve.families.evolution import evolve, scatter
from gamesolve.families.parametric import Parametric
from gamesolve.families.splits import around
from gamesolve.families.variety import varied
from gamesolve.model.atoms import Atoms, posterior
from gamesolve.model.cells import cell_keys
from gamesolve.model.family import Board, Calibrated
from gamesolve.model.game import Game
from gamesolve.model.grid import Grid, Range, nearest
from gamesolve.model.regret import mean_losses

MAX_FORECASTS_IN_A_STRUCTURE = 50_000


@dataclass(frozen=True, repr=False)
class IID(Calibrated, Parametric):
    """Experts with the same distribution of signals, independent given the outcome. An atom counts who saw what.

    The parameters are the prior, a low and a high forecast, and for more than two signals the other forecasts and a
    weight for each signal. Regret is not linear in those weights, so the response on a grid is then a search.
    """

    signals: int = 2
    prior: Range = field(default=(0.0, 1.0), kw_only=True)
    forecasts: Range = field(default=(0.0, 1.0), kw_only=True)

    most_experts: ClassVar[int] = 200

    def __post_init__(self) -> None:
        super().__post_init__()
        self.__dict__.update(signals=as_count(self.signals, "signals", 2, 6))
        if comb(self.experts + self.signals - 1, self.experts) * self.experts > MAX_FORECASTS_IN_A_STRUCTURE:
            raise InputError(
                f"{self.experts} experts with {self.signals} signals are too many; use fewer, or 2 signals"
            )

    @property
    def exact(self) -> bool:
        return self.signals == 2

    @property
    def order(self) -> Literal["random"]:
        return "random"

    @property
    def parameters(self) -> tuple[str, ...]:
        return ("prior",) + ("forecast",) * self.signals + ("share",) * (0 if self.exact else self.signals)

    def repair(self, settings: Floats) -> Floats:
        prior = settings[:, :1].clip(*self.forecasts)
        return np.hstack([prior, around(prior, settings[:, 1:3]), settings[:, 3:]])

    def atoms(self, settings: Floats) -> Atoms:
        prior, said = settings[:, :1], settings[:, 1 : 1 + self.signals]
        chances = self._signal_chances(prior, said, settings[:, 1 + self.signals :])
        signals, counts, log_orders = self._counts
        masses = []
        for outcome, belief in ((1 - prior, 1 - said), (prior, said)):
            likelihood = chances * posterior(belief, outcome)
            # exp(−1e4) is exactly 0, and 0 times −1e4 is no NaN.
            masses.append(outcome * np.exp(np.maximum(np.log(likelihood), -1e4) @ counts + log_orders))
        total = masses[0] + masses[1]
        return Atoms(said[:, signals], total, posterior(masses[1], total), unordered=True)

    def effort(self, points: int, priors: int) -> float:
        listing = priors * points**2 * (2e-8 + 2e-9 * self.experts * (self.experts + 1))
        cells = 0 if self.exact else comb(points + self.experts - 1, self.experts)
        # Memory sets the limit: for the atoms of all structures, or for the cells of a crowd.
        crowding = (priors * points**2 * (self.experts + 1) / 8e7) ** 4 + (points * self.experts / 2500) ** 4
        return listing + crowding + 1e-6 * self.experts * min(cells, 10**30)

    def board(self, game: Game, grid: Grid) -> Board:
        grid = self.on_grid(grid)
        return super().board(game, grid) if self.exact else _SearchedBoard(self, game, grid)

    def landmarks(self, atoms: Atoms) -> Floats:
        return super().landmarks(replace(atoms, settings=None))

    def _signal_chances(self, prior: Floats, said: Floats, weights: Floats) -> Floats:
        """The weights share out each side's pull on the mean. The two pulls are equal, so the mean is the prior."""
        high = said > prior
        high[:, 1] = True
        weights = weights + 1e-30 if weights.size else np.ones_like(said)
        pull = weights / np.where(high, *(np.sum(weights * side, axis=1, keepdims=True) for side in (high, ~high)))
        chances = pull / (np.abs(said - prior) + 1e-200)
        chances[chances < 1e-20 * chances.max(axis=1, keepdims=True)] = 0
        normalised: Floats = chances / chances.sum(axis=1, keepdims=True)
        return normalised

    @cached_property
    def _counts(self) -> tuple[Ints, Floats, Floats]:
        """Each multiset of signals, how often it holds each signal, and the logarithm of its number of orders."""
        signals = np.array(list(combinations_with_replacement(range(self.signals), self.experts)))
        counts = np.array([(signals == signal).sum(axis=1) for signal in range(self.signals)], dtype=np.float64)
        return signals, counts, lgamma(self.experts + 1) - np.vectorize(lgamma)(counts + 1).sum(axis=0)


class _SearchedBoard(Board):
    """Exact over two signals. Over more, a search with the prior and the forecasts held to the grid."""

    def __init__(self, family: IID, game: Game, grid: Grid) -> None:
        self._family, self._game, self._grid = family, game, grid
        self._rng = np.random.default_rng(0)
        self._pairs = replace(family, signals=2).board(game, grid)
        cells = np.array(list(combinations_with_replacement(grid.points.tolist(), family.experts)))
        self.cells = cells[np.argsort(cell_keys(cells))]
        self._keys = cell_keys(self.cells)
        self._pair_cells = np.searchsorted(self._keys, cell_keys(self._pairs.cells))

    def respond(self, fails: Floats, happens: Floats, count: int, floor: float, deadline: float) -> Atoms:
        family, game, grid, signals = self._family, self._game, self._grid, self._family.signals

        def judge(settings: Floats) -> tuple[Floats, Floats]:
            snapped = settings.copy()
            prior = snapped[:, 0] = nearest(grid.priors, settings[:, 0])
            below = grid.points[np.searchsorted(grid.points, prior, side="right") - 1]
            above = grid.points[np.searchsorted(grid.points, prior)]
            said = snapped[:, 1 : 1 + signals] = nearest(grid.points, settings[:, 1 : 1 + signals])
            snapped[:, 1], snapped[:, 2] = np.minimum(said[:, 0], below), np.maximum(said[:, 1], above)
            atoms = family.build(snapped)
            cell = np.searchsorted(self._keys, cell_keys(atoms.forecasts))
            return snapped, mean_losses(atoms, fails[cell], happens[cell]) - game.rival_losses(atoms)

        cell = self._pair_cells
        pairs = self._pairs.respond(fails[cell], happens[cell], count, -game.loss.scale, deadline).settings
        assert pairs is not None
        spare = pairs[:, 1:2].repeat(signals - 2, axis=1)
        known = np.hstack([pairs, spare, np.ones((len(pairs), 2)), 0 * spare])
        rng, box = self._rng, (np.zeros(known.shape[1]), np.ones(known.shape[1]))
        scattered = scatter(*box, 300_000 // (30 + family.size) + 100, rng)
        # Half of the tries add signals to the worst structures of two.
        scattered[::2, :3] = pairs[rng.integers(len(pairs), size=len(scattered[::2]))]
        scattered, regrets = judge(scattered)
        seeds = scattered[varied(family.build(scattered).features, regrets, 40)]
        settings, regrets = judge(np.vstack([known, evolve(judge, seeds, *box, 60, rng, deadline)[0]]))
        return family.build_any(settings[varied(settings, regrets, count, floor)])
