"""The fit of a smooth scheme's few coefficients, by an exchange of quadratic programs and best responses."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import nnls

from gamesolve.arrays import Bools, Floats, Ints
from gamesolve.model.atoms import Atoms
from gamesolve.model.game import Game
from gamesolve.model.loss import Loss
from gamesolve.schemes.formula import obeying_certainty, sigmoid
from gamesolve.schemes.smooth import LOGIT_LIMIT, SmoothScheme
from gamesolve.solver.goal import Goal, edge_forecasts, spread_forecasts

# Takes a scheme and a floor. Returns structures whose regret passes the floor, with the worst among them.
Oracle = Callable[[SmoothScheme, float], Atoms]

# With α above this, the scheme tends to 0 as any forecast does, so it has no jump at the edges.
LEAST_ALPHA = 0.25
# The costs of high-order terms and of an α far from 1, beside the goal's mean square.
_ROUGHNESS, _BOLDNESS = 1e-7, 3e-4
_POOL_SIZE = 400
_FIRST_PULL = 0.3
_MOST_STEPS = 30
_LONGEST_STEP = 1.0  # in logits
_STEP = 1e-3


class _Terms:
    """Weighted losses at rows of forecasts, as functions of the coefficients."""

    def __init__(self, scheme: SmoothScheme, loss: Loss, forecasts: Floats, weights: Floats, truth: Floats) -> None:
        self.design, _ = scheme.basis(forecasts)
        self._loss, self._weights, self._truth = loss, weights, truth
        self._fixed: Floats = obeying_certainty(np.nan, list(forecasts.T))
        self._free: Bools = np.isnan(self._fixed)

    def at(self, coefficients: Floats) -> tuple[Floats, Floats, Floats]:
        """Each term, its slope in the logit, and its curvature where that is positive."""
        logits = (self.design @ coefficients).clip(-LOGIT_LIMIT, LOGIT_LIMIT) + np.array([[-_STEP], [0], [_STEP]])
        values: Floats = sigmoid(logits)
        fails, happens = self._loss.finite_penalties(np.where(self._free, values, self._fixed))
        before, here, after = self._weights * (fails + self._truth * (happens - fails))
        return here, (after - before) / (2 * _STEP), np.maximum(after + before - 2 * here, 0) / _STEP**2


@dataclass(frozen=True)
class _Point:
    coefficients: Floats
    merit: float
    regrets: Floats
    slopes: Floats
    bends: Floats
    gradient: Floats
    goal_bends: Floats


class SmoothFit:
    """Minimise max(worst regret, `budget`) + `pull`·(the goal's loss + roughness), over a pool of structures.

    A small pull picks, among the schemes of nearly least regret, the one that is smoothest and closest to the goal.
    """

    def __init__(self, game: Game, scheme: SmoothScheme, goal: Goal, *, pull: float, budget: float = -np.inf) -> None:
        self.game, self.goal, self.pull, self.budget = game, goal, pull, budget
        self.pool, self.regrets, self.weights = Atoms.none(game.experts), np.empty(0), np.empty(0)
        self._pull = max(pull, _FIRST_PULL)
        self.restart(scheme)

    @property
    def level(self) -> float:
        """The scheme's worst regret in the pool, or the budget if that is more."""
        return float(self.regrets.max(initial=max(self.budget, -self.game.loss.scale)))

    @property
    def active(self) -> tuple[Atoms, Floats]:
        """The structures that hold the regret up, and their multipliers."""
        order = self._ranking[: max(int((self.weights > 0).sum()), 1)]
        return self.pool[order], self.weights[order]

    def leading(self, count: int) -> Atoms:
        """The structures that matter most."""
        return self.pool[self._ranking[:count]]

    @property
    def _ranking(self) -> Ints:
        return np.lexsort((-self.regrets, -self.weights))

    def restart(self, scheme: SmoothScheme, *, anchored: bool = False) -> None:
        """Go on from another scheme, such as the same one with more terms. If `anchored`, it becomes the goal."""
        self.scheme, goal = scheme, self.goal
        targets = scheme(*goal.forecasts.T) if anchored else goal.targets
        self._goal = _Terms(scheme, goal.loss, goal.forecasts, goal.weights, targets)
        self._sample, alpha = scheme.basis(spread_forecasts(scheme.experts))
        self._alpha = np.vstack([alpha[::2], scheme.basis(edge_forecasts(scheme.experts))[1]])
        orders = [a + 2 * b + 3 * c for (a, b, c), _ in scheme.alpha + scheme.beta] + [1] * len(scheme.tilt)
        plain = np.array([term == (0, 0, 0) for term, _ in scheme.alpha] + [0.0] * len(orders))[: len(orders)]
        self._neutral = scheme.coefficients if anchored else plain
        self._roughness = _ROUGHNESS * np.diag(np.square(orders)) + _BOLDNESS * self._alpha.T @ self._alpha / len(
            self._alpha
        )
        self._metric = self._sample.T @ self._sample / len(self._sample) + 1e-4 * np.eye(len(orders))
        self._damping = 0.1

    def exchange(self, oracle: Oracle, precision: float, rounds: int, each_round: Callable[[float], None]) -> float:
        """Fit until the oracle finds nothing worse than the pool by more than `precision`. Return the worst regret."""
        settled = False
        for remaining in reversed(range(rounds)):
            floor = self.level
            self.add(oracle(self.scheme, floor))
            each_round(worst := self.level)
            if not remaining or (settled and worst <= floor + precision):
                break
            # The pull weakens as the pool fills, so that the scheme nears the optimum from the side of the goal.
            wanted = (worst - floor) / self.game.loss.scale * 100
            self._pull = max(min(self._pull, wanted), self._pull / 10, self.pull)
            self.descend(max(min(precision / 100, 4e-6 * self._pull * self.game.loss.scale), (worst - floor) / 100))
            settled = self._pull == self.pull
        return worst

    def relax(self, oracle: Oracle, lower: float, tol: float, each_round: Callable[[float], None]) -> float:
        """Spend nearly all of the tolerance on the goal. Return the worst regret."""
        self.budget = lower + 0.97 * tol
        return self.exchange(oracle, 0.02 * tol, 30, each_round)

    def add(self, atoms: Atoms) -> None:
        kept = self._ranking[:_POOL_SIZE]
        self.pool = Atoms.join([self.pool[kept], atoms])
        self.weights = np.concatenate([self.weights[kept], np.zeros(len(atoms))])
        self._index_pool()
        self.regrets = self._point(self.scheme.coefficients).regrets

    def descend(self, precision: float) -> None:
        """Take steps of sequential quadratic programming. A step may raise the merit if the next few make up for it."""
        self._index_pool()
        best = current = self._point(self.scheme.coefficients)
        if best.regrets.max(initial=0) > 2 * self.game.loss.scale:
            # A scheme that is sure and wrong somewhere has no slope there to follow.
            best = current = self._point(self._neutral)
        damping, strikes = max(self._damping, self._pull / 100), 0
        for _ in range(_MOST_STEPS):
            try:
                step, weights, gain = self._step(current, damping)
            except (np.linalg.LinAlgError, RuntimeError):
                current, damping = best, min(100 * damping, 1e6)
                continue
            if (reach := np.abs(self._sample @ step).max()) > _LONGEST_STEP:
                damping *= 2 * reach / _LONGEST_STEP
                continue
            # Damping hides some of the gain that is left.
            done = current is best and gain * max(damping / self._pull, 1) < precision
            self.weights, current = weights, self._point(current.coefficients + step)
            if current.merit <= best.merit:
                best, damping, strikes = current, damping / np.clip(0.8 * _LONGEST_STEP / (reach + 1e-9), 1, 6), 0
            elif (strikes := strikes + 1) == 3:
                current, damping, strikes = best, min(16 * damping, 1e6), 0
            if done:
                break
        self._damping = min(4 * damping, 1.0)
        self.scheme, self.regrets = self.scheme.with_coefficients(best.coefficients), best.regrets

    def _index_pool(self) -> None:
        pool = self.pool
        place = self._owner, _ = np.nonzero(pool.probabilities)
        self._starts = np.searchsorted(self._owner, np.arange(len(pool)))
        arrays = pool.forecasts[place], pool.probabilities[place], pool.posteriors[place]
        self._terms, self._rival = _Terms(self.scheme, self.game.loss, *arrays), self.game.rival_losses(pool)

    def _point(self, coefficients: Floats) -> _Point:
        losses, slopes, bends = self._terms.at(coefficients)
        regrets = np.bincount(self._owner, losses, len(self.pool)) - self._rival
        distances, pulls, goal_bends = self._goal.at(coefficients)
        unit = self._pull * self.game.loss.scale / self.goal.loss.scale
        strain = self._roughness @ (coefficients - self._neutral)
        cost = distances.sum() + strain @ (coefficients - self._neutral)
        gradient = unit * (pulls @ self._goal.design + 2 * strain)
        timid = max(LEAST_ALPHA - float((self._alpha @ coefficients).min()) - 1e-9, 0)
        merit = regrets.max(initial=self.budget) + unit * cost + timid * self.game.loss.scale
        return _Point(coefficients, merit, regrets, slopes, bends, gradient, goal_bends)

    def _step(self, point: _Point, damping: float) -> tuple[Floats, Floats, float]:
        """The step that minimises the quadratic model, the structures' multipliers, and the gain that it promises."""
        scale, design, size = self.game.loss.scale, self._terms.design, len(point.coefficients)
        bends = point.bends * self.weights[self._owner]
        own = self._goal.design.T * point.goal_bends @ self._goal.design + 2 * self._roughness
        hessian = design[bends > 0].T * bends[bends > 0] @ design[bends > 0]
        hessian += own * (self._pull * scale / self.goal.loss.scale) + damping * scale * self._metric
        level = point.regrets.max(initial=self.budget)
        alpha = self._alpha @ point.coefficients
        timid = np.argsort(alpha)[:40]
        # The unknowns are the step, and the change in the level in units of the loss's scale.
        jacobian = np.add.reduceat(design * point.slopes[:, None], self._starts) / scale
        matrix = np.vstack([jacobian, np.zeros(size), -self._alpha[timid]])
        matrix = np.column_stack([matrix, np.where(np.arange(len(matrix)) <= len(jacobian), -1.0, 0.0)])
        room = np.concatenate([(level - point.regrets) / scale, [min((level - self.budget) / scale, 2)]])
        model = np.eye(size + 1)
        model[:-1, :-1] = hessian / scale
        move, multipliers = _quadratic_program(
            model, np.append(point.gradient / scale, 1), matrix, np.append(room, alpha[timid] - LEAST_ALPHA)
        )
        step = move[:-1]
        return step, multipliers[: len(jacobian)], -move[-1] * scale - (point.gradient + hessian @ step / 2) @ step


def _quadratic_program(hessian: Floats, gradient: Floats, matrix: Floats, limits: Floats) -> tuple[Floats, Floats]:
    """Minimise x·hessian·x/2 + gradient·x with matrix·x ≤ limits, by least distance. Also give the multipliers."""
    root = np.linalg.cholesky(hessian)
    whitened = solve_triangular(root, np.vstack([gradient, matrix]).T, lower=True, check_finite=False)
    shift, normals = whitened[:, 0], whitened[:, 1:]
    system = -np.vstack([normals, limits + shift @ normals])
    weights, _ = nnls(system, np.append(np.zeros(len(shift)), 1), maxiter=20 * len(system) + 100)
    if not (residual := 1 - system[-1] @ weights) > 1e-12:
        raise RuntimeError("the constraints conflict")
    multipliers = weights / residual
    return solve_triangular(root.T, -normals @ multipliers - shift, check_finite=False), multipliers
