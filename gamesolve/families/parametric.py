"""Families whose structures come from a few numbers. Users' own families start here."""

from abc import abstractmethod
from dataclasses import replace
from functools import cached_property
from math import prod

import numpy as np

from gamesolve.arrays import Floats, as_count, as_probabilities
from gamesolve.errors import GameSolveError, InputError
from gamesolve.families.evolution import evolve, scatter
from gamesolve.families.variety import varied
from gamesolve.model.atoms import Atoms
from gamesolve.model.family import Board, EmptyGridError, Family
from gamesolve.model.game import Game
from gamesolve.model.grid import Grid, as_range, within
from gamesolve.model.regret import Scorer

ROLES = ("prior", "forecast", "share")
MAX_ATOMS = 40_000_000
_BATCH_NUMBERS = 1 << 20


class Parametric(Family):
    """A family given by a function from parameters to structures.

    Set `parameters` to a role for each parameter: a "prior" lies in the range `prior`, a "forecast" in the range
    `forecasts`, and a "share" in [0, 1]. On a grid, priors take the grid's priors and the others take its points.
    Write `atoms`, and `repair` if some combinations are not allowed. The experts may come in any order.
    """

    @property
    @abstractmethod
    def parameters(self) -> tuple[str, ...]: ...

    @abstractmethod
    def atoms(self, settings: Floats) -> Atoms:
        """The structure for each row of `settings`, which has a column for each parameter."""

    def repair(self, settings: Floats) -> Floats:
        """Allowed settings near the given ones. Rows that are allowed already must come back unchanged."""
        return settings

    def check(self, game: Game) -> None:
        as_count(self.experts, "experts", 1, 1000)
        if not self.parameters or set(self.parameters) - set(ROLES):
            raise InputError(f"parameters must list roles from {ROLES}, not {self.parameters!r}")
        try:
            atoms = self.build(self._allowed(scatter(*self._box, 16, np.random.default_rng(0))))
        except GameSolveError:
            raise
        except Exception as error:
            raise InputError(f"{self!r} could not build its structures: {type(error).__name__}: {error}") from error
        shapes = [array.shape for array in (atoms.forecasts, atoms.probabilities, atoms.posteriors)]
        if shapes != [(16, *shapes[1][-1:], self.experts), shapes[0][:2], shapes[0][:2]]:
            raise InputError(f"for 16 rows and {self.experts} experts, {self!r} returned atoms of shapes {shapes}")

    def build(self, settings: Floats) -> Atoms:
        """`atoms`, checked, and with a record of the settings."""
        with np.errstate(all="ignore"):
            atoms = self.atoms(settings)
        chances = as_probabilities(np.minimum(atoms.probabilities, 1), f"the probabilities of {self!r}")
        if len(wrong := np.flatnonzero(np.abs(np.einsum("...a->...", atoms.probabilities) - 1) > 1e-8)):
            raise InputError(f"the probabilities of {self!r} do not sum to 1 at {settings[wrong[0]].tolist()}")
        # An atom that cannot occur may have a posterior of 0/0.
        truth = as_probabilities(np.where(chances > 0, atoms.posteriors, 0.0), f"the posteriors of {self!r}")
        said = as_probabilities(atoms.forecasts, f"the forecasts of {self!r}")
        return replace(atoms, forecasts=said, probabilities=chances, posteriors=truth, settings=settings)

    def effort(self, points: int, priors: int) -> float:
        rows = prod(float(priors if role == "prior" else points) for role in self.parameters)
        return rows * (2e-7 + 3e-9 * self.size)

    def board(self, game: Game, grid: Grid) -> Board:
        from gamesolve.families.listed import ListedBoard

        settings = self._every_setting(grid)
        step = max(_BATCH_NUMBERS // self.size, 1)
        batches = (self.build(settings[start : start + step]) for start in range(0, len(settings), step))
        return ListedBoard(game, batches, settings, lambda chosen: self.build_any(settings[chosen]))

    def build_any(self, settings: Floats) -> Atoms:
        """`build`, for any number of rows: users' functions need not handle none."""
        return self.build(settings) if len(settings) else Atoms.none(self.experts)

    def polish(self, scorer: Scorer, seeds: Atoms, *, thorough: bool, seed: int, deadline: float) -> Atoms:
        def judge(settings: Floats) -> tuple[Floats, Floats]:
            allowed = self._allowed(settings)
            return allowed, scorer.regrets(self.build(allowed))

        rng = np.random.default_rng(seed)
        # Structures of many experts are costly to judge, so they get fewer seeds.
        count = max(round((256 if thorough else 40) * min(1.0, (64 / self.size) ** 0.5)), 3)
        starts: list[Floats] = []
        for settings in (seeds.settings, scatter(*self._box, 60 * count, rng)):
            if settings is not None and len(settings):
                allowed, regrets = judge(settings)
                starts.append(allowed[varied(self.build(allowed).features, regrets, count // (1 + 2 * len(starts)))])
        generations = (40 if thorough else 9) * (3 + len(self.parameters))
        settings, regrets = evolve(judge, np.vstack(starts), *self._box, generations, rng, deadline)
        # Populations shrink before they reach the end of a long ridge, so the leaders start again.
        for _ in range(3 if thorough else 0):
            leaders = varied(self.build(settings).features, regrets, max(count // 12, 1))
            settings[leaders], regrets[leaders] = evolve(
                judge, settings[leaders], *self._box, generations, rng, deadline
            )
        return self.build(settings)

    def landmarks(self, atoms: Atoms) -> Floats:
        shares = np.flatnonzero(np.array(self.parameters) == "share")
        if atoms.settings is None or atoms.settings.shape[1] < len(self.parameters):
            return super().landmarks(atoms)
        return np.concatenate([super().landmarks(atoms), atoms.settings[:, shares].ravel()])

    def _allowed(self, settings: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return self.repair(settings.copy())

    def axes(self, grid: Grid) -> list[Floats]:
        """The values that each parameter takes on a grid."""
        spans = as_range(self.prior, "prior"), as_range(self.forecasts, "forecasts")
        values = dict(
            zip(ROLES, (grid.priors_within(spans[0]), within(grid.points, spans[1]), grid.points), strict=True)
        )
        return [values[role] for role in self.parameters]

    def _every_setting(self, grid: Grid) -> Floats:
        axes = self.axes(grid)
        shape = [len(axis) for axis in axes]
        kept, most = [], MAX_ATOMS * self.experts // self.size
        for start in range(0, prod(shape), 1 << 16):
            places = np.unravel_index(np.arange(start, min(start + (1 << 16), prod(shape))), shape)
            settings = np.array([axis[place] for axis, place in zip(axes, places, strict=True)]).T
            allowed = self._allowed(settings)
            kept.append(allowed[(np.abs(allowed - settings) <= 1e-15).all(axis=1)])
            if (most := most - len(kept[-1])) < 0:
                raise InputError(f"{self!r} has more than {MAX_ATOMS:,} atoms on {grid}: use a coarser grid")
        if not sum(map(len, kept)):
            raise EmptyGridError(self)
        return np.vstack(kept)

    @cached_property
    def _box(self) -> tuple[Floats, Floats]:
        spans = {"prior": self.prior, "forecast": self.forecasts, "share": (0, 1)}
        low, high = np.array([as_range(spans[role], role) for role in self.parameters]).T
        return low, high

    @cached_property
    def size(self) -> int:
        """The number of forecasts in one structure."""
        return int(self.build(self._allowed(self._box[0][None])).forecasts.size)
