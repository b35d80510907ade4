"""Find the supports of a game by following its central path.

With row regrets s = w − Ay and column regrets t = Aᵀx − v, the path is x∘s = y∘t = μ, and μ → 0 at an equilibrium.
Mehrotra's predictor and corrector follow it in about 15 steps, each one dense Cholesky factorisation.
"""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import blas

from gamesolve.arrays import Floats
from gamesolve.matrix.play import Matrix, Strategies, dense
from gamesolve.matrix.supports import cholesky, lower_gram
from gamesolve.matrix.watch import Watch

MOST_STEPS = 250
STEP_SHARE = 0.995
# Gaps, as shares of the stake: where the supports start to show, where the path itself may serve as the answer, and
# where rounding takes over.
CLOSE = 1e-6
VERY_CLOSE = 1e-10
FINISHED = 1e-16
REFINEMENTS = 2


def follow_central_path(payoffs: Matrix, watch: Watch) -> Iterator[Strategies]:
    """Yield the weights on the likely supports when those change, and near the end all the weights that help."""
    height, width = payoffs.shape
    if height > width:
        yield from ((row, column) for column, row in follow_central_path(-payoffs.T, watch))
        return
    # Both players' weights stand in one vector, and both players' regrets in another.
    weights = np.concatenate([np.full(height, 1 / height), np.full(width, 1 / width)])
    earned, conceded = payoffs @ weights[height:], weights[:height] @ payoffs
    margin = (earned.max() - conceded.min()) or 1.0
    regrets = np.concatenate([earned.max() - earned, conceded - conceded.min()]) + margin
    used = tried = np.zeros(len(weights), dtype=bool)
    for _ in range(MOST_STEPS):
        watch.tick()
        newton = _Newton(payoffs, weights, regrets)
        move, change = newton.step()
        if not np.isfinite(move @ change):
            return
        # On the support it is the regret that vanishes, and off it the weight. Their rates tell which, at any scale.
        used, last_used = move / weights > change / regrets, used
        weights, regrets, reach = newton.advance(move, change, STEP_SHARE)
        share = float(weights @ regrets / newton.stake)
        settled, square = np.array_equal(used, last_used), used[:height].sum() == used[height:].sum()
        # The stake itself may vanish with the gap, and then only long steps show that the end is near.
        ripe = settled and (reach > 0.9 or (square and share < CLOSE))
        if share < VERY_CLOSE or (ripe and not np.array_equal(used, tried)):
            tried = used
            yield (weights * used)[:height], (weights * used)[height:]
        if share < VERY_CLOSE:
            yield _helpful(payoffs, weights[:height], weights[height:], share * newton.stake / len(weights))
        if not share > FINISHED:
            return


def _helpful(payoffs: Matrix, row: Floats, column: Floats, noise: float) -> Strategies:
    """Drop the weights that could gain their player little more than `noise` against any reply."""
    value = row @ (payoffs @ column)
    least = 100 * noise
    row_help, column_help = dense(payoffs.max(axis=1)) - value, value - dense(payoffs.min(axis=0))
    return row * ((row * row_help > least) | (row > CLOSE)), column * (
        (column * column_help > least) | (column > CLOSE)
    )


class _Newton:
    """The linearised equations of the path at one point, reduced to the row player's move and factorised."""

    def __init__(self, payoffs: Matrix, weights: Floats, regrets: Floats) -> None:
        self._height = height = payoffs.shape[0]
        self._payoffs, self._weights, self._regrets = payoffs, weights, regrets
        row, ease = weights[:height], weights[height:] / regrets[height:]
        self._shares, self._root = ease / ease.sum(), np.sqrt(ease)
        # Centring each row eliminates v. A sparse matrix stays sparse, and its means are taken off each product.
        self._means = payoffs @ self._shares
        self._scaled: Matrix
        if isinstance(payoffs, np.ndarray):
            self._scaled = payoffs - self._means[:, None]
            self._scaled *= self._root
            self._means = np.zeros(height)
            gram = lower_gram(self._scaled)
        else:
            self._scaled = (payoffs * self._root).tocsr()
            gram = (self._scaled @ self._scaled.T).toarray(order="C").T
            gram = blas.dsyr(-ease.sum(), self._means, a=gram, lower=1, overwrite_a=1)
        self.stake = float(row @ np.sqrt(np.abs(gram.diagonal()) / ease.sum()))
        np.fill_diagonal(gram, gram.diagonal() + regrets[:height] / row)
        # Moves sum to zero, so a constant changes nothing, but it lifts the eigenvalue that vanishes along x.
        gram += row**2 @ gram.diagonal()
        self._solve = cholesky(gram)
        self._level = self._solve(np.ones(height))
        self._level /= self._level.sum()
        self._drift = self._imbalance(weights, regrets)

    def step(self) -> tuple[Floats, Floats]:
        """The changes to the weights and to the regrets."""
        weights, regrets = self._weights, self._regrets
        products = weights * regrets
        gap = products.sum()
        move, change = self._direction(-products, self._drift)
        shrinkage = np.dot(*self.advance(move, change, 1.0)[:2]) / gap
        move, change = self._direction(shrinkage**3 * gap / len(weights) - products - move * change, self._drift)
        for _ in range(REFINEMENTS if gap < CLOSE * self.stake else 0):
            corrections = self._direction(np.zeros(len(move)), self._drift + self._imbalance(move, change))
            move, change = move + corrections[0], change + corrections[1]
        return move, change

    def advance(self, move: Floats, change: Floats, share: float) -> tuple[Floats, Floats, float]:
        """The new weights and regrets, and the shorter step. Each player goes up to `share` of the way to a bound."""
        height = self._height
        falls, drops = -move / self._weights, -change / self._regrets
        row = share / max(falls[:height].max(), drops[height:].max(), share)
        column = share / max(falls[height:].max(), drops[:height].max(), share)
        is_row = np.arange(len(move)) < height
        weights = self._weights + np.where(is_row, row, column) * move
        return weights, self._regrets + np.where(is_row, column, row) * change, min(row, column)

    def _imbalance(self, weights: Floats, regrets: Floats) -> Floats:
        """How far Ay + s and t − Aᵀx are from being constant."""
        height = self._height
        rows = regrets[:height] + self._payoffs @ weights[height:]
        columns = regrets[height:] - weights[:height] @ self._payoffs
        return np.concatenate([rows - rows @ self._weights[:height], columns - columns @ self._shares])

    def _direction(self, wanted: Floats, drift: Floats) -> tuple[Floats, Floats]:
        """The changes that undo `drift` and change the products of weights and regrets by `wanted`, to first order."""
        height = self._height
        pull = drift + wanted / self._weights
        row_pull = pull[:height] - pull[:height] @ self._weights[:height]
        column_pull = self._root * (pull[height:] - pull[height:] @ self._shares)
        row_move = self._solve(row_pull + self._scaled @ column_pull)
        row_move -= row_move.sum() * self._level
        reply = row_move @ self._scaled - (row_move @ self._means) * self._root
        column_move = self._root * (column_pull - reply)
        move = np.concatenate([row_move, column_move - column_move.sum() * self._shares])
        return move, (wanted - self._regrets * move) / self._weights
