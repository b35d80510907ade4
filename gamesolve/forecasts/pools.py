"""Well-tried pools for any number of forecasters, and the reading of a stated 0 or 1."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from gamesolve.arrays import Floats, as_number
from gamesolve.model.regret import Scheme, evaluate
from gamesolve.schemes.formula import apply_formula, logit, sigmoid
from gamesolve.schemes.smooth import LOGIT_LIMIT

ROUNDING = 0.001
TRIMMED_SHARE = 0.1
EXTREMISING = 1.5


def unrounded(forecasts: Floats, rounding: float) -> Floats:
    """A stated 0 becomes `rounding`, and a stated 1 becomes 1 − `rounding`."""
    if not rounding or not forecasts.size or (forecasts.min() > 0 and forecasts.max() < 1):
        return forecasts
    read = forecasts.copy(order="K")
    np.copyto(read, rounding, where=forecasts == 0)
    np.copyto(read, 1 - rounding, where=forecasts == 1)
    return read


def as_rounding(rounding: object) -> float:
    return ROUNDING if rounding is None else as_number(rounding, "rounding", 0, 0.1)


@dataclass(frozen=True)
class Pool:
    """A function of each row of forecasts. An `average` obeys no one's certainty, so it takes 0 and 1 as stated."""

    name: str
    of_rows: Callable[[Floats], Floats] = field(repr=False)
    average: bool = field(default=False, repr=False)

    def __call__(self, *forecasts: ArrayLike) -> Floats:
        return apply_formula(lambda *own: self.of_rows(np.stack(own, axis=-1)), forecasts, None)


@dataclass(frozen=True)
class Applied:
    """A scheme as it is really applied, with each stated 0 or 1 first read as rounded."""

    name: str
    scheme: Scheme = field(repr=False)
    rounding: float

    def __call__(self, *forecasts: ArrayLike) -> Floats:
        return apply_formula(lambda *own: self.of_rows(np.stack(own, axis=-1)), forecasts, None)

    def of_rows(self, rows: Floats) -> Floats:
        read = unrounded(rows, self.rounding)
        return self.scheme.of_rows(read) if isinstance(self.scheme, Pool) else evaluate(self.scheme, read)


def row_means(rows: Floats) -> Floats:
    # Faster than `mean` on short rows.
    means: Floats = np.einsum("ij->i", rows) / rows.shape[1]
    return means


def _trimmed_mean(rows: Floats, share: float) -> Floats:
    size = rows.shape[1]
    cut = min(max(int(share * size), 1), (size - 1) // 2)
    return row_means(np.sort(rows, axis=1)[:, cut : size - cut] if cut else rows)


def _log_odds(rows: Floats, factor: float) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        logits = factor * row_means(logit(rows))
    # Opposite certainties cancel. Only certainty gives certainty.
    pooled: Floats = sigmoid(np.where(np.isinf(logits), logits, np.nan_to_num(logits).clip(-LOGIT_LIMIT, LOGIT_LIMIT)))
    return pooled


def extremised(factor: float) -> Pool:
    """logit f = factor · mean(logit x)."""
    return Pool(f"extremised({factor:.15g})", partial(_log_odds, factor=as_number(factor, "the factor", 1e-3, 100)))


MEAN = Pool("mean", row_means, average=True)
MEAN_LOG_ODDS = Pool("mean-log-odds", partial(_log_odds, factor=1.0))
POOLS = {
    "mean": MEAN,
    "median": Pool("median", partial(_trimmed_mean, share=0.5), average=True),
    "trimmed-mean": Pool("trimmed-mean", partial(_trimmed_mean, share=TRIMMED_SHARE), average=True),
    "mean-log-odds": MEAN_LOG_ODDS,
    "extremised": extremised(EXTREMISING),
}


def find_pool(text: str) -> Pool | None:
    """The pool written as `median`, `extremised` or `extremised(2)`."""
    name = re.sub(r"[\s_]+", "-", text.strip().lower()).replace("extremized", "extremised")
    name = {"trimmed": "trimmed-mean", "log-odds": "mean-log-odds", "extremised-log-odds": "extremised"}.get(name, name)
    factor = re.fullmatch(r"extremised[(=](\d+\.?\d*|\.\d+)\)?", name)
    return extremised(float(factor[1])) if factor else POOLS.get(name)
