"""Scores of forecasters and schemes on known outcomes."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from gamesolve.arrays import Floats, Ints, as_count
from gamesolve.errors import InputError
from gamesolve.forecasts.choice import ROBUST
from gamesolve.forecasts.combiner import Combiner
from gamesolve.forecasts.panel import Panel, as_history
from gamesolve.forecasts.pools import MEAN, as_rounding, unrounded
from gamesolve.model.display import html_table, text_table

if TYPE_CHECKING:
    import pandas as pd

_QUANTILE = 0.975


@dataclass(frozen=True)
class Score:
    """Mean scores over the `events` answered; lower is better. `kind` is "forecaster" or "scheme".

    A gap is the mean difference from the plain mean on those events, and its interval is the paired 95% t interval.
    """

    name: str
    kind: str
    events: int
    brier: float
    brier_gap: float
    brier_gap_low: float
    brier_gap_high: float
    log: float
    log_gap: float
    log_gap_low: float
    log_gap_high: float


class Calibration(NamedTuple):
    """For each bin that is not empty: the mean forecast, the share that happened, its 95% interval, and the count."""

    forecast: Floats
    frequency: Floats
    low: Floats
    high: Floats
    events: Ints


@dataclass(frozen=True, eq=False, repr=False)
class Scores:
    """Forecasters and schemes, best first by their Brier gap to the plain mean. `scores["mean"]` is one `Score`."""

    ranking: tuple[Score, ...]
    unresolved: int
    unanswered: int
    rounding: float
    panel: Panel
    outcomes: Floats
    combined: Mapping[str, Floats] = field(default_factory=dict)

    @property
    def events(self) -> int:
        return len(self.outcomes)

    def __iter__(self) -> Iterator[Score]:
        return iter(self.ranking)

    def __getitem__(self, name: str) -> Score:
        for own in self.ranking:
            if own.name == name:
                return own
        raise InputError(f"nothing named {name!r} was scored; choose from {', '.join(own.name for own in self)}")

    def columns(self) -> dict[str, list[Any]]:
        rows = [asdict(own) for own in self]
        return {key: [row[key] for row in rows] for key in rows[0]}

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.columns()).set_index("name")

    def calibration(self, name: str, *, bins: int | None = None) -> Calibration:
        """How often the event happened, in bins of equal width. The intervals are Wilson's."""
        if self[name].kind == "scheme":
            said, happened = self.combined[name], self.outcomes
        else:
            own = self.panel.who == self.panel.names.index(name)
            said, happened = self.panel.values[own], self.outcomes[self.panel.event_of_answer[own]]
        size = (10 if len(said) >= 200 else 5) if bins is None else as_count(bins, "bins", 1, 1000)
        _, place, count = np.unique(np.minimum(said * size, size - 1).astype(int), False, True, True)
        forecast, share = (np.bincount(place, values) / count for values in (said, happened))
        spread = ndtri(_QUANTILE) ** 2 / count
        centre, reach = share + spread / 2, np.sqrt(spread * (share * (1 - share) + spread / 4))
        return Calibration(forecast, share, (centre - reach) / (1 + spread), (centre + reach) / (1 + spread), count)

    def __repr__(self) -> str:
        return f"{self._summary()}\n\n{text_table(self._rows())}\n\n{self._legend()}"

    def _repr_html_(self) -> str:
        return f"<p>{self._summary()}</p>{html_table(self._rows())}<p>{self._legend()}</p>"

    def _summary(self) -> str:
        left_out = {"unresolved": self.unresolved, "without a forecast": self.unanswered}
        notes = "".join(f"; {count} {why}, left out" for why, count in left_out.items() if count)
        return f"{self.events} events scored, of which {self.outcomes.sum():.0f} happened{notes}."

    def _legend(self) -> str:
        legend = "Lower is better. A gap is the difference from the plain mean on the same events, with a 95% interval."
        if self.rounding and np.isin(self.panel.values, (0, 1)).any():
            legend += f"\nIn the log score, a forecast of 0 or 1 counts as {self.rounding:g} or {1 - self.rounding:g}."
        return legend

    def _rows(self) -> list[dict[str, str]]:
        def gap(own: Score, middle: float, low: float, high: float) -> str:
            if (own.name, own.kind) == (MEAN.name, "scheme"):
                return ""
            return f"{middle:+.5f}" + ("" if np.isnan(low) else f" [{low:+.5f}, {high:+.5f}]")

        return [
            {
                "Name": own.name,
                "Kind": own.kind,
                "Events": str(own.events),
                "Brier": f"{own.brier:.5f}",
                "Brier gap": gap(own, own.brier_gap, own.brier_gap_low, own.brier_gap_high),
                "Log": f"{own.log:.5f}",
                "Log gap": gap(own, own.log_gap, own.log_gap_low, own.log_gap_high),
            }
            for own in self
        ]


