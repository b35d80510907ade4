"""The scales on which items are pooled and scored."""

from dataclasses import dataclass

import numpy as np

from gamesolve.arrays import Bools, Floats
from gamesolve.magnitudes.study import Study

OVERSHOOT = 0.1


@dataclass(frozen=True)
class Scale:
    """Takes each item's numbers to (x − mean)/deviation, after a logarithm where `logged` says so.

    The methods take arrays whose last two axes are (items, levels).
    """

    logged: Bools
    mean: Floats
    deviation: Floats

    @classmethod
    def declared(cls, study: Study) -> "Scale":
        """Logarithms of the study's `log_items`, and nothing else."""
        return cls(study.on_log_scale, np.zeros(len(study.items)), np.ones(len(study.items)))

    @classmethod
    def standardising(cls, study: Study, logged: Bools) -> "Scale":
        """Each item's answers get mean 0 and deviation 1. The deviation is NaN where they do not differ."""
        numbers = cls(logged, np.zeros(len(logged)), np.ones(len(logged))).forward(study.answers)
        low, high = extremes(numbers)
        span = np.where(high > low, high - low, np.nan)
        # In units of the span, no square overflows or underflows.
        units = (numbers - low[:, None]) / span[:, None]
        mean = mean_given(units, axis=(0, 2))
        return cls(logged, low + span * mean, span * np.sqrt(mean_given((units - mean[:, None]) ** 2, axis=(0, 2))))

    def forward(self, numbers: Floats) -> Floats:
        taken = np.log(numbers, out=np.array(numbers), where=self.logged[:, None])
        return (taken - self.mean[:, None]) / self.deviation[:, None]

    def back(self, numbers: Floats) -> Floats:
        taken = numbers * self.deviation[:, None] + self.mean[:, None]
        with np.errstate(over="ignore"):
            return np.exp(taken, out=taken, where=self.logged[:, None])


def positive(study: Study) -> Bools:
    """The items that allow a logarithm."""
    return (extremes(study.answers)[0] > 0) & ~(study.truths <= 0)


def skewed(study: Study) -> Bools:
    """The `log_items`, and other positive items whose answers a log-normal fits better than a normal."""
    allowed = positive(study)
    logs, plain = Scale.standardising(study, allowed), Scale.standardising(study, np.zeros_like(allowed))
    return study.on_log_scale | (allowed & (logs.mean + np.log(logs.deviation) < np.log(plain.deviation)))


def extremes(answers: Floats) -> tuple[Floats, Floats]:
    """The least and the greatest answer to each item, NaN where there is none."""
    return np.fmin.reduce(answers, axis=(0, 2)), np.fmax.reduce(answers, axis=(0, 2))


def intrinsic_range(answers: Floats, truths: Floats, overshoot: float = OVERSHOOT) -> Floats:
    """Cooke's range of each item, shape (items, 2): all answers and the truth, and `overshoot` of that on each side."""
    low, high = extremes(answers)
    low, high = np.fmin(low, truths), np.fmax(high, truths)
    return np.stack([low - overshoot * (high - low), high + overshoot * (high - low)], axis=1)


def mean_given(numbers: Floats, axis: int | tuple[int, ...]) -> Floats:
    """The mean of the numbers that are not NaN, and NaN without a warning where there is none."""
    with np.errstate(invalid="ignore"):
        return np.asarray(np.nansum(numbers, axis=axis) / (~np.isnan(numbers)).sum(axis=axis))
