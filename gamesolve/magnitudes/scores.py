"""Scores of quantiles against the truths: the paper's equations 6 to 8, coverage, and the interval score."""

import numpy as np
from scipy.special import expit, ndtri

from gamesolve.arrays import Floats
from gamesolve.magnitudes.scale import Scale, mean_given
from gamesolve.magnitudes.study import Study


def measures(study: Study, quantiles: Floats, reference: Floats) -> dict[str, Floats]:
    """Each measure of `quantiles`, shape (rows, items, levels), over the items with an answer and a truth.

    The interval runs from the lowest level to the highest. Width, bias and likelihood ratio are against `reference`.
    """
    low, high, truths = quantiles[..., 0], quantiles[..., -1], study.truths
    scored = ~np.isnan(high - low - truths)
    width, reference_width = high - low, reference[:, -1] - reference[:, 0]
    error, reference_error = (np.abs(medians(each, study.levels) - truths) for each in (quantiles, reference))

    def mean(values: Floats) -> Floats:
        return mean_given(np.where(scored, values, np.nan), axis=1)

    with np.errstate(all="ignore"):
        # Equation 7 divides by the truth, so it skips a truth of 0.
        size = np.where(truths == 0, np.nan, np.abs(truths))
        distance, reference_distance = (
            np.where(miss == 0, 0, miss / span * np.ptp(ndtri(study.levels)))
            for miss, span in ((error, width), (reference_error, reference_width))
        )
        return {
            "items": scored.sum(axis=1),
            "coverage": mean(((low <= truths) & (truths <= high)).astype(float)),
            "width": mean(width / np.where(reference_width > 0, reference_width, np.nan)),
            "bias": mean(error / size) / mean(reference_error / size),
            "likelihood_ratio": mean(expit((reference_distance**2 - distance**2) / 2)),
            "interval_score": mean(interval_scores(study, quantiles)),
        }


def interval_scores(study: Study, quantiles: Floats) -> Floats:
    """The width of the outermost interval, plus any miss divided by the probability of that tail. Lower is better.

    This is the interval score of Gneiting and Raftery (2007). So that items can be averaged, it is in standard
    deviations of all answers to the item, after a logarithm for the study's `log_items`.
    """
    scale = Scale.standardising(study, study.on_log_scale)
    standard, truths = scale.forward(quantiles), scale.forward(study.truths[:, None])[:, 0]
    low, high = standard[..., 0], standard[..., -1]
    misses = np.maximum(low - truths, 0) / study.levels[0] + np.maximum(truths - high, 0) / (1 - study.levels[-1])
    return np.asarray(high - low + misses)


def medians(quantiles: Floats, levels: Floats) -> Floats:
    """The 50% quantile. Where that is no level, it is read off the normal through the two nearest quantiles."""
    if 0.5 in levels:
        return quantiles[..., levels.searchsorted(0.5)]
    upper = int(np.clip(levels.searchsorted(0.5), 1, len(levels) - 1))
    below, above = ndtri(levels[upper - 1 : upper + 1])
    return np.asarray((quantiles[..., upper - 1] * above - quantiles[..., upper] * below) / (above - below))