def score(
    forecasts: Any,
    outcomes: Any = None,
    *,
    schemes: Iterable[Any] | Mapping[str, Any] = (),
    rounding: float | None = None,
    **options: Any,
) -> Scores:
    """Rank the forecasters, the default scheme ("robust"), the pools and any other `schemes` on known outcomes.

    `forecasts` is as for `combine`. `outcomes` holds 1, 0 or NaN for each event, or names a DataFrame's column; a table
    may hold them itself. Other options go to `Combiner`.
    """
    panel, known, unresolved, unanswered = as_history(forecasts, outcomes)
    most = max(panel.sizes)
    usual = ["mean", ROBUST, "mean-log-odds", "extremised"] + ["median"] * (most > 2) + ["trimmed-mean"] * (most > 4)
    if not isinstance(schemes, Mapping | list | tuple):
        schemes = [schemes] if isinstance(schemes, str) or callable(schemes) else list(schemes)
    named = schemes.items() if isinstance(schemes, Mapping) else [(None, scheme) for scheme in schemes]
    combined: dict[str, Floats] = {}
    for name, scheme in [*((None, scheme) for scheme in usual[: None if most > 1 else 1]), *named]:
        combiner = Combiner(scheme=scheme, rounding=rounding, **options)
        # A crowd has no robust scheme, and its pool is listed already.
        if combiner.name != ROBUST or any(map(combiner.solves, panel.sizes)):
            _add(combined, name or combiner.name, combiner(panel))
    return ranked(panel, known, combined, as_rounding(rounding), unresolved, unanswered)


def ranked(
    panel: Panel, outcomes: Floats, combined: Mapping[str, Floats], rounding: float, unresolved: int, unanswered: int
) -> Scores:
    """The scores of a panel's forecasters and of some combined forecasts, among which is the plain mean."""
    baseline = _losses(combined[MEAN.name], outcomes, rounding)
    events = panel.event_of_answer
    answers = _losses(panel.values, outcomes[events], rounding)
    scores = _scores(panel.names, "forecaster", panel.who.astype(np.int64), answers, [own[events] for own in baseline])
    shown = {f"{name} (scheme)" if name in panel.names else name: values for name, values in combined.items()}
    for name, values in shown.items():
        scores += _scores([name], "scheme", np.zeros(len(panel), int), _losses(values, outcomes, rounding), baseline)
    ranking = tuple(sorted(scores, key=lambda own: own.brier_gap))
    return Scores(ranking, unresolved, unanswered, rounding, panel, outcomes, shown)


def _add(combined: dict[str, Floats], name: str, values: Floats) -> None:
    while name in combined and not np.array_equal(combined[name], values):
        name += "'"
    combined[name] = values


def _losses(said: Floats, happened: Floats, rounding: float) -> list[Floats]:
    """Each forecast's Brier score and log score."""
    with np.errstate(divide="ignore"):
        return [(said - happened) ** 2, -np.log(np.abs(1 - happened - unrounded(said, rounding)))]


def _scores(names: Any, kind: str, who: Ints, losses: list[Floats], baseline: list[Floats]) -> list[Score]:
    counts = np.bincount(who, minlength=len(names))

    def means(values: Floats) -> Floats:
        return np.bincount(who, values, len(names)) / counts

    figures = []
    with np.errstate(divide="ignore", invalid="ignore"):
        for own, plain in zip(losses, baseline, strict=True):
            differences = np.where(own == plain, 0.0, own - plain)
            gap = means(differences)
            reach = stdtrit(counts - 1, _QUANTILE) * np.sqrt(means((differences - gap[who]) ** 2) / (counts - 1))
            figures += [means(own), gap, gap - reach, gap + reach]
    rows = zip(names, counts.tolist(), np.transpose(figures).tolist(), strict=True)
    return [Score(name, kind, count, *row) for name, count, row in rows if count]
