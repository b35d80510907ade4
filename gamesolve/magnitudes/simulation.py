"""Made-up studies, drawn from the model."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtri

from gamesolve.arrays import as_count, as_floats
from gamesolve.magnitudes.study import MOST_EXPERTS, MOST_ITEMS, Study, check_size


@dataclass(frozen=True, eq=False)
class Simulation:
    """A study, with each expert's true bias, expertise and noise, and each item's true centre and spread."""

    study: Study
    experts: pd.DataFrame
    items: pd.DataFrame

    def __repr__(self) -> str:
        return f"Simulation({self.study})"


def simulate(
    *,
    experts: int = 8,
    items: int = 20,
    known: int | None = None,
    levels: ArrayLike = (0.05, 0.5, 0.95),
    seed: int = 0,
) -> Simulation:
    """Draw answers from equations 2 to 4, and sort any that cross.

    The first `known` items (by default all) get a truth, drawn from equation 1.
    """
    experts, items = as_count(experts, "experts", 2, MOST_EXPERTS), as_count(items, "items", 1, MOST_ITEMS)
    known = items if known is None else as_count(known, "known", 0, items)
    scores = ndtri(as_floats(levels, "levels").ravel())
    check_size(experts, items, len(scores))
    rng = np.random.default_rng(as_count(seed, "seed", 0, 2**64 - 1))
    centre, spread = rng.uniform(5, 15, items), rng.uniform(0.5, 0.8, items)
    bias, expertise, noise = rng.normal(0, 0.5, experts), rng.uniform(0.25, 1, experts), rng.uniform(0.1, 0.6, experts)
    means = centre[:, None] + bias[:, None, None] + scores * (spread / np.sqrt(expertise)[:, None])[..., None]
    study = Study(
        np.sort(rng.normal(means, noise[:, None, None])),
        levels=levels,
        truths=np.where(np.arange(items) < known, rng.normal(centre, spread), np.nan),
    )
    return Simulation(
        study,
        pd.DataFrame({"bias": bias, "expertise": expertise, "noise": noise}, pd.Index(study.experts, name="expert")),
        pd.DataFrame({"centre": centre, "spread": spread}, pd.Index(study.items, name="item")),
    )
