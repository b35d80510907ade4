"""The regret of a scheme: its expected loss, less the benchmark's."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from gamesolve.arrays import Floats, as_floats
from gamesolve.errors import GameSolveError, InputError
from gamesolve.model.atoms import Atoms
from gamesolve.model.benchmark import Benchmark, as_benchmark
from gamesolve.model.game import Game
from gamesolve.model.loss import Curve, Loss, as_loss
from gamesolve.model.mixture import Mixture
from gamesolve.model.structure import Structure

Scheme = Callable[..., Any]


def regret(
    scheme: Scheme,
    structure: Structure | Mixture,
    game: Game | None = None,
    *,
    loss: str | Loss | Curve = "brier",
    benchmark: str | Benchmark = "omniscient",
) -> float:
    """The scheme's regret in one structure, or its mean regret in a mixture. A `game` sets the loss and benchmark."""
    if isinstance(structure, Mixture):
        each = [regret(scheme, own, game, loss=loss, benchmark=benchmark) for own in structure.structures]
        return float(structure.weights @ np.where(structure.weights > 0, each, 0.0))
    if not isinstance(structure, Structure):
        raise InputError(f"structure must be a Structure or a Mixture, not {type(structure).__name__}")
    if not isinstance(game, Game | None):
        raise InputError(f"game must be a Game, not {game!r}; name a loss or a benchmark by keyword")
    rule, rival = (game.loss, game.benchmark) if game else (as_loss(loss), as_benchmark(benchmark))
    if structure.unordered and not is_anonymous(scheme, structure.forecasts):
        structure = structure.ordered()
    own = structure.probabilities @ rule.expected(structure.posteriors, evaluate(scheme, structure.forecasts))
    return float(own - rival.structure_loss(rule, structure.atoms)[0])


def evaluate(scheme: Scheme, forecasts: Floats) -> Floats:
    """A user's scheme at forecasts of shape (..., experts), with its answers checked."""
    if not callable(scheme):
        raise InputError(f"a scheme must be a function of the forecasts, such as gs.schemes.mean, not {scheme!r}")
    rows = forecasts.reshape(-1, forecasts.shape[-1])
    try:
        with np.errstate(all="ignore"):
            answer = scheme(*rows.T.copy())
    except (GameSolveError, MemoryError):
        raise
    except Exception as error:
        advice = f"the scheme must take {rows.shape[1]} arrays of forecasts"
        raise InputError(f"{advice}; it raised {type(error).__name__}: {error}") from error
    values = as_floats(answer, "the scheme's answer")
    if values.shape != (len(rows),):
        raise InputError(f"the scheme returned shape {values.shape} for forecasts of shape ({len(rows)},)")
    # Weighted means may round a hair outside [0, 1].
    if not (valid := np.abs(values - 0.5) <= 0.5 + 1e-12).all():
        place = int(valid.argmin())
        fault = "NaN" if np.isnan(values[place]) else f"{values[place]:.6g}, outside [0, 1],"
        raise InputError(f"the scheme returned {fault} at the forecasts {tuple(rows[place].tolist())}")
    return values.clip(0, 1).reshape(forecasts.shape[:-1])


def is_anonymous(scheme: Scheme, forecasts: Floats) -> bool:
    """Whether the scheme ignores the order of the experts in these rows of forecasts."""
    own = evaluate(scheme, forecasts)
    shuffled = np.random.default_rng(0).permuted(forecasts, axis=1)
    others = [forecasts[:, ::-1], *([np.roll(forecasts, 1, axis=1), shuffled] if forecasts.shape[1] > 2 else [])]
    return all(np.abs(evaluate(scheme, other) - own).max() <= 1e-11 for other in others)


def mean_losses(atoms: Atoms, fails: Floats, happens: Floats) -> Floats:
    """Each structure's expected loss, given the two finite penalties in each atom."""
    means: Floats = np.einsum("sa,sa->s", atoms.probabilities, fails + atoms.posteriors * (happens - fails))
    return means


@dataclass(frozen=True)
class Scorer:
    """A scheme's losses in a game, averaged over the listed orders of the experts if there are any."""

    game: Game
    scheme: Scheme
    orders: tuple[tuple[int, ...], ...] = ()

    def penalties(self, forecasts: Floats) -> tuple[Floats, Floats]:
        if not self.orders:
            return self.game.loss.finite_penalties(evaluate(self.scheme, forecasts))
        values = evaluate(self.scheme, forecasts[..., np.array(self.orders)])
        fails, happens = self.game.loss.finite_penalties(values)
        return fails.mean(axis=-1), happens.mean(axis=-1)

    def regrets(self, atoms: Atoms) -> Floats:
        return mean_losses(atoms, *self.penalties(atoms.forecasts)) - self.game.rival_losses(atoms)
