"""What a smooth scheme is fitted to, once its regret is low enough."""

from dataclasses import dataclass

import numpy as np

from gamesolve.arrays import Floats
from gamesolve.model.game import Game
from gamesolve.model.grid import as_range, from_angle
from gamesolve.model.loss import BRIER, Loss
from gamesolve.model.regret import Scheme, evaluate

_SAMPLE_SIZE = 600
_NEXT_TO_THE_EDGE, _CLIFF_WEIGHT = 1e-4, 0.5


@dataclass(frozen=True, eq=False)
class Goal:
    """Keep the weighted loss low at some rows of `forecasts`, where the event has the chances `targets`."""

    forecasts: Floats
    targets: Floats
    weights: Floats
    loss: Loss = BRIER

    @classmethod
    def near(cls, reference: Scheme, game: Game) -> "Goal":
        """Stay close to a reference scheme, in mean square."""
        forecasts = spread_forecasts(game.experts, as_range(game.family.forecasts, "forecasts"))
        return cls(forecasts, evaluate(reference, forecasts), np.full(len(forecasts), 1 / len(forecasts)))

    def without_cliffs(self, span: tuple[float, float]) -> "Goal":
        """Also come near 0 as a forecast does, and near 1 likewise. The scheme is exactly that at the edge itself."""
        rows, targets = [self.forecasts], [self.targets]
        for end in {0.0, 1.0}.intersection(span):
            near = spread_forecasts(self.forecasts.shape[1], span)[1::6].clip(0.05, 0.95)
            near[:, 0] = abs(end - _NEXT_TO_THE_EDGE)
            rows, targets = [*rows, near], [*targets, np.full(len(near), end)]
        weights = np.full(sum(map(len, rows[1:])), _CLIFF_WEIGHT * self.weights.mean())
        return Goal(np.vstack(rows), np.concatenate(targets), np.append(self.weights, weights), self.loss)


def spread_forecasts(experts: int, span: tuple[float, float] = (0.0, 1.0)) -> Floats:
    """Rows that fill the cube. In half of them the experts roughly agree, as real ones do. Crowds form camps."""
    # Multiples of the powers of this root form a low-discrepancy sequence.
    root = 2.0
    for _ in range(40):
        root = (1 + root) ** (1 / (experts + 2))
    even = (0.5 + np.outer(np.arange(1, _SAMPLE_SIZE + 1), root ** -np.arange(1, experts + 2))) % 1
    rows, split = even[:, :-1], even[:, -1:]
    rows[::2] = split[::2] + 0.2 * (rows[::2] - split[::2])
    rows[::3] = from_angle(rows[::3])
    if experts > 4:
        rows[1::2] = np.where(np.linspace(0, 1, experts) < split, rows[:, :1], rows[:, -1:])[1::2]
    spread: Floats = span[0] + (span[1] - span[0]) * rows
    return spread


def edge_forecasts(experts: int) -> Floats:
    """Rows on the faces, edges and corners of the cube, and along its diagonal."""
    points = from_angle(np.linspace(0, 1, 17))
    counts = np.unique(np.linspace(1, experts, 6).round())
    ends = [np.where(np.arange(experts) < count, end, points[:, None]) for count in counts for end in (0.0, 1.0)]
    faces = from_angle((1.6 * spread_forecasts(experts)[1::3] - 0.3).clip(0, 1))
    return np.vstack([points[:, None].repeat(experts, axis=1), *ends, faces])
