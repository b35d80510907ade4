"""Which methods a game gets, and in what order. Each only proposes strategies: `assess` judges them."""

import time
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from functools import partial

import numpy as np

from gamesolve import lp
from gamesolve.matrix.central_path import follow_central_path
from gamesolve.matrix.exact import as_fractions, solve_exactly
from gamesolve.matrix.first_order import descend
from gamesolve.matrix.generation import LEAST_BATCH, generate
from gamesolve.matrix.play import TOLERANCE, Matrix, Play, Strategies, assess, dense
from gamesolve.matrix.program import is_banded, solve_program
from gamesolve.matrix.supports import equalise
from gamesolve.matrix.watch import Watch
from gamesolve.threads import one_blas_thread

# Counts of payoffs, up to which...
TINY = 1_600  # the simplex method is the fastest
SMALL = 2_500  # a stricter tolerance is cheap
LAST_RESORT = 22_500  # exact arithmetic is affordable when all else fails
MEDIUM = 200_000  # subgames save no time
DIRECT_SIMPLEX = 1_000_000  # the simplex method is affordable

SMALL_TOLERANCE = 1e-12
# The longest side of a dense factorisation, which then takes about 3 GB.
LONGEST_FACTOR = 12_000
THREADED_SIDE = 2_500
SCOUTING_STEPS = 300
MOST_STEPS = 200_000
# With a larger error than this, first-order steps have said little of the supports.
ROUGH = 1.0
# The methods see payoffs clipped to this many times the typical one, so that squares cannot overflow.
CLIP = 1e30
# A value this many stakes from the centre is worth a new centre.
OFFSET = 100

Method = Iterable[Play]


def best_play(payoffs: Matrix, watch: Watch, *, whole: bool = False) -> Play:
    """The best play found, which may miss the tolerance. `whole` rules out subgames."""
    if payoffs.shape[0] * payoffs.shape[1] <= MEDIUM:
        payoffs = dense(payoffs)
    is_short = payoffs.shape[0] * payoffs.shape[1] > TINY and min(payoffs.shape) < THREADED_SIDE
    with one_blas_thread() if is_short else nullcontext():
        return _Search(payoffs, watch).run(whole)


class _Search:
    def __init__(self, payoffs: Matrix, watch: Watch) -> None:
        self.payoffs, self.watch = payoffs, watch
        self.height, self.width = payoffs.shape
        self.cells = self.height * self.width
        floors, ceilings = dense(payoffs.min(axis=1)), dense(payoffs.max(axis=0))
        safest = np.arange(self.height) == floors.argmax(), np.arange(self.width) == ceilings.argmin()
        self.best = self.safest = assess(payoffs, *safest)

    def run(self, whole: bool) -> Play:
        if self.best.is_perfect:
            return self.best
        for method in self._methods(whole):
            self.watch.tick()
            for play in method:
                if play.beats(self.best):
                    self.best = play
                if play.is_perfect:
                    return play
            if self.best.error <= (SMALL_TOLERANCE if self.cells <= SMALL else TOLERANCE):
                return self.best
        self.watch.tick()
        return self.best

    def _methods(self, whole: bool) -> Iterator[Method]:
        if self.cells > MEDIUM and not whole:
            yield self._generate(self.safest, (2 * LEAST_BATCH, 2 * LEAST_BATCH), min(self.cells / 6, 2e6))
        # Of all the numbers that the value could be, the one nearest zero costs no precision as a centre.
        centre = min(max(0.0, self.safest.lower), self.safest.upper)
        scaled = _standardised(self.payoffs, centre)
        if self.cells > MEDIUM and not whole:
            yield from self._scout(scaled)
        if self.cells <= TINY:
            yield self._finish(solve_program(scaled, "dual", self.watch.deadline))
        if min(self.height, self.width) <= LONGEST_FACTOR:
            yield self._finish(follow_central_path(scaled, self.watch))
            # An offset can hide among outliers until the value is roughly known.
            if abs(self.best.value - centre) > OFFSET * self.best.stake:
                scaled = _standardised(self.payoffs, self.best.value)
                yield self._finish(follow_central_path(scaled, self.watch))
        method: lp.Method = "dual" if self.cells <= DIRECT_SIMPLEX else "interior"
        for total in (1e2, 1e4, 1.0):
            yield self._finish(solve_program(scaled, method, self.watch.deadline, total))
        if self.cells <= LAST_RESORT:
            yield self._finish(self._round_exact_solution())

    def _scout(self, scaled: Matrix) -> Iterator[Method]:
        """Find the likely supports by first-order steps, and generate from there."""
        is_dense = isinstance(scaled, np.ndarray)
        descent = descend(scaled.astype(np.float32) if is_dense else scaled, self.watch)
        play = self._advance(descent, SCOUTING_STEPS)
        yield [play]
        support = min(int(np.count_nonzero(side)) for side in (play.row, play.column))
        if not is_dense:
            # Where a sparse game has structure, HiGHS is far faster. Unless that is plain, it gets a short trial:
            # about a tenth of the seconds that dense algebra would take.
            trial = np.inf if is_banded(scaled) else time.monotonic() + (min(support, LONGEST_FACTOR) / 4000) ** 3
            yield self._finish(solve_program(scaled, "interior", min(trial, self.watch.deadline)))
            play = self._advance(descent, 2 * support if support <= LONGEST_FACTOR else MOST_STEPS)
            yield [play]
        if play.error > ROUGH:
            return
        rows, columns = (int(1.1 * np.count_nonzero(side)) + LEAST_BATCH for side in (play.row, play.column))
        if min(rows, columns) <= LONGEST_FACTOR:
            yield self._generate(play, (rows, columns), 2 * self.cells if rows * columns < 0.7 * self.cells else 0)

    def _advance(self, descent: Iterator[tuple[int, Strategies]], least_steps: int) -> Play:
        for steps, strategies in descent:
            if steps >= least_steps:
                break
            if steps > SCOUTING_STEPS and (play := assess(self.payoffs, *strategies)).error <= TOLERANCE / 10:
                return play
        return assess(self.payoffs, *strategies)

    def _generate(self, start: Play, sizes: tuple[int, int], budget: float) -> Method:
        return generate(self.payoffs, start, sizes, partial(best_play, watch=self.watch, whole=True), budget)

    def _finish(self, proposals: Iterable[Strategies]) -> Method:
        """Judge each proposal as it stands and once equalised."""
        for row, column in proposals:
            yield assess(self.payoffs, row, column)
            if max(np.count_nonzero(row), np.count_nonzero(column)) <= LONGEST_FACTOR:
                yield assess(self.payoffs, *equalise(self.payoffs, row, column))

    def _round_exact_solution(self) -> Iterator[Strategies]:
        solution = solve_exactly(as_fractions(dense(self.payoffs)), self.best, self.watch)
        yield solution.row.astype(np.float64), solution.column.astype(np.float64)


def _standardised(payoffs: Matrix, centre: float) -> Matrix:
    """The same game, with a typical payoff of size one. A sparse game stays centred on zero."""
    scaled = payoffs - centre if isinstance(payoffs, np.ndarray) else payoffs.copy()
    entries = scaled.ravel(order="K") if isinstance(scaled, np.ndarray) else scaled.data
    sample = entries[:: len(entries) // 1009 + 1]
    sizes = np.abs(sample[sample != 0] if sample.any() else entries[entries != 0])
    entries /= np.sort(sizes)[len(sizes) // 2]
    np.clip(entries, -CLIP, CLIP, out=entries)
    return scaled
