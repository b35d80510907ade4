"""Cooke's classical model: experts are scored on the known truths, and pooled with weights from those scores."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
import pandas as pd
from scipy.special import chdtrc, xlogy

from gamesolve.arrays import Bools, Floats, Ints, as_number
from gamesolve.errors import InputError
from gamesolve.magnitudes.pool import knots, pooled_quantiles
from gamesolve.magnitudes.scale import OVERSHOOT, Scale, intrinsic_range, mean_given
from gamesolve.magnitudes.study import Study

Weights = Literal["equal", "global", "item"]


@dataclass(frozen=True, repr=False, eq=False)
class DecisionMaker:
    """A pool of experts in Cooke's classical model, with its own scores on the truths that chose its weights.

    `weights` has shape (experts, items). `scores` holds each expert's calibration and information.
    """

    study: Study
    values: Floats
    weights: Floats
    scores: Floats
    calibration: float
    information: float
    cutoff: float

    @property
    def quantiles(self) -> pd.DataFrame:
        """The pooled quantiles, items by levels."""
        return self.study.frame(self.values)

    @property
    def experts(self) -> pd.DataFrame:
        """Each expert's calibration, information, and weight averaged over the items."""
        columns = np.column_stack([self.scores, mean_given(self.weights, axis=1)])
        return pd.DataFrame(
            columns, pd.Index(self.study.experts, name="expert"), ["calibration", "information", "weight"]
        )

    def __repr__(self) -> str:
        scores = f"calibration {self.calibration:.3g}, information {self.information:.3g}"
        return f"DecisionMaker({scores}, cutoff {self.cutoff:.3g})"


def classical(
    study: Study,
    *,
    weights: Weights = "global",
    cutoff: float | None = None,
    overshoot: float = OVERSHOOT,
    power: float = 1.0,
) -> DecisionMaker:
    """Cooke's decision maker (Experts in Uncertainty, 1991).

    An expert whose calibration reaches `cutoff` weighs calibration × information, where information is the mean over
    the items with a truth ("global"), or that of the item at hand ("item"). `cutoff=None` takes the cutoff at which the
    pool itself scores best. `overshoot` widens each item's range, and `power` scales calibration's sample size.
    """
    if weights not in get_args(Weights):
        raise InputError(f"weights must be one of {', '.join(get_args(Weights))}, not {weights!r}")
    panel = _Panel(study, as_number(overshoot, "overshoot", 1e-6, 100), as_number(power, "power", 1e-6, 1))
    seeds, answered = panel.seeds, panel.answered
    on_items = np.where(answered, panel.information(panel.points[..., 1:-1], slice(None)), np.nan)
    calibration = panel.calibration(np.where(answered[:, seeds, None], panel.points[:, seeds, 1:-1], np.nan))
    information = mean_given(on_items[:, seeds], axis=1)

    if weights == "equal":
        shares, cutoff = answered.astype(float), 0.0
    else:
        if np.isnan(calibration).all():
            raise InputError("Cooke's weights need the truth of at least one item on which the experts differ")
        merit = (
            np.nan_to_num(calibration[:, None] * (on_items if weights == "item" else information[:, None])) * answered
        )
        if cutoff is None:
            cutoff = _best_cutoff(panel, calibration, merit[:, seeds])
        elif as_number(cutoff, "cutoff", 0, 1) > (best := np.nanmax(calibration)):
            raise InputError(f"no expert reaches the cutoff {cutoff:g}: the best calibration is {best:.3g}")
        shares = merit * (calibration >= cutoff)[:, None]
        # Where no chosen expert answered, those below the cutoff step in, and then those without a score.
        for others in (merit, answered):
            shares = np.where(shares.any(axis=0), shares, others)

    pooled = pooled_quantiles(panel.points, study.levels, shares[None])
    own_calibration, own_information = panel.score(pooled[:, seeds])
    totals = shares.sum(axis=0)
    return DecisionMaker(
        study,
        values=panel.scale.back(pooled[0]),
        weights=shares / np.where(totals > 0, totals, np.nan),
        scores=np.column_stack([calibration, information]),
        calibration=float(own_calibration[0]),
        information=float(own_information[0]),
        cutoff=float(cutoff),
    )


class _Panel:
    """A study on its declared scales, and the two scores of any quantiles for it."""

    def __init__(self, study: Study, overshoot: float, power: float) -> None:
        self.scale, self.levels = Scale.declared(study), study.levels
        answers, self.truths = self.scale.forward(study.answers), self.scale.forward(study.truths[:, None])[:, 0]
        self.bounds = intrinsic_range(answers, self.truths, overshoot)
        self.points = knots(answers, study.levels, self.bounds)
        self.answered: Bools = np.isfinite(answers).sum(axis=2) > 0
        self.masses = np.diff(study.levels, prepend=0, append=1)
        # Cooke's "seed" items. One on which all agree with the truth tells no two experts apart.
        self.seeds = np.flatnonzero(study.known & self.answered.any(axis=0) & (self.bounds[:, 1] > self.bounds[:, 0]))
        counts = self.answered[:, self.seeds].sum(axis=1)
        self.sample_size = power * counts[counts > 0].min(initial=len(self.seeds))

    def calibration(self, quantiles: Floats) -> Floats:
        """The p-value that the truths fall into the bins as often as stated, for quantiles (..., seeds, levels)."""
        bins = (quantiles < self.truths[self.seeds, None]).sum(axis=-1, keepdims=True)
        hits = np.where(np.isnan(quantiles[..., :1]), np.nan, bins == np.arange(len(self.masses)))
        observed = mean_given(hits, axis=-2)
        divergence = np.maximum(xlogy(observed, observed / self.masses).sum(axis=-1), 0)
        return np.asarray(chdtrc(len(self.levels), 2 * self.sample_size * divergence))

    def information(self, quantiles: Floats, items: slice | Ints) -> Floats:
        """The divergence from the uniform distribution on each item's range, for quantiles (..., items, levels)."""
        low, high = self.bounds[items, :1], self.bounds[items, 1:]
        ends = np.ones((*quantiles.shape[:-1], 1))
        widths = np.diff(quantiles, prepend=low * ends, append=high * ends)
        if (widths <= 0).any():
            # A tie would be infinitely informative. It counts as the finest difference in the item's answers.
            gaps = np.diff(np.sort(self.points[:, items].transpose(1, 0, 2).reshape(len(low), -1)))
            widths = np.where(widths <= 0, gaps.min(axis=1, where=gaps > 0, initial=np.inf, keepdims=True), widths)
        spans = np.where(high > low, high - low, np.nan)
        return np.asarray((np.log(self.masses * spans) - np.log(widths)) @ self.masses).clip(0)

    def score(self, quantiles: Floats) -> tuple[Floats, Floats]:
        return self.calibration(quantiles), mean_given(self.information(quantiles, self.seeds), axis=-1)


def _best_cutoff(panel: _Panel, calibration: Floats, merit: Floats) -> float:
    """The expert's calibration which, as the cutoff, gives the pool the greatest calibration × information."""
    cutoffs = np.unique(calibration[~np.isnan(calibration)])
    # Scores that differ by rounding alone are one cutoff.
    cutoffs = cutoffs[np.diff(cutoffs, prepend=-1) > 1e-9 * cutoffs]
    chosen = calibration >= cutoffs[:, None]
    own_calibration, own_information = panel.score(
        pooled_quantiles(panel.points[:, panel.seeds], panel.levels, chosen[..., None] * merit)
    )
    return float(cutoffs[np.nan_to_num(own_calibration * own_information).argmax()])
