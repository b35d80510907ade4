"""Find the supports of a game by following its central path.

With row regrets s = w − Ay and column regrets t = Aᵀx − v, the path is x∘s = y∘t = μ, and μ → 0 at an equilibrium.
Mehrotra's predictor and corrector follow it in about 15 steps, each one dense Cholesky factorisation.
"""

from collections.abc import Iterator

import numpy as np

from gamesolve.arrays import Floats
from gamesolve.matrix.play import Matrix, Strategies
from gamesolve.matrix.supports import cholesky
from gamesolve.matrix.watch import Watch

MOST_STEPS = 150
# Gaps, as shares of the stake: where the supports start to show, and where rounding takes over.
CLOSE = 1e-6
VERY_CLOSE = 1e-10
FINISHED = 1e-15
STEP_SHARE = 0.995


def follow_central_path(payoffs: Matrix, watch: Watch) -> Iterator[Strategies]:
    """Yield the strategies whenever their supports seem settled, and the point on the path at the end."""
    height, width = payoffs.shape
    if height > width:
        yield from ((row, column) for column, row in follow_central_path(-payoffs.T, watch))
        return
    # Both players' weights stand in one vector, and both players' regrets in another.
    weights = np.concatenate([np.full(height, 1 / height), np.full(width, 1 / width)])
    earned, conceded = payoffs @ weights[height:], weights[:height] @ payoffs
    margin = (earned.max() - conceded.min()) or 1.0
    regrets = np.concatenate([earned.max() - earned, conceded - conceded.min()]) + margin
    used = weights > 0
    for _ in range(MOST_STEPS):
        watch.tick()
        newton = _Newton(payoffs, weights, regrets)
        products = weights * regrets
        gap = products.sum()
        move, change = newton.direction(-products)
        reach = min(_reach(weights, move), _reach(regrets, change), 1.0)
        shrinkage = (weights + reach * move) @ (regrets + reach * change) / gap
        move, change = newton.direction(shrinkage**3 * gap / len(weights) - products - move * change)
        reach = min(STEP_SHARE * min(_reach(weights, move), _reach(regrets, change)), 1.0)
        if not np.isfinite(reach * (move @ change)):
            break
        # On the support it is the regret that vanishes, and off it the weight. Their rates tell which, at any scale.
        used, last_used = move / weights > change / regrets, used
        weights, regrets = weights + reach * move, regrets + reach * change
        share = weights @ regrets / newton.stake
        settled = np.array_equal(used, last_used) or used[:height].sum() == used[height:].sum()
        if share < VERY_CLOSE or (share < CLOSE and settled):
            yield np.where(used, weights, 0.0)[:height], np.where(used, weights, 0.0)[height:]
        if not share > FINISHED:
            break
    yield weights[:height], weights[height:]


class _Newton:
    """The linearised equations of the path at one point, reduced to the row player's move and factorised."""

    def __init__(self, payoffs: Matrix, weights: Floats, regrets: Floats) -> None:
        height = payoffs.shape[0]
        row, column = weights[:height], weights[height:]
        self._weights, self._regrets = weights, regrets
        self._ease = column / regrets[height:]
        self._shares = self._ease / self._ease.sum()
        self._root = np.sqrt(self._ease)
        # Centring each row eliminates v. A sparse matrix stays sparse, and its means are taken off each product.
        self._means = payoffs @ self._shares
        self._scaled: Matrix
        if isinstance(payoffs, np.ndarray):
            self._scaled = payoffs - self._means[:, None]
            self._scaled *= self._root
            self._means = np.zeros(height)
            gram = self._scaled @ self._scaled.T
        else:
            self._scaled = (payoffs * self._root).tocsr()
            gram = (self._scaled @ self._scaled.T).toarray(order="C")
            gram -= np.outer(self._ease.sum() * self._means, self._means)
        self.stake = float(row @ np.sqrt(np.abs(gram.diagonal()) / self._ease.sum()))
        np.fill_diagonal(gram, gram.diagonal() + regrets[:height] / row)
        # Moves sum to zero, so a constant changes nothing, but it lifts the eigenvalue that vanishes along x.
        gram += row**2 @ gram.diagonal()
        self._solve = cholesky(gram)
        self._level = self._solve(np.ones(height))
        self._level /= self._level.sum()
        self._drift = np.concatenate([payoffs @ column + regrets[:height], regrets[height:] - row @ payoffs])

    def direction(self, wanted: Floats) -> tuple[Floats, Floats]:
        """The changes to the weights and the regrets that change their products by `wanted`, to first order."""
        height = len(self._level)
        pull = self._drift + wanted / self._weights
        row_pull = pull[:height] - pull[:height] @ self._weights[:height]
        column_pull = self._root * (pull[height:] - pull[height:] @ self._shares)
        row_move = self._solve(row_pull + self._scaled @ column_pull)
        row_move -= row_move.sum() * self._level
        reply = row_move @ self._scaled - (row_move @ self._means) * self._root
        move = np.concatenate([row_move, self._root * (column_pull - reply)])
        return move, (wanted - self._regrets * move) / self._weights


def _reach(values: Floats, changes: Floats) -> float:
    """The longest step that keeps `values` positive, up to 2."""
    return 1 / max(-float((changes / values).min()), 0.5)
