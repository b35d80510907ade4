"""Aggregate a study by any method, with the known truths ignored, used, or left out one at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
import pandas as pd

from gamesolve.arrays import Floats, as_count
from gamesolve.errors import InputError
from gamesolve.magnitudes import model
from gamesolve.magnitudes.cooke import DecisionMaker, classical
from gamesolve.magnitudes.model import Posterior
from gamesolve.magnitudes.scale import mean_given
from gamesolve.magnitudes.study import Study
from gamesolve.progress import progress_bar

Truths = Literal["ignore", "use", "leave-one-out"]

_DECISION_MAKERS: dict[str, Callable[[Study], DecisionMaker]] = {
    "mixture": lambda study: classical(study, weights="equal"),
    "cooke-global": lambda study: classical(study, weights="global", cutoff=0),
    "cooke-optimised": lambda study: classical(study, weights="global"),
    "cooke-item": lambda study: classical(study, weights="item"),
}
METHODS = ("model", "published", "average", *_DECISION_MAKERS)
NEED_TRUTHS = ("cooke-global", "cooke-optimised", "cooke-item")


@dataclass(frozen=True, repr=False, eq=False)
class Aggregate:
    """Aggregated quantiles, items by levels, and the fit behind them.

    `posterior` is there for the two models, and `decision_maker` for the mixture and Cooke's methods. With truths left
    out one at a time, they are the fit to all truths, which gives the quantiles of the items that have none.
    """

    method: str
    truths: Truths
    quantiles: pd.DataFrame
    posterior: Posterior | None
    decision_maker: DecisionMaker | None

    @property
    def experts(self) -> pd.DataFrame:
        """What the method says of each expert. The plain average says nothing."""
        fitted = self.posterior or self.decision_maker
        return fitted.experts if fitted else pd.DataFrame()

    def __repr__(self) -> str:
        fitted = self.posterior or self.decision_maker
        return f"Aggregate({self.method!r}, truths={self.truths!r}{f', {fitted}' if fitted else ''})\n{self.quantiles}"


def aggregate(
    study: Study,
    *,
    method: str = "model",
    truths: Truths | None = None,
    seed: int = 0,
    progress: bool | None = None,
) -> Aggregate:
    """One set of quantiles for each item, by one of `METHODS`. They never cross, and are NaN where nobody answered.

    `truths` says what becomes of the known truths: "ignore" (the paper's M1), "use" (M2), or "leave-one-out" (M3), in
    which an item's quantiles use every truth but its own. Cooke's weights use them by default, and the other methods
    ignore them. `seed` fixes the result. `progress=None` shows progress on a terminal only.
    """
    check_study(study)
    if method not in METHODS:
        raise InputError(f"method must be one of {', '.join(METHODS)}, not {method!r}")
    if truths is None:
        truths = "use" if method in NEED_TRUTHS else "ignore"
    if not isinstance(truths, str) or truths not in get_args(Truths):
        raise InputError(f"truths must be one of {', '.join(get_args(Truths))}, not {truths!r}")
    if method in NEED_TRUTHS and truths == "ignore":
        raise InputError(f"the method {method!r} weighs experts by the known truths, so it cannot ignore them")
    if method in NEED_TRUTHS and truths == "leave-one-out" and study.known.sum() < 2:
        raise InputError(f"to leave one truth out, the method {method!r} needs at least two")
    seed = as_count(seed, "seed", 0, 2**64 - 1)

    values, posterior, maker = _fit(study.without_truths() if truths == "ignore" else study, method, seed, progress)
    if truths == "leave-one-out":
        values, known = values.copy(), np.flatnonzero(study.known)
        with progress_bar("Leaving truths out", show=progress, total=len(known)) as bar:
            for item in known:
                values[item] = _fit(study.without_truths([study.items[item]]), method, seed, False)[0][item]
                bar.update()
    return Aggregate(method, truths, study.frame(values), posterior, maker)


def check_study(study: object) -> None:
    if not isinstance(study, Study):
        raise InputError(f"expected a Study, such as magnitudes.read(path) returns, not a {type(study).__name__}")


def _fit(
    study: Study, method: str, seed: int, progress: bool | None
) -> tuple[Floats, Posterior | None, DecisionMaker | None]:
    if method == "average":
        return _average(study.answers), None, None
    if method in _DECISION_MAKERS:
        maker = _DECISION_MAKERS[method](study)
        return maker.values, None, maker
    return *model.fit(study, published=method == "published", seed=seed, progress=progress), None


def _average(answers: Floats) -> Floats:
    """The mean at each level. Where levels were answered by different experts, means can cross: they are sorted."""
    means = mean_given(answers, axis=0)
    ordered = np.sort(means, axis=1)
    means[~np.isnan(means)] = ordered[~np.isnan(ordered)]
    return means
