"""All methods and experts side by side, on truths that no method has seen."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from types import MappingProxyType

import numpy as np
import pandas as pd

from gamesolve.errors import InputError, SolverError
from gamesolve.magnitudes.methods import METHODS, NEED_TRUTHS, aggregate, check_study
from gamesolve.magnitudes.scores import measures
from gamesolve.magnitudes.study import Study, level_name

# The paper's M3, as a row of the report.
MODEL_WITH_TRUTHS = "model-with-truths"
COMPARED = (METHODS[0], MODEL_WITH_TRUTHS, *METHODS[1:])


@dataclass(frozen=True, repr=False, eq=False)
class Comparison:
    """`table` has a row for each method and expert, and `quantiles` each method's held-out quantiles.

    `skipped` gives the reason for each method that could not run on this study.
    """

    study: Study
    table: pd.DataFrame
    quantiles: Mapping[str, pd.DataFrame]
    reference: str
    skipped: Mapping[str, str]

    def __repr__(self) -> str:
        interval = f"{level_name(self.study.levels[0])} to {level_name(self.study.levels[-1])}"
        return "\n".join(
            [
                f"Intervals from {interval}, against {self.study.known.sum()} held-out truths. "
                f"Width, bias and likelihood ratio are relative to {self.reference!r}.",
                self.table.to_string(float_format="{:.2f}".format, na_rep="-"),
                *(f"Skipped {method!r}: {reason}" for method, reason in self.skipped.items()),
            ]
        )


def compare(
    study: Study, *, methods: Iterable[str] = COMPARED, seed: int = 0, progress: bool | None = None
) -> Comparison:
    """Score methods and experts on the known truths. The first method is the reference of equations 6 to 8.

    No method sees the truth that it is scored on: those that learn from truths leave one out at a time.
    """
    check_study(study)
    chosen = [methods] if isinstance(methods, str) else list(dict.fromkeys(methods))
    if not chosen or not set(chosen) <= set(COMPARED):
        raise InputError(f"methods must be some of {', '.join(COMPARED)}, not {chosen}")
    if not study.known.any():
        raise InputError("a comparison needs the truth of at least one item")
    if len(study.levels) < 2:
        raise InputError("a comparison scores intervals, so it needs at least two quantile levels")
    quantiles, skipped = {}, {}
    for name in chosen:
        try:
            quantiles[name] = aggregate(
                study,
                method="model" if name == MODEL_WITH_TRUTHS else name,
                truths="leave-one-out" if name in (MODEL_WITH_TRUTHS, *NEED_TRUTHS) else "ignore",
                seed=seed,
                progress=progress,
            ).quantiles
        except (InputError, SolverError) as error:
            if name == chosen[0]:
                raise
            skipped[name] = str(error)
    rows = np.concatenate([[frame.to_numpy() for frame in quantiles.values()], study.answers])
    names = [("method", name) for name in quantiles] + [("expert", name) for name in study.experts]
    table = pd.DataFrame(measures(study, rows, rows[0]), pd.MultiIndex.from_tuples(names, names=["kind", "name"]))
    return Comparison(study, table, MappingProxyType(quantiles), chosen[0], MappingProxyType(skipped))
