"""One forecast from several, with a guarantee."""

from typing import Any

import numpy as np

from gamesolve.arrays import Floats, as_count
from gamesolve.errors import InputError
from gamesolve.forecasts.assumptions import Assumptions, is_standard
from gamesolve.forecasts.choice import ROBUST, Choice, as_pool, chosen, of_solution
from gamesolve.forecasts.guarantee import Guarantee
from gamesolve.forecasts.panel import Panel, as_panel, is_data_frame
from gamesolve.forecasts.pools import MEAN, MEAN_LOG_ODDS, Applied, Pool, as_rounding
from gamesolve.forecasts.store import audited, stored_solution
from gamesolve.schemes.named import known_prior

_BLOCK = 1 << 17  # answers at a time, so that temporaries stay in the cache


class Combiner:
    """A scheme for each number of answers, and its guarantee.

    `assume` is "independent" (the default), "ordered" or "nothing". `prior` is the base rate or its range, and `loss`
    is "brier" (the default), "log" or "spherical". The scheme is the mildest within 1% of the least worst-case regret
    under these, and `pool` where an event has more answers than the solver takes.

    `scheme` overrides that: a pool's or formula's name, a function, a `Solution`, a `Fit` or a saved file. A solution
    or a fit brings its own assumptions unless others are stated. A stated 0 is read as `rounding` (by default 0.001),
    and a stated 1 likewise; `rounding=0` takes them as certain.
    """

    def __init__(
        self,
        *,
        assume: str | None = None,
        prior: float | tuple[float, float] | None = None,
        loss: str | None = None,
        scheme: Any = None,
        pool: str = MEAN_LOG_ODDS.name,
        rounding: float | None = None,
        progress: bool | None = None,
    ) -> None:
        self._choice, self._progress = chosen(scheme), progress
        self._stated = any(value is not None for value in (assume, prior, loss))
        self._fit = fit = self._choice.fit if self._choice else None
        own = fit.assumptions if fit else Assumptions()
        self.assumptions = Assumptions.of(assume or own.assume, own.prior if prior is None else prior, loss or own.loss)
        self.rounding = fit.rounding if fit and rounding is None else as_rounding(rounding)
        self.pool = as_pool(pool)

    def __repr__(self) -> str:
        return f"Combiner({self.name}, {self.assumptions}, pool={self.pool.name}, rounding={self.rounding:g})"

    @property
    def name(self) -> str:
        return self._choice.name if self._choice else ROBUST

    def solves(self, experts: int) -> bool:
        """Whether this many forecasters are within the solver's reach."""
        return 2 <= experts <= self.assumptions.reach

    def __call__(self, forecasts: Any) -> Any:
        """The combined forecasts. See `combine`."""
        panel = as_panel(forecasts)
        order = self._order(panel)
        combined = np.full(len(panel), np.nan)
        for events, rows in panel.blocks():
            applied, step = self.scheme(rows.shape[1]), 1 + _BLOCK // rows.shape[1]
            rows = rows[:, order] if order and rows.shape[1] == len(order) else rows
            for part in (slice(start, start + step) for start in range(0, len(rows), step)):
                combined[part if isinstance(events, slice) else events[part]] = applied.of_rows(rows[part])
        if is_data_frame(forecasts):
            return _series(combined, panel, forecasts)
        return float(combined[0]) if len(panel) == 1 and not panel.source and np.ndim(forecasts) == 1 else combined

    def scheme(self, experts: int) -> Applied:
        """The function that is applied to an event with this many answers."""
        choice = self._for(as_count(experts, "experts", 1, 10**9))
        as_stated = choice is self._choice or experts > 1
        takes_certainty = isinstance(choice.scheme, Pool) and choice.scheme.average and as_stated
        return Applied(choice.name, choice.scheme, 0.0 if takes_certainty else self.rounding)

    def guarantee(self, experts: int) -> Guarantee:
        """The promise for an event with this many answers. It is that of `scheme(experts)`, rounding included."""
        applied, choice = self.scheme(experts), self._for(experts)
        fit = choice.fit
        if fit and not fit.crowd and (fit.assumptions, fit.rounding) == (self.assumptions, self.rounding):
            return fit.guarantee
        if choice.solution and not self._stated:
            game = choice.solution.game
        elif self.solves(experts):
            game = self.assumptions.game(experts)
        else:
            return Guarantee(experts, choice.name)
        solution = choice.solution
        # The bound of a solution with shapes binds only schemes of those shapes.
        least = solution.lower if solution and solution.game == game and not solution.shapes else None
        identity = choice.identity if is_standard(game) else None
        return Guarantee(experts, choice.name, game, audited(applied, game, identity, solution), least)

    def _for(self, experts: int) -> Choice:
        own = self._choice
        if experts == 1:
            is_average = own is not None and isinstance(own.scheme, Pool) and own.scheme.average
            return own if own and is_average else Choice(MEAN.name, MEAN)
        if own and own.experts in (None, experts):
            return own
        if not self.solves(experts):
            return Choice(self.pool.name, self.pool)
        low, high = self.assumptions.prior
        if low == high and self.assumptions.assume == "independent":
            # Bayes' rule has no regret at all, so no other scheme is within 1% of the least.
            return Choice(ROBUST, bayes := known_prior(low), identity=bayes.name)
        return of_solution(stored_solution(self.assumptions, experts, progress=self._progress), ROBUST)

    def _order(self, panel: Panel) -> list[int]:
        """Check that the scheme suits the panel. For a fit, give the places of its forecasters."""
        needed, fit = self._choice.experts if self._choice else None, self._fit
        given = len(panel.names) if fit else max(panel.sizes, default=0)
        if needed is not None and (given > needed or len(panel.names) < needed):
            raise InputError(f"the scheme {self.name} takes {needed} forecasters, but there are {len(panel.names)}")
        if not (needed and fit and fit.names and panel.named):
            return []
        wanted, found = ([name.casefold() for name in names] for names in (fit.names, panel.names))
        if sorted(wanted) != sorted(found):
            raise InputError(f"the scheme was fitted to {', '.join(fit.names)}, not to {', '.join(panel.names)}")
        return [found.index(name) for name in wanted]


def combine(forecasts: Any, **options: Any) -> Any:
    """One probability for each event, from those of the forecasters who answered.

    An array of shape (events, forecasters), with NaN for no answer, gives an array of shape (events,). So does a
    `Panel`. A DataFrame gives a Series, and a flat list of one event's forecasts gives a number. An event that no one
    answered gets NaN. The options are those of `Combiner`, which also states the guarantee.
    """
    return Combiner(**options)(forecasts)


def _series(combined: Floats, panel: Panel, frame: Any) -> Any:
    """A wide frame's results by its own index, and a long one's by event."""
    import pandas as pd

    source, index = panel.source, frame.index
    if source and source.events:
        index = pd.Index(frame.iloc[source.events[1], source.keys[0]])
    return pd.Series(combined, index=index, name="combined")
